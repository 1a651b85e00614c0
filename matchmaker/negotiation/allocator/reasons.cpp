#include "matchmaker/negotiation/allocator/reasons.hpp"

namespace updraft::negotiation {
namespace {

std::vector<Unserved> unserved(const Allocator& allocator) {
  const Inputs& inputs = allocator.inputs;
  const JobsLeft& left = allocator.progress.left;
  std::vector<Unserved> by_submitter(left.size());
  for (const Match& match : allocator.matches) {
    if (!match.budget) by_submitter[match.submitter].taken.push_back(match.candidate);
  }
  std::vector<bool> is_listed(inputs.demand.ads.size());
  for_each_waiting(inputs.demand, left, [&](SubmitterId id, std::uint32_t, const pool::Request& request) {
    if (!allocator.refusals[request.ad] && !is_listed[request.ad]) by_submitter[id].jobs.push_back(request.ad);
    is_listed[request.ad] = true;
  });
  return by_submitter;
}

/// What kept a submitter from getting to jobs that a candidate would take.
Refusal limit_met(const Inputs& inputs, const Accounts& accounts, SubmitterId id, std::span<const double> allowed,
                  double least_weight) {
  const SubmitterAccount& account = accounts[id];
  const auto spent = [&](double used, double most) { return used >= most || used + least_weight > most; };
  if (account.record.ceiling && spent(account.usage + account.preempting, *account.record.ceiling))
    return {Cause::kCeiling};
  if (!allowed.empty() && spent(accounts.group_usage(account.group), allowed[account.group])) {
    return {Cause::kGroupQuota, inputs.policy.groups[account.group].name};
  }
  return {Cause::kSubmitterLimit};
}

/// By ad, the limit that keeps its jobs from any slot, or from the free ones that they match.
std::vector<std::optional<Refusal>> limits_at_the_end(Allocator& allocator, Cause of_share) {
  std::vector<std::optional<Refusal>> limits(allocator.inputs.demand.ads.size());
  std::vector<bool> is_tested(limits.size());
  const auto test = [&](SubmitterId id, std::uint32_t, const pool::Request& request) {
    if (is_tested[request.ad]) return;
    is_tested[request.ad] = true;
    SlotPicker::Prospects prospects = allocator.picker->prospects_of(id, request.ad);
    limits[request.ad] = std::move(prospects.limit);
    if (prospects.free.empty()) return;
    const bool passes_ceiling = !allocator.picker->any_within_ceiling(request.ad, prospects.free);
    limits[request.ad] = {.cause = passes_ceiling ? Cause::kCeiling : of_share, .is_certain = true};
  };
  for_each_waiting(allocator.inputs.demand, allocator.progress.left, test);
  return limits;
}

/// What matches are charged beyond the jobs that they start.
struct Unused {
  void add(const Match& match, double more) {
    weight += more;
    candidate = match.candidate;
  }

  double weight = 0;
  CandidateId candidate{};  ///< The slot of one such match, on which waiting jobs are weighed.
};

/// A match of a partitionable slot is charged all that its schedd might take. This marks the refusals, by ad, whose
/// ceiling or quota has room for the job beside the jobs that will really start. `quotas` are by group.
void mark_reserved_limits(const Inputs& inputs, const Accounts& accounts, std::span<const double> quotas,
                          std::span<const Match> matches, std::span<Refusal> refusals) {
  std::vector<Unused> of_submitters(inputs.demand.submitters.size());
  std::vector<Unused> of_groups(inputs.policy.groups.size());
  for (const Match& match : matches) {
    const double unused = match.is_limited ? match.weight - expected_weight(inputs, match) : 0;
    if (unused <= 0) continue;
    of_submitters[match.submitter].add(match, unused);
    of_groups[accounts[match.submitter].group].add(match, unused);
  }
  pool::RequestEvaluator evaluator = inputs.evaluator();
  const auto has_room = [&](AutoclusterId ad, double room, const Unused& unused) {
    if (unused.weight <= 0) return false;
    const DynamicSlotSize dynamic_size = evaluator.dynamic_size(
        inputs.pool.candidates[unused.candidate], inputs.demand.ads.ad(ad), inputs.pool.ads.ad(unused.candidate));
    return dynamic_size.weight <= room + unused.weight;
  };
  for (SubmitterId id{}; id < of_submitters.size(); ++id) {
    const policy::GroupId group = accounts[id].group;
    for (const pool::Request& request : inputs.demand.submitters[id].requests) {
      Refusal& refusal = refusals[request.ad];
      if (refusal.cause == Cause::kCeiling)
        refusal.is_only_reserved = has_room(request.ad, accounts[id].below_ceiling(), of_submitters[id]);
      if (refusal.cause == Cause::kGroupQuota && !quotas.empty())
        refusal.is_only_reserved = has_room(request.ad, quotas[group] - accounts.group_usage(group), of_groups[group]);
    }
  }
}

}  // namespace

std::vector<Refusal> find_reasons(Allocator& allocator, std::span<const double> group_limits) {
  const Inputs& inputs = allocator.inputs;
  std::vector<std::optional<Refusal>> limits;
  if (inputs.detail == Detail::kCauses)
    limits = limits_at_the_end(allocator, group_limits.empty() ? Cause::kSubmitterLimit : Cause::kGroupQuota);
  const auto obstacles = allocator.picker->obstacles(unserved(allocator));
  // A partitionable slot can be matched in part, so its whole weight need not fit within a limit.
  const bool can_divide = std::ranges::any_of(inputs.pool.candidates, &pool::CandidateSlot::is_partitionable);
  const double least_weight = can_divide ? std::min(inputs.pool.least_weight, 1.0) : inputs.pool.least_weight;
  std::vector<Refusal> by_ad(obstacles.size());
  for (SubmitterId id{}; id < inputs.demand.submitters.size(); ++id) {
    const Refusal limit = limit_met(inputs, allocator.accounts, id, group_limits, least_weight);
    for (const pool::Request& request : inputs.demand.submitters[id].requests) {
      Refusal& refusal = by_ad[request.ad] =
          allocator.refusals[request.ad].value_or(obstacles[request.ad].value_or(limit));
      if (limits.empty() || refusal.cause == Cause::kConcurrencyLimit || refusal.cause == Cause::kCap) continue;
      refusal = limits[request.ad].value_or(refusal.cause == Cause::kSubmitterLimit ? limit : refusal);
    }
  }
  mark_reserved_limits(inputs, allocator.accounts, group_limits, allocator.matches, by_ad);
  return by_ad;
}

}  // namespace updraft::negotiation
