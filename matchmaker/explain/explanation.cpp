#include "matchmaker/explain/explanation.hpp"

#include <algorithm>
#include <set>

#include "matchmaker/pool/jobs/runaways.hpp"
#include "matchmaker/pool/resources/slot_resources.hpp"
#include "matchmaker/pool/slots/emptied_slots.hpp"

namespace updraft::explain {
namespace {

using kernels::SlotSet;

std::optional<std::size_t> match_of(const Inquiry& inquiry, std::uint32_t row) {
  for (std::size_t match = 0; match < inquiry.fates.started.size(); ++match) {
    if (std::ranges::any_of(inquiry.fates.started[match],
                            [&](const negotiation::StartedJob& started) { return started.job.ad == row; }))
      return match;
  }
  return std::nullopt;
}

/// A `START` that reads usage may have come to refuse a job during the cycle.
ads::AdList job_at(const Inquiry& inquiry, std::uint32_t row) {
  const std::optional<negotiation::Watched>& watched = inquiry.inputs.watched;
  if (!watched) return inquiry.jobs.select({&row, 1});
  return inquiry.as_negotiated({&row, 1}, {&watched->submitter, 1},
                               match_of(inquiry, row) ? When::kBeforeCycle : When::kAfterCycle);
}

Diagnosis diagnosis_of(const Inquiry& inquiry, std::uint32_t row) {
  for (negotiation::IdleJobs idle : inquiry.fates.idle) {
    const auto job = std::ranges::find(idle.jobs, row, &pool::QueuedJob::ad);
    if (job == idle.jobs.end()) continue;
    idle.jobs = {job, 1};
    return diagnoses_of(inquiry, {&idle, 1}).front();
  }
  return {IdleCause::kNotIdle};
}

bool is_taken_by_no_slot(Diagnosis diagnosis) {
  return diagnosis.cause == IdleCause::kNoSlotFits || diagnosis.cause == IdleCause::kSlotsRefuse;
}

/// By its resources alone.
bool has_room_after(const negotiation::Inputs& inputs, const negotiation::Match& match, const classad::Ad& job) {
  const pool::CandidateSlot& candidate = inputs.pool.candidates[match.candidate];
  if (!candidate.is_carved_by_startd()) return false;
  const ads::ListedAd slot = inputs.pool.ads.ad(match.candidate);
  pool::RequestEvaluator evaluator = inputs.evaluator();
  pool::SlotResources rest(candidate, slot, evaluator);
  rest.take(rest.wanted_by(inputs.job_of(match.submitter, match.request), slot, evaluator));
  for (const std::uint32_t request : match.also_starts)
    rest.take(rest.wanted_by(inputs.job_of(match.submitter, request), slot, evaluator));
  return rest.try_take(job, slot, evaluator).has_value();
}

/// What the job lacks in the slot of that name, and what else than cores, memory and disk it would find there.
std::vector<FreeResource> free_in(const std::string& name, const negotiation::Inputs& inputs, const classad::Ad& job) {
  const auto candidate = std::ranges::find(inputs.pool.candidates, name, &pool::CandidateSlot::name);
  if (candidate == inputs.pool.candidates.end()) return {};
  const ads::ListedAd slot = inputs.pool.all_ads.ad(candidate->slot);
  pool::RequestEvaluator evaluator = inputs.evaluator();
  const pool::SlotResources free(*candidate, slot, evaluator);
  const pool::DynamicSlot wanted = free.wanted_by(job, slot, evaluator);
  std::vector<FreeResource> found;
  for (std::size_t place = 0; place < wanted.amounts.size(); ++place) {
    const classad::Name& resource = evaluator[candidate->resources[place]].amount;
    const bool is_short = free.lacks(place, wanted);
    const bool is_common = resource == "Cpus" || resource == "Memory" || resource == "Disk";
    if (is_short || (!is_common && wanted.amounts[place] > 0))
      found.push_back({resource.spelling(), free.amounts()[place], wanted.amounts[place], is_short});
  }
  return found;
}

void count_holders(Explanation& explanation, const std::string& submitter) {
  const plan::ValueColumn holders = pool::holders_of(explanation.match_inputs.slots);
  explanation.funnel.matching.for_each([&](std::uint32_t slot) {
    if (holders[slot].is_string())
      ++(holders[slot].as_string() == submitter ? explanation.held_by_own : explanation.held_by_others);
  });
}

void follow_candidates(Explanation& explanation, const Inquiry& inquiry) {
  const std::vector<pool::CandidateSlot>& candidates = inquiry.inputs.pool.candidates;
  for (const CandidateId candidate : inquiry.decisions.usable_by_watched)
    explanation.usable.insert(candidates[candidate].slot);
  explanation.usable &= explanation.funnel.matching;
  for (const pool::CandidateSlot& candidate : candidates) {
    if (candidate.holder.empty()) explanation.still_free.insert(candidate.slot);
  }
  std::map<SubmitterId, std::set<CandidateId>> taken;
  for (const negotiation::Match& match : inquiry.decisions.matches) {
    explanation.still_free.erase(candidates[match.candidate].slot);
    if (!explanation.usable.contains(candidates[match.candidate].slot)) continue;
    taken[match.submitter].insert(match.candidate);
    if (!explanation.with_room_left && has_room_after(inquiry.inputs, match, explanation.job.ad(0)))
      explanation.with_room_left = match.candidate;
  }
  for (const auto& [submitter, slots] : taken) explanation.takers.push_back({submitter, slots.size()});
  std::ranges::stable_sort(explanation.takers, std::greater(), &Taker::slots);
}

std::vector<std::string> slots_to_drain(const plan::MatchInputs& match_inputs, const plan::Condition& conditions) {
  const ads::AdList slots = pool::as_whole_machines(match_inputs.slots);
  const plan::ValueColumn names = plan::evaluate_each(slots, "Name", match_inputs.globals);
  std::vector<std::string> found;
  (Funnel({match_inputs.jobs, slots, match_inputs.globals}, conditions).matching - ClosedSlots(slots).all())
      .for_each([&](std::uint32_t slot) { found.emplace_back(names[slot].string_or("")); });
  std::ranges::sort(found);
  return found;
}

}  // namespace

Explanation::Explanation(const Inquiry& inquiry, std::uint32_t row)
    : job(job_at(inquiry, row)),
      runaways(pool::defuse_runaways(job, job.names(), inquiry.inputs.pool.all_ads, inquiry.inputs.globals)),
      match(match_of(inquiry, row)),
      diagnosis(match ? Diagnosis{IdleCause::kMatched} : diagnosis_of(inquiry, row)),
      slots(is_taken_by_no_slot(diagnosis) ? pool::as_whole_machines(inquiry.inputs.pool.all_ads)
                                           : inquiry.inputs.pool.all_ads.copy()),
      match_inputs{job, slots, inquiry.inputs.globals},
      funnel(match_inputs, inquiry.conditions()),
      usable(SlotSet::none(match_inputs.slots.size())),
      still_free(usable) {
  if (!inquiry.inputs.watched) return;
  submitter = inquiry.inputs.watched->submitter;
  follow_candidates(*this, inquiry);
  count_holders(*this, inquiry.inputs.demand.submitters[submitter].name);
  if (is_taken_by_no_slot(diagnosis) && diagnosis.subject.empty())
    suggestions =
        suggestions_for(match_inputs, funnel, SlotSet::all(slots.size()) - ClosedSlots(slots).all(), inquiry.engine);
  if (diagnosis.cause == IdleCause::kSlotsBusy && funnel.matching.empty())
    to_drain = slots_to_drain(match_inputs, funnel.conditions);
  if (!to_drain.empty()) {
    free_there = free_in(to_drain.front(), inquiry.inputs, job.ad(0));
    funnel.conflict.clear();  // A whole machine passes all of the clauses together.
  }
  if (diagnosis.cause == IdleCause::kSlotsBusy ||
      (diagnosis.cause == IdleCause::kFairShare && !usable.intersects(still_free))) {
    suggestions = suggestions_for(match_inputs, funnel, still_free, inquiry.engine);
    // A job that only waits should give up nothing. But it may accept more, such as another site.
    std::erase_if(suggestions, [](const Suggestion& one) {
      return std::ranges::count(one.repairs, Repair::Kind::kAppend, &Repair::kind) < std::ssize(one.repairs);
    });
  }
}

std::optional<negotiation::Watched> request_of(const pool::Queue& queue, std::uint32_t row) {
  for (SubmitterId submitter{}; submitter < queue.jobs.size(); ++submitter) {
    auto place = std::ranges::find(queue.jobs[submitter], row, &pool::QueuedJob::ad) - queue.jobs[submitter].begin();
    for (const pool::Request& request : queue.demand.submitters[submitter].requests) {
      place -= request.count;
      if (place < 0) return negotiation::Watched{submitter, request.ad};
    }
  }
  return std::nullopt;
}

}  // namespace updraft::explain
