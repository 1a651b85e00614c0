#include "matchmaker/shares/maui_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "host/base/ascii.hpp"
#include "matchmaker/shares/settings_file.hpp"

namespace updraft::shares {
namespace {

using Target = TargetRules::Target;

/// One kind of credential that we have a counterpart of.
struct Kind {
  std::string name;
  TargetRules::Level level;
  double weight = 0;

  [[nodiscard]] bool has_targets() const { return !level.targets.empty() || level.of_others; }
};

/// Seconds, `HH:MM`, or `[DD:]HH:MM:SS`.
std::int64_t seconds_in(const SettingLine& line) {
  const std::vector<std::string_view> parts = base::split(line.value, ":");
  constexpr std::array kUnits = {86'400, 3600, 60, 1};
  if (parts.empty() || parts.size() > kUnits.size()) line.fail(line.key + " takes [DD:]HH:MM:SS");
  double seconds = 0;
  for (std::size_t unit = parts.size() == 2 ? 1 : kUnits.size() - parts.size(); const std::string_view part : parts) {
    seconds += line.number(part, 0, 1e9) * kUnits[unit++];
  }
  if (seconds < 1) line.fail(line.key + " must be at least a second");
  return static_cast<std::int64_t>(seconds);
}

/// Without blanks around '='.
std::string tightened(std::string_view pairs) { return fmt::to_string(fmt::join(base::list_items(pairs, "="), "=")); }

class MauiReader {
 public:
  MauiReader(std::string path, base::Diagnostics& warnings) : path_(std::move(path)), warnings_(warnings) {}

  TargetRules read() {
    for (const SettingLine& line : read_setting_lines(path_)) {
      const std::string name = base::upper(line.key.substr(0, line.key.find('[')));
      if (!read_window(name, line) && !read_kind(name, line) && !read_policy(name, line)) ignored_.push_back(name);
    }
    choose_levels();
    if (!has_policy_)
      warn("FSPOLICY is not set to a policy that Maui knows, so Maui has fair share off; here it is on");
    name_ignored(ignored_, path_, warnings_);
    return rules_;
  }

 private:
  void warn(std::string cause) { warnings_.push_back({{path_}, std::move(cause)}); }

  bool read_window(const std::string& name, const SettingLine& line) {
    constexpr double kMostWindows = 24;
    if (name == "FSINTERVAL") {
      rules_.window_seconds = seconds_in(line);
    } else if (name == "FSDEPTH") {
      rules_.windows = static_cast<std::size_t>(std::min(line.number(line.value, 1), kMostWindows));
    } else if (name == "FSDECAY") {
      rules_.window_decay = line.number(line.value, 0, 1);
    } else {
      return false;
    }
    return true;
  }

  bool read_policy(const std::string& name, const SettingLine& line) {
    if (name != "FSPOLICY") return false;
    const std::string policy = base::upper(line.value.substr(0, line.value.find('%')));
    has_policy_ = policy == "DEDICATEDPS" || policy == "DEDICATEDPES" || policy == "UTILIZEDPS";
    if (has_policy_ && policy != "DEDICATEDPS")
      ignored_.push_back("FSPOLICY " + policy + " (usage is the slots' weight)");
    return true;
  }

  bool read_kind(const std::string& name, const SettingLine& line) {
    return std::ranges::any_of(kinds_, [&](Kind& kind) {
      if (name == "FS" + kind.name + "WEIGHT") kind.weight = line.number(line.value, -1e18);
      if (name == kind.name + "CFG") read_credential(kind, line);
      return name == "FS" + kind.name + "WEIGHT" || name == kind.name + "CFG";
    });
  }

  void read_credential(Kind& kind, const SettingLine& line) {
    const std::size_t open = line.key.find('[');
    if (open == std::string::npos || open + 2 >= line.key.size()) line.fail(line.key + " needs a name in brackets");
    const std::string name = line.key.substr(open + 1, line.key.size() - open - 2);
    const std::string pairs = tightened(line.value);
    for (std::string_view pair : base::list_items(pairs, base::kBlanks)) {
      const std::string key = base::upper(pair.substr(0, pair.find('=')));
      if (key != "FSTARGET") {
        ignored_.push_back(fmt::format("{}CFG {}", kind.name, key));
        continue;
      }
      if (pair.ends_with('^') || pair.ends_with('%')) {
        const std::string_view most = pair.substr(key.size() + 1, pair.size() - key.size() - 2);
        rules_.caps.push_back({kind.level.credential, base::equal_ignoring_case(name, "DEFAULT") ? "" : name,
                               line.number(most, 0), pair.ends_with('%'), fmt::format("{} {}", line.key, pair)});
        continue;
      }
      const Target::Bound bound = pair.ends_with('+')   ? Target::Bound::kFloor
                                  : pair.ends_with('-') ? Target::Bound::kCeiling
                                                        : Target::Bound::kNone;
      if (bound != Target::Bound::kNone) pair.remove_suffix(1);
      const Target target{line.number(pair.substr(std::min(key.size() + 1, pair.size())), 0, 100), bound};
      if (base::equal_ignoring_case(name, "DEFAULT")) {
        kind.level.of_others = target;
      } else {
        kind.level.targets.insert_or_assign(name, target);
      }
    }
  }

  /// One tree cannot add up several kinds of credential, so they are nested, the weightiest on top.
  void choose_levels() {
    std::erase_if(kinds_, [](const Kind& kind) { return !kind.has_targets(); });
    if (kinds_.empty() && !rules_.caps.empty()) {
      rules_.levels.push_back({.credential = &Account::user, .of_others = Target{1}});  // Users share alike.
      return;
    }
    if (kinds_.empty())
      throw base::InputError({{path_}, "there is no FSTARGET of a user, a group or an account in this file"});
    std::ranges::stable_sort(kinds_, std::greater(), &Kind::weight);
    if (kinds_.front().weight <= 0) warn("the targets have no FS...WEIGHT, so Maui would ignore them; here they count");
    for (; kinds_.front().weight > 0 && kinds_.back().weight <= 0; kinds_.pop_back()) {
      warn(fmt::format("the targets of {0}CFG have no effect, since FS{0}WEIGHT is 0", kinds_.back().name));
    }
    std::vector<std::string> names;
    for (Kind& kind : kinds_) {
      names.push_back(kind.name + "CFG");
      rules_.levels.push_back(std::move(kind.level));
    }
    if (names.size() > 1)
      warn(fmt::format("Maui adds up these targets, and here they are nested: {}", fmt::join(names, " over ")));
  }

  std::string path_;
  base::Diagnostics& warnings_;
  TargetRules rules_;
  std::vector<Kind> kinds_{{"GROUP", {&Account::group}}, {"ACCOUNT", {&Account::project}}, {"USER", {&Account::user}}};
  std::vector<std::string> ignored_;
  bool has_policy_ = false;
};

}  // namespace

TargetRules read_maui_config(const std::string& path, base::Diagnostics& warnings) {
  return MauiReader(path, warnings).read();
}

}  // namespace updraft::shares
