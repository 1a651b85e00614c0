#pragma once

#include "matchmaker/cycle/inputs.hpp"

namespace updraft::cycle {

/// The submitters have the first accounts, under their own indices. Those who only hold slots follow.
using AccountId = std::uint32_t;
inline constexpr AccountId kNobody = UINT32_MAX;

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

  [[nodiscard]] const Account& operator[](AccountId id) const { return accounts_[id]; }
  [[nodiscard]] AccountId size() const { return static_cast<AccountId>(accounts_.size()); }
  /// Without its subgroups'.
  [[nodiscard]] double group_usage(policy::GroupId group) const { return group_usage_[group]; }
  /// `kNobody` for a free offer.
  [[nodiscard]] AccountId holder_of(std::uint32_t offer) const { return holders_[offer]; }

  /// Charges `weight` to the taker, and relieves whoever was charged for the offer.
  void transfer(std::uint32_t offer, AccountId taker, double weight);
  void reserve(AccountId id, double weight) { accounts_[id].awaited += weight; }

 private:
  AccountId open(const std::string& name);
  void charge(AccountId id, double weight);

  const Inputs& inputs_;
  std::map<std::string, AccountId> ids_;
  std::vector<Account> accounts_;
  std::vector<double> group_usage_;
  std::vector<AccountId> holders_;
};

}  // namespace updraft::cycle
