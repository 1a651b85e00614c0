#pragma once

#include "matchmaker/cycle/inputs.hpp"

namespace updraft::cycle {

inline constexpr SubmitterId kNobody{UINT32_MAX};

struct Account {
  accounting::Standing standing;
  policy::GroupId group;
  double usage = 0;
  double awaited = 0;  ///< Of slots that it is preempting or may yet claim. They count against its ceiling alone.

  [[nodiscard]] double below_ceiling() const { return standing.ceiling.value_or(HUGE_VAL) - usage - awaited; }
};

/// Who uses how much, as a cycle goes on.
class Accounts {
 public:
  explicit Accounts(const Inputs& inputs);

  [[nodiscard]] const Account& operator[](SubmitterId id) const { return accounts_[id]; }
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(accounts_.size()); }
  /// Without its subgroups'.
  [[nodiscard]] double group_usage(policy::GroupId group) const { return group_usage_[group]; }
  /// `kNobody` for a free offer.
  [[nodiscard]] SubmitterId holder_of(OfferId offer) const { return holders_[offer]; }

  /// Charges `weight` to the taker, and relieves whoever was charged for the offer.
  void transfer(OfferId offer, SubmitterId taker, double weight);
  void reserve(SubmitterId id, double weight) { accounts_[id].awaited += weight; }

 private:
  SubmitterId open(const std::string& name);
  void charge(SubmitterId id, double weight);

  const Inputs& inputs_;
  std::map<std::string, SubmitterId> ids_;
  std::vector<Account> accounts_;
  std::vector<double> group_usage_;
  std::vector<SubmitterId> holders_;
};

}  // namespace updraft::cycle
