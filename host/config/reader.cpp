#include "host/config/reader.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "host/base/ascii.hpp"
#include "host/base/input_file.hpp"
#include "host/classad/regex.hpp"
#include "host/config/command.hpp"
#include "host/config/conditions.hpp"
#include "host/config/macros.hpp"
#include "host/config/templates.hpp"
#include "host/config/version.hpp"

namespace updraft::config {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxIncludeDepth = 20;  // HTCondor's own.
constexpr int kMaxSources = 10'000;

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return exists(path, ignored);
}

bool is_on(const std::optional<Setting>& setting, bool if_unset) {
  return setting ? std::string_view("fn0").find(base::to_lower(setting->value.front())) == std::string::npos : if_unset;
}

bool is_dump(std::string_view content) {
  content = base::trim(base::without_byte_order_mark(content));
  return content.starts_with("# Configuration from machine: ") ||
         content.starts_with("# condor_config_val $CondorVersion: ");
}

struct TemplateUse {
  std::string name;
  std::string arguments{};
};

/// Takes apart a list such as `A, B(x, y)`.
std::vector<TemplateUse> template_uses(std::string_view list) {
  std::vector<TemplateUse> uses;
  int depth = 0;
  bool in_name = false;
  for (const char c : list) {
    depth -= static_cast<int>(c == ')');
    const bool was_in_name =
        std::exchange(in_name, depth <= 0 && !base::is_blank(c) && c != ',' && c != '(' && c != ')');
    if (in_name && !was_in_name) uses.emplace_back();
    if (in_name) uses.back().name += c;
    if (depth > 0 && !uses.empty()) uses.back().arguments += c;
    depth += static_cast<int>(c == '(');
  }
  return uses;
}

}  // namespace

void Reader::read_root(const std::string& path) {
  base::InputFile file(path);
  const std::string content = file.read_all();
  const fs::path folder = fs::path(path).parent_path();
  config_.set({"CONFIG_ROOT", folder.empty() ? "." : folder.string(), {"(detected)"}, true});
  detect_version(config_);
  read_text(content, file.name());
  if (is_dump(content)) return;
  const std::optional<Setting> folders = config_.find("LOCAL_CONFIG_DIR");
  if (folders) read_local_folders(*folders);
  read_local_files();
  const std::optional<Setting> later = config_.find("LOCAL_CONFIG_DIR");
  if (later && (!folders || folders->value != later->value)) read_local_folders(*later);
}

void Reader::read_persistent() {
  const std::optional<Setting> folder = config_.find("PERSISTENT_CONFIG_DIR");
  if (!folder || !is_on(config_.find("ENABLE_PERSISTENT_CONFIG"), false)) return;
  const std::string index = folder->value + "/.config." + config_.find("LOCALNAME").value_or(Setting()).value;
  if (!is_there(index)) return;
  read_source(index, false, Missing::kFails, folder->where);
  const Setting names = config_.find("RUNTIME_CONFIG_ADMIN").value_or(Setting());
  for (const std::string_view name : base::list_items(names.value))
    read_source(fmt::format("{}.{}", index, name), false, Missing::kFails, names.where);
}

Reader::Missing Reader::missing_local_files() const {
  return is_on(config_.find("REQUIRE_LOCAL_CONFIG_FILE"), true) ? Missing::kFails : Missing::kIsSkipped;
}

void Reader::read_local_folders(const Setting& folders) {
  const std::optional<Setting> pattern = config_.find("LOCAL_CONFIG_DIR_EXCLUDE_REGEXP");
  const auto excluded = pattern ? classad::Regex::compile(pattern->value, "") : nullptr;
  if (pattern && !excluded) throw base::InputError({pattern->where, pattern->name + " is not a regular expression"});
  for (const std::string_view folder : base::list_items(folders.value)) {
    std::set<std::string> files;
    std::error_code failure;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, failure)) {
      const bool skipped =
          excluded && excluded->search(entry.path().filename().string()) == classad::Regex::Outcome::kMatch;
      if (!skipped && !entry.is_directory(failure)) files.insert(entry.path());
    }
    if (failure == std::errc::permission_denied)
      throw base::InputError({folders.where, fmt::format("cannot list {}", folder)});
    for (const std::string& file : files) read_source(file, false, missing_local_files(), folders.where);
  }
}

/// Each file may change the list, so it is read anew each time.
void Reader::read_local_files() {
  const Missing missing = missing_local_files();
  std::set<std::string, std::less<>> done;
  while (const std::optional<Setting> list = config_.find("LOCAL_CONFIG_FILE")) {
    const bool is_command = list->value.ends_with('|');
    const std::vector<std::string_view> sources = base::list_items(list->value, is_command ? "|" : ", \t\n");
    const auto next = std::ranges::find_if(sources, [&](std::string_view source) { return !done.contains(source); });
    if (next == sources.end()) return;
    read_source(*done.emplace(*next).first, is_command, missing, list->where);
  }
}

void Reader::read_source(const std::string& source, bool is_command, Missing missing, const base::Location& named_at) {
  if (depth_ >= kMaxIncludeDepth || ++sources_ > kMaxSources)
    throw base::InputError({named_at, "files include each other without end"});
  if (is_command && commands_ == Commands::kRefuse) {
    throw base::InputError({named_at, fmt::format("the configuration wants to run '{}'", source),
                            "allow that with --run-config-commands, or give the output of 'condor_config_val -dump'"});
  }
  if (!is_command && !is_there(source)) {
    if (missing == Missing::kIsSkipped) return;
    throw base::InputError({named_at, fmt::format("this names {}, which does not exist", source),
                            "for another machine's configuration, give the output of its 'condor_config_val -dump'"});
  }
  ++depth_;
  read_text(is_command ? output_of(source, named_at) : base::InputFile(source).read_all(), source);
  --depth_;
}

