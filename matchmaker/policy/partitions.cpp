#include "matchmaker/policy/partitions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "matchmaker/shares/grid_engine_files.hpp"
#include "matchmaker/shares/maui_file.hpp"

namespace updraft::policy {
namespace {

using config::Setting;

constexpr std::string_view kTree = "UPDRAFT_SHARE_TREE";
constexpr std::string_view kTreeConfig = "UPDRAFT_SHARE_TREE_CONFIG";
constexpr std::string_view kMaui = "UPDRAFT_MAUI_CONFIG";
constexpr std::string_view kMember = "UPDRAFT_PARTITION";

std::string path_in(const Setting& setting) {
  return std::filesystem::path(setting.where.file).parent_path() / setting.value;
}

shares::Rules read_rules(const config::Config& config, const std::string& partition, base::Diagnostics& warnings) {
  const auto own = [&](std::string_view knob) { return config.find(fmt::format("{}_{}", knob, partition)); };
  const bool has_own = own(kTree) || own(kMaui);
  const std::optional<Setting> tree = has_own ? own(kTree) : config.find(kTree);
  const std::optional<Setting> maui = has_own ? own(kMaui) : config.find(kMaui);
  if (tree && maui) {
    throw base::InputError({maui->where,
                            fmt::format("{} and {} both apply to the partition {}", tree->name, maui->name, partition),
                            "end one of them in _PARTITION, to limit it to another"});
  }
  if (maui) return shares::read_maui_config(path_in(*maui), warnings);
  if (!tree) return shares::CondorRules();
  shares::TreeRules rules = shares::read_share_tree(path_in(*tree));
  if (const std::optional<Setting> settings = own(kTreeConfig) ? own(kTreeConfig) : config.find(kTreeConfig)) {
    shares::read_scheduler_settings(path_in(*settings), rules, warnings);
  }
  return rules;
}

std::vector<Partition> listed_partitions(const Knobs& knobs) {
  const Setting list = knobs.config().find("UPDRAFT_PARTITIONS").value_or(Setting());
  std::vector<Partition> partitions;
  for (const std::string_view spelled : base::list_items(list.value)) {
    const std::string name = base::lower(spelled);
    const auto refuse = [&](std::string_view cause) {
      throw base::InputError({list.where, fmt::format("the partition {} {}", spelled, cause)});
    };
    if (name == "default") refuse("is always there, for the slots that are in no other, so do not list it");
    if (!std::ranges::all_of(name, base::continues_name) || name == "config" || name.starts_with("config_"))
      refuse("needs a name of letters, digits and _, other than \"config\"");
    if (std::ranges::count(partitions, name, &Partition::name) > 0) refuse("is listed twice");
    partitions.push_back({name, knobs.expression(fmt::format("{}_{}", kMember, name)), {}});
    if (!partitions.back().member) refuse(fmt::format("has no {}_{} to say which slots are in it", kMember, spelled));
  }
  partitions.push_back({"default", std::nullopt, {}});
  return partitions;
}

void warn_of_strays(const config::Config& config, const std::vector<Partition>& partitions,
                    base::Diagnostics& warnings) {
  for (const std::string& name : config.names()) {
    const std::string upper = base::upper(name);
    constexpr std::array kKnobs = {kTreeConfig, kTree, kMaui, kMember};
    const auto* knob = std::ranges::find_if(
        kKnobs, [&](std::string_view start) { return upper == start || upper.starts_with(std::string(start) + '_'); });
    if (knob == kKnobs.end() || upper == *knob) continue;
    const std::string partition = name.substr(knob->size() + 1);
    const std::optional<Setting> setting = config.find(name);
    if (setting && std::ranges::count(partitions, partition, &Partition::name) == 0) {
      warnings.push_back(
          {setting->where,
           fmt::format("{} has no effect, since UPDRAFT_PARTITIONS gives no partition {}", setting->name, partition)});
    }
  }
}

void warn_of_unused(const Knobs& knobs, base::Diagnostics& warnings) {
  if (const std::optional<Setting> groups = knobs.config().find("GROUP_NAMES")) {
    warnings.push_back({groups->where, "the groups' quotas do not apply where a share tree or Maui's targets do"});
  }
  const std::optional<Setting> preemption = knobs.config().find("PREEMPTION_REQUIREMENTS");
  if (preemption && base::lower(preemption->value) != "false" && knobs.boolean("NEGOTIATOR_CONSIDER_PREEMPTION")) {
    warnings.push_back(
        {preemption->where, "nobody is preempted by priority where a share tree or Maui's targets apply"});
  }
}

}  // namespace

std::vector<Partition> read_partitions(const Knobs& knobs, base::Diagnostics& warnings) {
  std::vector<Partition> partitions = listed_partitions(knobs);
  warn_of_strays(knobs.config(), partitions, warnings);
  base::Diagnostics of_files;
  for (Partition& partition : partitions) partition.rules = read_rules(knobs.config(), partition.name, of_files);
  for (auto warning = of_files.begin(); warning != of_files.end(); ++warning) {
    const auto repeats_it = [&](const base::Diagnostic& other) {
      return other.cause == warning->cause && other.where.file == warning->where.file;
    };
    if (std::none_of(of_files.begin(), warning, repeats_it)) warnings.push_back(*warning);
  }
  const bool is_all_condor = std::ranges::none_of(partitions, &Partition::has_share_tree);
  const auto has_tree = [](const Partition& partition) {
    return std::holds_alternative<shares::TreeRules>(partition.rules);
  };
  if (const std::optional<Setting> settings = knobs.config().find(kTreeConfig);
      settings && std::ranges::none_of(partitions, has_tree)) {
    warnings.push_back({settings->where, settings->name + " has no effect without UPDRAFT_SHARE_TREE"});
  }
  if (!is_all_condor) warn_of_unused(knobs, warnings);
  if (is_all_condor && partitions.size() == 1) partitions.clear();
  return partitions;
}

}  // namespace updraft::policy
