#include "matchmaker/policy/group_tree.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace updraft::policy {
namespace {

constexpr std::string_view kRootName = "<none>";

std::string_view without_last_part(std::string_view name) {
  const std::size_t dot = name.rfind('.');
  return name.substr(0, dot == std::string_view::npos ? 0 : dot);
}

}  // namespace

GroupTree::GroupTree(const Knobs& knobs, base::Diagnostics& warnings)
    : groups_{{.name = std::string(kRootName), .accepts_surplus = true}},
      ids_{{"", kRootGroup}},
      any_accepts_surplus_(knobs.boolean("GROUP_ACCEPT_SURPLUS")),
      any_autoregroup_(knobs.boolean("GROUP_AUTOREGROUP")) {
  std::vector<std::string> names = knobs.list("GROUP_NAMES");
  std::erase(names, kRootName);
  std::ranges::stable_sort(names, {}, base::lower);
  std::multimap<std::string, std::string> by_parent;
  for (const std::string& name : names) by_parent.emplace(base::lower(without_last_part(name)), name);
  for (GroupId parent = kRootGroup; parent < size(); ++parent) {
    const std::string key = parent == kRootGroup ? "" : base::lower(groups_[parent].name);
    for (auto [child, end] = by_parent.equal_range(key); child != end; ++child) {
      if (!find(child->second)) add(child->second, parent, knobs);
    }
  }
  for (const std::string& name : names) {
    if (find(name)) continue;
    warnings.push_back(
        {knobs.config().find("GROUP_NAMES").value_or(config::Setting()).where,
         fmt::format("the group {} is left out, as there is no group {}", name, without_last_part(name))});
  }
}

void GroupTree::add(const std::string& name, GroupId parent, const Knobs& knobs) {
  const auto flag = [&](const std::string& knob) {
    return knobs.boolean_if_set(knob + "_" + name).value_or(knobs.boolean(knob));
  };
  const std::optional<double> static_quota = knobs.number_if_set("GROUP_QUOTA_" + name);
  const Group group{
      .name = name,
      .parent = parent,
      .is_static = static_quota.has_value(),
      .configured_quota = static_quota ? *static_quota : knobs.number_if_set("GROUP_QUOTA_DYNAMIC_" + name).value_or(0),
      .accepts_surplus = flag("GROUP_ACCEPT_SURPLUS"),
      .autoregroup = flag("GROUP_AUTOREGROUP"),
      .priority_factor = knobs.number("GROUP_PRIO_FACTOR_" + name)};
  any_accepts_surplus_ = any_accepts_surplus_ || group.accepts_surplus;
  any_autoregroup_ = any_autoregroup_ || group.autoregroup;
  groups_[parent].children.push_back(size());
  ids_.emplace(base::lower(name), size());
  groups_.push_back(group);
}

std::optional<GroupId> GroupTree::find(std::string_view name) const {
  const auto found = ids_.find(base::lower(name));
  return found == ids_.end() ? std::nullopt : std::optional(found->second);
}

GroupId GroupTree::group_of(std::string_view submitter) const {
  for (std::string_view path = submitter.substr(0, submitter.rfind('@'));;) {
    path = without_last_part(path);
    if (const std::optional<GroupId> group = find(path)) return *group;
  }
}

}  // namespace updraft::policy