void Reader::read_text(std::string_view content, const std::string& file, const base::Location* blame) {
  LogicalLines lines(base::without_byte_order_mark(content));
  Conditions conditions(config_);
  while (const std::optional<std::string> line = lines.next()) {
    const base::Location where = blame != nullptr ? *blame : base::Location(file, lines.line_number());
    if (conditions.take(*line, where) || !conditions.active()) continue;
    const std::optional<Statement> statement = split_statement(*line);
    if (!statement && line->starts_with('[')) continue;  // A heading.
    if (!statement) throw base::InputError({where, "this line is not of the form 'NAME = value'", "", *line});
    if (statement->mark != '@') {
      execute(*statement, where);
    } else if (std::optional<std::string> block = lines.block(statement->value)) {
      assign(*statement, *std::move(block), where);
    } else {
      throw base::InputError({where, fmt::format("this value never ends with '@{}'", statement->value)});
    }
  }
  conditions.finish();
}

void Reader::execute(const Statement& statement, const base::Location& where) {
  const std::string keyword =
      statement.mark == ':' ? base::lower(statement.word.substr(statement.word.starts_with('@') ? 1 : 0)) : "";
  if (keyword == "include") {
    include(statement, where);
  } else if (keyword == "use") {
    use(statement, where);
  } else if (keyword == "error") {
    throw base::InputError({where, expand(statement.value, where)});
  } else if (keyword == "warning") {
    warnings_.push_back({where, expand(statement.value, where)});
  } else {
    assign(statement, std::string(statement.value), where);
  }
}

void Reader::assign(const Statement& statement, std::string value, const base::Location& where) {
  const std::string name = expand(statement.word, where);
  const auto in_name = [](char c) { return base::continues_name(c) || c == '.' || c == '/'; };
  if (name.empty() || !std::ranges::all_of(name, in_name)) {
    throw base::InputError(
        {where, fmt::format("'{}' is not a knob's name", name), "a name has only letters, digits, '_' and '.'"});
  }
  if (!statement.options.empty()) {
    warnings_.push_back({where, fmt::format("this sets {}; like HTCondor, it ignores '{}'", name, statement.options)});
  }
  if (value.find("\xC2\xA0") != std::string::npos) {
    warnings_.push_back({where, fmt::format("{} has a no-break space, which HTCondor does not take for a blank", name),
                         "type it again, if it was copied from a page"});
  }
  config_.set({name, std::move(value), where});
  if (base::equal_ignoring_case(name, "RELEASE_DIR")) detect_version(config_);
}

/// `include [ifexist] [command [into CACHE]] : SOURCE`. We read a cache that is there, and never write one.
void Reader::include(const Statement& statement, const base::Location& where) {
  std::string source = expand(statement.value, where);
  bool is_command = source.ends_with('|');
  if (is_command) source = std::string(base::trim(source.substr(0, source.size() - 1)));
  Missing missing = Missing::kFails;
  const std::vector<std::string_view> options = base::split(statement.options, base::kBlanks);
  for (std::size_t i = 0; i < options.size(); ++i) {
    const std::string option = base::lower(options[i]);
    if (option == "ifexist" || option == "ifexists") {
      missing = Missing::kIsSkipped;
    } else if (option == "command") {
      is_command = true;
    } else if (option != "into" || i + 1 == options.size()) {
      throw base::InputError({where, fmt::format("'include' does not take '{}'", options[i])});
    } else if (const std::string cache = expand(options[++i], where); is_there(cache)) {
      std::tie(source, is_command) = std::pair(cache, false);
    }
  }
  read_source(source, is_command, missing, where);
}

void Reader::use(const Statement& statement, const base::Location& where) {
  const std::string category = expand(statement.options, where);
  if (!is_template_category(category))
    throw base::InputError({where, fmt::format("'use' has no category '{}'", category)});
  for (const auto& [name, arguments] : template_uses(expand(statement.value, where))) {
    if (const std::optional<std::string> content = template_text(category, name, arguments)) {
      read_text(*content, where.file, &where);
    } else {
      if (base::equal_ignoring_case(category, "SECURITY"))
        config_.set({std::string(kUnknownSecurityTemplate), name, where});
      warnings_.push_back(
          {where, fmt::format("the template {}:{} is not known, so what it sets is not honoured", category, name)});
    }
  }
}

std::string Reader::expand(std::string_view value, const base::Location& where) const {
  const Setting origin{"this line", "", where};
  return std::string(base::trim(Expander(config_, origin).expand(value)));
}

bool Reader::read_environment() {
  bool any = false;
  constexpr std::string_view kPrefix = "_condor_";
  for (const auto& [variable, value] : config_.environment()) {
    if (variable.size() <= kPrefix.size() || !base::lower(variable).starts_with(kPrefix)) continue;
    config_.set({variable.substr(kPrefix.size()), std::string(base::trim(value)), {"$" + variable}});
    any = true;
  }
  return any;
}

std::optional<std::string> find_root(const Environment& environment) {
  if (const auto named = environment.find("CONDOR_CONFIG"); named != environment.end()) {
    const bool none = named->second.empty() || base::equal_ignoring_case(named->second, "ONLY_ENV");
    return none ? std::nullopt : std::optional(named->second);
  }
  for (const char* path : {"/etc/condor/condor_config", "/usr/local/etc/condor_config"}) {
    if (is_there(path)) return path;
  }
  return std::nullopt;
}

Environment process_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view assignment = *entry;
    const std::size_t equals = assignment.find('=');
    if (equals != std::string_view::npos)
      environment.emplace(assignment.substr(0, equals), assignment.substr(equals + 1));
  }
  return environment;
}

}  // namespace updraft::config
