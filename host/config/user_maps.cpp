#include "host/config/user_maps.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <set>

#include "host/base/ascii.hpp"
#include "host/base/input_file.hpp"
#include "host/classad/regex.hpp"

namespace updraft::config {
namespace {

namespace fs = std::filesystem;

struct Field {
  std::string text;
  bool is_pattern = false;
};

/// Takes a word, a "quoted text" or, where that may stand, a /pattern/ with its options off the line.
Field take_field(std::string_view& line, bool may_be_pattern) {
  line = base::trim(line);
  Field field{"", may_be_pattern && line.starts_with('/')};
  if (!field.is_pattern && !line.starts_with('"')) {
    field.text = line.substr(0, line.find_first_of(base::kBlanks));
    line.remove_prefix(field.text.size());
    return field;
  }
  const char quote = line.front();
  std::size_t i = 1;
  for (; i < line.size() && line[i] != quote; ++i) {
    if (line[i] == '\\' && i + 1 < line.size() && (line[i + 1] == quote || line[i + 1] == '\\')) ++i;
    field.text += line[i];
  }
  line.remove_prefix(std::min(i + 1, line.size()));
  for (; field.is_pattern && (line.starts_with('i') || line.starts_with('U')); line.remove_prefix(1)) {
    field.text.insert(0, fmt::format("(?{})", line.front()));
  }
  return field;
}

class MapReader {
 public:
  MapReader(std::string name, classad::UserMaps& maps, base::Diagnostics& warnings)
      : name_(std::move(name)), maps_(maps), warnings_(warnings) {}

  void read(std::string_view content, base::Location where, bool may_include) {
    for (content = base::without_byte_order_mark(content); !content.empty(); ++where.line) {
      std::string_view line = base::take_line(content);
      const std::string method = take_field(line, false).text;
      if (method == "@include" && may_include) {
        include(fs::path(where.file).parent_path() / take_field(line, false).text);
      } else if (!method.empty() && !method.starts_with('#')) {
        add_rule(method, line, where);
      }
    }
  }

 private:
  void include(const fs::path& path) {
    std::set<fs::path> files;
    std::error_code no_folder;
    for (const fs::directory_entry& entry : fs::directory_iterator(path, no_folder)) {
      if (entry.is_regular_file() && !entry.path().filename().string().starts_with('.')) files.insert(entry.path());
    }
    if (no_folder) files.insert(path);
    for (const fs::path& file : files) read(base::InputFile(file).read_all(), {file, 1}, false);
  }

  void add_rule(const std::string& method, std::string_view line, const base::Location& where) {
    const Field key = take_field(line, true);
    const std::string result = take_field(line, false).text;
    if (key.text.empty() || result.empty()) {
      warnings_.push_back({where, fmt::format("the map {} skips a line that is not '* KEY RESULT'", name_)});
    } else if (key.is_pattern && !classad::Regex::compile(key.text, "")) {
      warnings_.push_back({where, fmt::format("the map {} skips a malformed pattern", name_)});
    } else {
      maps_.add(name_, method, {key.text, key.is_pattern, result});
    }
  }

  std::string name_;
  classad::UserMaps& maps_;
  base::Diagnostics& warnings_;
};

}  // namespace

void read_map_file(const std::string& name, const std::string& path, classad::UserMaps& maps,
                   base::Diagnostics& warnings) {
  MapReader(name, maps, warnings).read(base::InputFile(path).read_all(), {path, 1}, true);
}

classad::UserMaps read_user_maps(const Config& config, base::Diagnostics& warnings) {
  classad::UserMaps maps;
  const Setting names = config.find("NEGOTIATOR_CLASSAD_USER_MAP_NAMES").value_or(Setting());
  for (const std::string_view name : base::list_items(names.value)) {
    if (const auto file = config.find(fmt::format("CLASSAD_USER_MAPFILE_{}", name))) {
      read_map_file(std::string(name), file->value, maps, warnings);
    } else if (const auto data = config.find(fmt::format("CLASSAD_USER_MAPDATA_{}", name))) {
      MapReader(std::string(name), maps, warnings).read(data->value, {data->where.file, data->where.line + 1}, false);
    } else {
      warnings.push_back({names.where, fmt::format("the map {0} has no CLASSAD_USER_MAPFILE_{0}", name)});
    }
  }
  return maps;
}

}  // namespace updraft::config
