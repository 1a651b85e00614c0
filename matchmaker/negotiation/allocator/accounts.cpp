#include "matchmaker/negotiation/allocator/accounts.hpp"

namespace updraft::negotiation {

Accounts::Accounts(const Inputs& inputs) : inputs_(inputs), group_usage_(inputs.policy.groups.size()) {
  for (const pool::Submitter& submitter : inputs.demand.submitters) open(submitter.name);
  for (const auto& [name, usage] : inputs.pool.usage) charge(open(name), usage.weight);
  for (const auto& [name, weight] : inputs.pool.preempting) accounts_[open(name)].preempting = weight;
  for (const pool::CandidateSlot& candidate : inputs.pool.candidates) {
    holders_.push_back(candidate.holder.empty() ? kNobody : open(candidate.holder));
  }
}

SubmitterId Accounts::open(const std::string& name) {
  const auto [entry, added] = ids_.try_emplace(name, size());
  if (!added) return entry->second;
  accounts_.push_back({priority_record_of(inputs_, name), inputs_.policy.groups.group_of(name)});
  changes_.push_back(entry->second);
  return entry->second;
}

void Accounts::charge(SubmitterId id, double weight) {
  accounts_[id].usage += weight;
  group_usage_[accounts_[id].group] += weight;
  changes_.push_back(id);
}

void Accounts::transfer(CandidateId candidate, SubmitterId taker, double weight) {
  const pool::CandidateSlot& taken = inputs_.pool.candidates[candidate];
  if (holders_[candidate] != kNobody && !taken.charged_to.empty()) charge(open(taken.charged_to), -taken.weight);
  charge(taker, weight);
}

}  // namespace updraft::negotiation
