#include "matchmaker/explain/explanation.hpp"

#include <algorithm>
#include <set>

#include "matchmaker/snapshot/emptied_slots.hpp"
#include "matchmaker/snapshot/runaways.hpp"
#include "matchmaker/snapshot/slot_resources.hpp"

namespace updraft::explain {
namespace {

using kernels::SlotSet;

std::optional<std::size_t> grant_of(const Inquiry& inquiry, std::uint32_t row) {
  for (std::size_t grant = 0; grant < inquiry.fates.started.size(); ++grant) {
    if (std::ranges::any_of(inquiry.fates.started[grant],
                            [&](const cycle::StartedJob& started) { return started.job.ad == row; }))
      return grant;
  }
  return std::nullopt;
}

/// A `START` that reads usage may have come to refuse a job during the cycle.
ads::AdList job_at(const Inquiry& inquiry, std::uint32_t row) {
  const std::optional<cycle::Watched>& watched = inquiry.inputs.watched;
  if (!watched) return inquiry.jobs.select({&row, 1});
  return inquiry.as_negotiated({&row, 1}, {&watched->submitter, 1},
                               grant_of(inquiry, row) ? When::kBeforeCycle : When::kAfterCycle);
}

Verdict verdict_on(const Inquiry& inquiry, std::uint32_t row) {
  for (cycle::IdleJobs idle : inquiry.fates.idle) {
    const auto job = std::ranges::find(idle.jobs, row, &snapshot::QueuedJob::ad);
    if (job == idle.jobs.end()) continue;
    idle.jobs = {job, 1};
    return verdicts_on(inquiry, {&idle, 1}).front();
  }
  return {Cause::kNotIdle};
}

bool is_taken_by_no_slot(Verdict verdict) {
  return verdict.cause == Cause::kNoSlotFits || verdict.cause == Cause::kSlotsRefuse;
}

/// By its resources alone.
bool has_room_after(const cycle::Inputs& inputs, const cycle::Grant& grant, const classad::Ad& job) {
  const snapshot::Offer& offer = inputs.pool.offers[grant.offer];
  if (!offer.is_carved_by_startd()) return false;
  const ads::ListedAd slot = inputs.pool.ads.ad(grant.offer);
  snapshot::RequestEvaluator evaluator = inputs.evaluator();
  snapshot::SlotResources rest(offer, slot, evaluator);
  rest.take(rest.wanted_by(inputs.job_of(grant.submitter, grant.request), slot, evaluator));
  for (const std::uint32_t request : grant.also_starts)
    rest.take(rest.wanted_by(inputs.job_of(grant.submitter, request), slot, evaluator));
  return rest.try_take(job, slot, evaluator).has_value();
}

/// What the job lacks in the slot of that name, and what else than cores, memory and disk it would find there.
std::vector<FreeResource> free_in(const std::string& name, const cycle::Inputs& inputs, const classad::Ad& job) {
  const auto offer = std::ranges::find(inputs.pool.offers, name, &snapshot::Offer::name);
  if (offer == inputs.pool.offers.end()) return {};
  const ads::ListedAd slot = inputs.pool.all_ads.ad(offer->slot);
  snapshot::RequestEvaluator evaluator = inputs.evaluator();
  const snapshot::SlotResources free(*offer, slot, evaluator);
  const snapshot::DynamicSlot wanted = free.wanted_by(job, slot, evaluator);
  std::vector<FreeResource> found;
  for (std::size_t place = 0; place < wanted.amounts.size(); ++place) {
    const classad::Name& resource = evaluator[offer->resources[place]].amount;
    const bool is_short = free.lacks(place, wanted);
    const bool is_common = resource == "Cpus" || resource == "Memory" || resource == "Disk";
    if (is_short || (!is_common && wanted.amounts[place] > 0))
      found.push_back({resource.spelling(), free.amounts()[place], wanted.amounts[place], is_short});
  }
  return found;
}

/// Asking for less is no advice if it only squeezes the job into what other jobs have left of a machine for now.
void drop_squeezes(Explanation& explanation, const snapshot::Pool& pool) {
  SlotSet whole = explanation.still_free;
  for (const snapshot::Offer& offer : pool.offers) {
    if (offer.is_partitionable) whole.erase(offer.slot);
  }
  std::erase_if(explanation.suggestions, [&](const Suggestion& suggestion) {
    return std::ranges::count(suggestion.repairs, Repair::Kind::kLower, &Repair::kind) > 0 &&
           !suggestion.matching.intersects(whole);
  });
}

void count_holders(Explanation& explanation, const std::string& submitter) {
  const plan::ValueColumn holders = snapshot::holders_of(explanation.market.slots);
  explanation.funnel.matching.for_each([&](std::uint32_t slot) {
    if (holders[slot].is_string())
      ++(holders[slot].as_string() == submitter ? explanation.held_by_own : explanation.held_by_others);
  });
}

void follow_offers(Explanation& explanation, const Inquiry& inquiry) {
  const std::vector<snapshot::Offer>& offers = inquiry.inputs.pool.offers;
  for (const OfferId offer : inquiry.decisions.usable_by_watched) explanation.usable.insert(offers[offer].slot);
  explanation.usable &= explanation.funnel.matching;
  for (const snapshot::Offer& offer : offers) {
    if (offer.holder.empty()) explanation.still_free.insert(offer.slot);
  }
  std::map<SubmitterId, std::set<OfferId>> taken;
  for (const cycle::Grant& grant : inquiry.decisions.grants) {
    explanation.still_free.erase(offers[grant.offer].slot);
    if (!explanation.usable.contains(offers[grant.offer].slot)) continue;
    taken[grant.submitter].insert(grant.offer);
    if (!explanation.with_room_left && has_room_after(inquiry.inputs, grant, explanation.job.ad(0)))
      explanation.with_room_left = grant.offer;
  }
  for (const auto& [submitter, slots] : taken) explanation.takers.push_back({submitter, slots.size()});
  std::ranges::stable_sort(explanation.takers, std::greater(), &Taker::slots);
}

std::vector<std::string> slots_to_drain(const plan::Market& market, const plan::Condition& conditions) {
  const ads::AdList slots = snapshot::drained(market.slots);
  const plan::ValueColumn names = plan::evaluate_each(slots, "Name", market.world);
  std::vector<std::string> found;
  (Funnel({market.jobs, slots, market.world}, conditions).matching - ClosedSlots(slots).offline)
      .for_each([&](std::uint32_t slot) { found.emplace_back(names[slot].string_or("")); });
  std::ranges::sort(found);
  return found;
}

}  // namespace

Explanation::Explanation(const Inquiry& inquiry, std::uint32_t row)
    : job(job_at(inquiry, row)),
      runaways(snapshot::defuse_runaways(job, job.names(), inquiry.inputs.pool.all_ads, inquiry.inputs.world)),
      grant(grant_of(inquiry, row)),
      verdict(grant ? Verdict{Cause::kMatched} : verdict_on(inquiry, row)),
      slots(is_taken_by_no_slot(verdict) ? snapshot::as_whole_machines(inquiry.inputs.pool.all_ads)
                                         : inquiry.inputs.pool.all_ads.copy()),
      market{job, slots, inquiry.inputs.world},
      funnel(market, inquiry.conditions()),
      usable(SlotSet::none(market.slots.size())),
      still_free(usable) {
  if (!inquiry.inputs.watched) return;
  submitter = inquiry.inputs.watched->submitter;
  follow_offers(*this, inquiry);
  count_holders(*this, inquiry.inputs.demand.submitters[submitter].name);
  if (is_taken_by_no_slot(verdict) && verdict.subject.empty())
    suggestions =
        suggestions_for(market, funnel, SlotSet::all(slots.size()) - ClosedSlots(slots).offline, inquiry.engine);
  if (verdict.cause == Cause::kSlotsBusy && funnel.matching.empty())
    to_drain = slots_to_drain(market, funnel.conditions);
  if (!to_drain.empty()) {
    free_there = free_in(to_drain.front(), inquiry.inputs, job.ad(0));
    funnel.conflict.clear();  // A whole machine passes all of the clauses together.
  }
  if (verdict.cause == Cause::kSlotsBusy || (verdict.cause == Cause::kFairShare && !usable.intersects(still_free))) {
    suggestions = suggestions_for(market, funnel, still_free, inquiry.engine);
    drop_squeezes(*this, inquiry.inputs.pool);
  }
}

std::optional<cycle::Watched> request_of(const snapshot::Queue& queue, std::uint32_t row) {
  for (SubmitterId submitter{}; submitter < queue.jobs.size(); ++submitter) {
    auto place =
        std::ranges::find(queue.jobs[submitter], row, &snapshot::QueuedJob::ad) - queue.jobs[submitter].begin();
    for (const snapshot::Request& request : queue.demand.submitters[submitter].requests) {
      place -= request.count;
      if (place < 0) return cycle::Watched{submitter, request.ad};
    }
  }
  return std::nullopt;
}

}  // namespace updraft::explain
