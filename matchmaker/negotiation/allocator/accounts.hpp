#pragma once

#include "matchmaker/negotiation/inputs.hpp"

namespace updraft::negotiation {

inline constexpr SubmitterId kNobody{UINT32_MAX};

struct SubmitterAccount {
  accounting::SubmitterPriority record;
  policy::GroupId group;
  double usage = 0;
  double preempting = 0;  ///< Of slots that it is preempting or may yet claim. They count against its ceiling alone.

  [[nodiscard]] double below_ceiling() const { return record.ceiling.value_or(HUGE_VAL) - usage - preempting; }
};

/// Who uses how much, as a cycle goes on.
class Accounts {
 public:
  explicit Accounts(const Inputs& inputs);

  [[nodiscard]] const SubmitterAccount& operator[](SubmitterId id) const { return accounts_[id]; }
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(accounts_.size()); }
  /// Without its subgroups'.
  [[nodiscard]] double group_usage(policy::GroupId group) const { return group_usage_[group]; }
  /// `kNobody` for a free candidate.
  [[nodiscard]] SubmitterId holder_of(CandidateId candidate) const { return holders_[candidate]; }
  /// Each account, and again whenever its usage has changed.
  [[nodiscard]] std::span<const SubmitterId> changes() const { return changes_; }

  /// Charges `weight` to the taker, and relieves whoever was charged for the candidate.
  void transfer(CandidateId candidate, SubmitterId taker, double weight);
  void reserve(SubmitterId id, double weight) { accounts_[id].preempting += weight; }

 private:
  SubmitterId open(const std::string& name);
  void charge(SubmitterId id, double weight);

  const Inputs& inputs_;
  std::map<std::string, SubmitterId> ids_;
  std::vector<SubmitterAccount> accounts_;
  std::vector<double> group_usage_;
  std::vector<SubmitterId> holders_;
  std::vector<SubmitterId> changes_;
};

}  // namespace updraft::negotiation
