#include "matchmaker/negotiation/quick_round.hpp"

#include <algorithm>

#include "matchmaker/negotiation/negotiate.hpp"
#include "matchmaker/pool/resources/slot_resources.hpp"
#include "matchmaker/pool/slots/emptied_slots.hpp"

namespace updraft::negotiation {
namespace {

using Candidates = std::vector<std::uint32_t>;

/// `part` offers only `offered`. The matches name the candidates of the whole.
Decisions matches_among(const Inputs& inputs, const pool::Pool& part, const Candidates& offered,
                        const plan::Engine& engine) {
  Decisions decisions = negotiate(
      {part, inputs.demand, inputs.policy, inputs.priorities, inputs.globals, inputs.histories, Detail::kMatches},
      engine);
  for (Match& match : decisions.matches) match.candidate = CandidateId(offered[match.candidate]);
  return decisions;
}

/// The ads show whole machines, while weights and usage stay as they are.
void show_whole_machines(pool::Pool& pool) {
  const plan::ValueColumn cores = plan::evaluate_each(pool.ads, "Cpus");
  pool.ads.add("UpdraftFreeCpus", base::mapped(cores.codes, [](std::uint32_t code) { return code + 1; }), cores.values);
  pool.ads.keep_added();
  pool.ads = pool::as_whole_machines(pool.ads);
  for (pool::PoolPartition& partition : pool.partitions) show_whole_machines(partition.pool);
}

/// A job takes the fullest machine that has room for it, or else the emptiest.
policy::Policy for_whole_machines(policy::Policy policy) {
  static const std::string kSource = "TARGET.RequestCpus > UpdraftFreeCpus ? UpdraftFreeCpus : 1e6 - UpdraftFreeCpus";
  static const policy::KnobExpression kRank{kSource, classad::Expression(kSource)};
  policy.pre_job_rank = kRank;
  policy.schedds_claim_leftovers = policy.depth_first = false;
  return policy;
}

/// Nobody knows where a hole will open, so each job that still waits stands for as many as there are machines.
/// Nothing if no job waits.
std::optional<pool::Demand> with_waiting_jobs_multiplied(const pool::Demand& demand, std::span<const Match> matches,
                                                         std::size_t machines) {
  JobsLeft left = all_jobs(demand);
  for (const Match& match : matches) {
    --left[match.submitter][match.request];
    for (const std::uint32_t request : match.also_starts) --left[match.submitter][request];
  }
  pool::Demand more{demand.ads.copy(), demand.submitters, demand.schedds, demand.accounts};
  bool any_waits = false;
  for_each_waiting(demand, left, [&](SubmitterId submitter, std::uint32_t index, const pool::Request& request) {
    more.submitters[submitter].requests[index].count = std::max(request.count, static_cast<std::uint32_t>(machines));
    any_waits = true;
  });
  return any_waits ? std::optional(std::move(more)) : std::nullopt;
}

bool fits_now(const Inputs& inputs, const Match& match) {
  pool::RequestEvaluator evaluator = inputs.evaluator();
  const ads::ListedAd slot = inputs.pool.ads.ad(match.candidate);
  const pool::SlotResources free(inputs.pool.candidates[match.candidate], slot, evaluator);
  return free.has_room_for(free.wanted_by(inputs.job_of(match.submitter, match.request), slot, evaluator));
}

/// By candidate. A trial in which every job fits shows whom shares, quotas and limits favour on each machine.
std::vector<bool> wanted_by_wider_jobs(const Inputs& inputs, pool::Pool free, const Candidates& offered,
                                       std::span<const Match> matches, const plan::Engine& engine) {
  std::vector<bool> is_wanted(inputs.pool.candidates.size());
  const auto is_divisible = [&](const Match& one) { return inputs.pool.candidates[one.candidate].is_partitionable; };
  if (std::ranges::none_of(matches, is_divisible)) return is_wanted;
  const std::optional<pool::Demand> demand = with_waiting_jobs_multiplied(inputs.demand, matches, offered.size());
  if (!demand) return is_wanted;
  show_whole_machines(free);
  const policy::Policy policy = for_whole_machines(inputs.policy);
  const Inputs trial{inputs.pool, *demand, policy, inputs.priorities, inputs.globals, inputs.histories};
  std::vector<bool> is_decided(is_wanted.size());
  for (const Match& match : matches_among(trial, free, offered, engine).matches) {
    if (!is_decided[match.candidate]) is_wanted[match.candidate] = !fits_now(inputs, match);
    is_decided[match.candidate] = true;
  }
  return is_wanted;
}

}  // namespace

Decisions negotiate_quick_round(const Inputs& inputs, const plan::Engine& engine) {
  const std::vector<pool::CandidateSlot>& all = inputs.pool.candidates;
  Candidates offered = ads::indices_where(all.size(), [&](std::uint32_t one) { return all[one].is_free(); });
  pool::Pool free = offering_only(inputs.pool, offered);
  Decisions decisions = matches_among(inputs, free, offered, engine);
  const std::vector<bool> is_wanted = wanted_by_wider_jobs(inputs, std::move(free), offered, decisions.matches, engine);
  const std::size_t left_alone = std::erase_if(offered, [&](std::uint32_t one) { return is_wanted[one]; });
  if (std::ranges::any_of(decisions.matches, [&](const Match& match) { return is_wanted[match.candidate]; }))
    decisions = matches_among(inputs, offering_only(inputs.pool, offered), offered, engine);
  decisions.left_to_cycle = left_alone;
  return decisions;
}

}  // namespace updraft::negotiation
