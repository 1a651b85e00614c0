#include "matchmaker/pool/owners.hpp"

#include <algorithm>

#include "matchmaker/pool/total.hpp"

namespace updraft::pool {

Owners::Owners(const ads::AdList& list, std::span<const char* const> attributes, classad::EvalGlobals globals) {
  for (const char* attribute : attributes) columns_.push_back(plan::evaluate_each(list, attribute, globals));
}

shares::OwnerTexts Owners::operator[](std::uint32_t ad) const {
  const auto text = [&](std::size_t column) { return columns_[column][ad].string_or(""); };
  return {text(0), text(1), text(2), text(3)};
}

shares::Account Owners::account_of(std::uint32_t ad, const std::string& submitter) const {
  return shares::account_of(submitter, (*this)[ad]);
}

std::vector<shares::Account> accounts_of(const Demand& demand, classad::EvalGlobals globals) {
  const Owners owners(demand.ads, kOwnerAttributesOfJobs, globals);
  std::vector<shares::Account> accounts(demand.ads.size());
  for (const Submitter& submitter : demand.submitters) {
    for (const Request& request : submitter.requests)
      accounts[request.ad] = owners.account_of(request.ad, submitter.name);
  }
  return accounts;
}

shares::Holdings holdings_in(const ads::AdList& claimed, std::span<const double> weights,
                             classad::EvalGlobals globals) {
  constexpr double kMebibytesInGibibyte = 1024;
  const Owners owners(claimed, kOwnerAttributesOfSlots, globals);
  const plan::ValueColumn memory = plan::evaluate_each(claimed, "Memory", globals);
  std::map<shares::Account, std::pair<Total, Total>> totals;
  for (std::uint32_t slot = 0; slot < claimed.size(); ++slot) {
    const shares::OwnerTexts texts = owners[slot];
    const std::string_view submitter = texts.accounting_group.empty() ? texts.user : texts.accounting_group;
    if (submitter.empty()) continue;
    auto& [weight, gibibytes] = totals[shares::account_of(std::string(submitter), texts)];
    weight.add(weights[slot]);
    gibibytes.add(std::max(0.0, memory[slot].number_or(0)) / kMebibytesInGibibyte);
  }
  shares::Holdings holdings;
  for (const auto& [account, total] : totals) holdings[account] = {total.first.value(), total.second.value()};
  return holdings;
}

base::Diagnostics doubts_about_partitions(const Pool& pool, const Demand& demand, const policy::Policy& policy) {
  base::Diagnostics doubts;
  for (std::size_t index = 0; index + 1 < policy.partitions.size(); ++index) {
    const std::string& name = policy.partitions[index].name;
    if (pool.slots > 0 && pool.partitions[index].pool.slots == 0)
      doubts.push_back({{"updraft"}, "no slot is in the partition " + name, "check UPDRAFT_PARTITION_" + name});
  }
  const auto doubt = [&](const std::string& attribute, const auto& needs_it) {
    const auto is_unseen = [&](const shares::Account& account) {
      return needs_it(account) && pool.usage.contains(account.submitter);
    };
    if (std::ranges::none_of(demand.accounts, is_unseen) || pool.all_ads.column(std::string_view(attribute)) != nullptr)
      return;
    doubts.push_back({{"updraft"},
                      "no claimed slot has " + attribute + ", so running jobs are charged as if they had none",
                      "on the startds, set STARTD_JOB_ATTRS = $(STARTD_JOB_ATTRS) " + attribute});
  };
  doubt("ProjectName", [](const shares::Account& account) { return !account.project.empty(); });
  doubt("AcctGroup", [](const shares::Account& account) {
    return !account.group.empty() && !account.submitter.starts_with(account.group + '.');
  });
  return doubts;
}

}  // namespace updraft::pool
