#include "matchmaker/shares/settings_file.hpp"

#include <fmt/format.h>

#include <charconv>
#include <set>

#include "host/base/ascii.hpp"
#include "host/base/input_file.hpp"

namespace updraft::shares {
namespace {

SettingLine split_line(std::string_view line, const base::Location& where) {
  line = base::trim(line);
  // An index may stand apart, or have blanks inside, as in `GROUPCFG [ chem ]`.
  std::size_t end = line.find_first_of(" \t=[");
  if (const std::string_view rest = base::trim(line.substr(std::min(end, line.size()))); rest.starts_with('[')) {
    if (rest.find(']') == std::string_view::npos) throw base::InputError({where, "this '[' has no ']'"});
    end = line.find(']', end) + 1;
  }
  std::string key(line.substr(0, end));
  std::erase_if(key, base::is_blank);
  std::string_view value = base::trim(line.substr(std::min(end, line.size())));
  if (value.starts_with('=')) value = base::trim(value.substr(1));
  return {key, std::string(value), where};
}

}  // namespace

bool SettingLine::is(std::string_view name) const { return base::equal_ignoring_case(key, name); }

double SettingLine::number(std::string_view text, double least, double most) const {
  double parsed = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), parsed);
  if (error == std::errc() && end == text.end() && parsed >= least && parsed <= most) return parsed;
  fail(fmt::format("{} takes a number from {:g} to {:g}, but has '{}'", key, least, most, text));
}

void SettingLine::fail(const std::string& cause, const std::string& remedy) const {
  throw base::InputError({where, cause, remedy});
}

std::vector<SettingLine> read_setting_lines(const std::string& path) {
  base::InputFile file(path);
  const std::string content = file.read_all();
  std::vector<SettingLine> lines;
  std::string pending;
  std::size_t first = 1;
  std::size_t number = 0;
  for (std::string_view rest = base::without_byte_order_mark(content); !rest.empty();) {
    const std::string_view line = base::take_line(rest);
    ++number;
    pending += base::trim(line.substr(0, line.find('#')));
    if (pending.ends_with('\\')) {
      pending.back() = ' ';
      if (!rest.empty()) continue;
    }
    if (!base::trim(pending).empty()) lines.push_back(split_line(pending, {path, first}));
    pending.clear();
    first = number + 1;
  }
  return lines;
}

void name_ignored(std::span<const std::string> names, const std::string& path, base::Diagnostics& warnings) {
  if (names.empty()) return;
  const std::set<std::string> distinct(names.begin(), names.end());
  warnings.push_back(
      {{path}, fmt::format("these have no counterpart, and are ignored: {}", fmt::join(distinct, ", "))});
}

}  // namespace updraft::shares
