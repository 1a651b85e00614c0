#pragma once

#include "matchmaker/policy/knobs.hpp"

namespace updraft::policy {

/// An index into a `GroupTree`.
using GroupId = std::uint32_t;
inline constexpr GroupId kRootGroup = 0;

struct Group {
  std::string name;  ///< As `GROUP_NAMES` spells it.
  GroupId parent = kRootGroup;
  std::vector<GroupId> children{};
  bool is_static = false;
  double configured_quota = 0;  ///< A weight if static, and else a fraction of the parent's.
  bool accepts_surplus = false;
  bool autoregroup = false;
  double priority_factor = 0;  ///< For new submitters. 0 if unset.
};

/// The accounting groups, breadth first from the root, `<none>`.
class GroupTree {
 public:
  GroupTree(const Knobs& knobs, base::Diagnostics& warnings);

  [[nodiscard]] const Group& operator[](GroupId id) const { return groups_[id]; }
  [[nodiscard]] GroupId size() const { return static_cast<GroupId>(groups_.size()); }
  [[nodiscard]] bool has_named_groups() const { return size() > 1; }
  /// Whether the plain knob or any named group says so.
  [[nodiscard]] bool any_accepts_surplus() const { return any_accepts_surplus_; }
  [[nodiscard]] bool any_autoregroup() const { return any_autoregroup_; }

  /// The deepest group that the dotted parts before the user's name spell, in any case.
  [[nodiscard]] GroupId group_of(std::string_view submitter) const;

  /// In any case.
  [[nodiscard]] std::optional<GroupId> find(std::string_view name) const;

 private:
  void add(const std::string& name, GroupId parent, const Knobs& knobs);

  std::vector<Group> groups_;
  std::map<std::string, GroupId> ids_;  // By lower-case name.
  bool any_accepts_surplus_;
  bool any_autoregroup_;
};

}  // namespace updraft::policy
