#include "matchmaker/cycle/accounts.hpp"

namespace updraft::cycle {

Accounts::Accounts(const Inputs& inputs) : inputs_(inputs), group_usage_(inputs.policy.groups.size()) {
  for (const snapshot::Submitter& submitter : inputs.demand.submitters) open(submitter.name);
  for (const auto& [name, usage] : inputs.pool.usage) charge(open(name), usage.weight);
  for (const auto& [name, weight] : inputs.pool.awaited) accounts_[open(name)].awaited = weight;
  for (const snapshot::Offer& offer : inputs.pool.offers) {
    holders_.push_back(offer.holder.empty() ? kNobody : open(offer.holder));
  }
}

SubmitterId Accounts::open(const std::string& name) {
  const auto [entry, added] = ids_.try_emplace(name, size());
  if (!added) return entry->second;
  accounts_.push_back({standing_of(inputs_, name), inputs_.policy.groups.group_of(name)});
  return entry->second;
}

void Accounts::charge(SubmitterId id, double weight) {
  accounts_[id].usage += weight;
  group_usage_[accounts_[id].group] += weight;
}

void Accounts::transfer(OfferId offer, SubmitterId taker, double weight) {
  const snapshot::Offer& taken = inputs_.pool.offers[offer];
  if (holders_[offer] != kNobody && !taken.charged_to.empty()) charge(open(taken.charged_to), -taken.weight);
  charge(taker, weight);
}

}  // namespace updraft::cycle
