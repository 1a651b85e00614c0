#include "matchmaker/explain/explanation.hpp"

#include <algorithm>
#include <set>

#include "matchmaker/cycle/pieces.hpp"
#include "matchmaker/snapshot/emptied_slots.hpp"
#include "matchmaker/snapshot/runaways.hpp"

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

void find_verdict(Explanation& explanation, const Inquiry& inquiry, std::uint32_t row) {
  explanation.grant = grant_of(inquiry, row);
  if (explanation.grant) explanation.verdict = {Cause::kMatched};
  for (cycle::IdleJobs idle : inquiry.fates.idle) {
    const auto job = std::ranges::find(idle.jobs, row, &snapshot::QueuedJob::ad);
    if (job == idle.jobs.end()) continue;
    idle.jobs = {job, 1};
    explanation.verdict = verdicts_on(inquiry, {&idle, 1}).front();
  }
}

/// By its resources alone.
bool has_room_after(const cycle::Inputs& inputs, const cycle::Grant& grant, const classad::Ad& job) {
  const snapshot::Offer& offer = inputs.pool.offers[grant.offer];
  const ads::ListedAd slot = inputs.pool.ads.ad(grant.offer);
  cycle::Pieces pieces(inputs);
  return offer.is_carved_by_startd() && std::ranges::all_of(offer.resources, [&](std::uint32_t resource) {
           const auto taken_by = [&](std::uint32_t request) {
             return pieces.taken(offer, resource,
                                 inputs.demand.ads.ad(inputs.demand.submitters[grant.submitter].requests[request].ad),
                                 slot);
           };
           double left = pieces.value_of(pieces.name_of(resource), slot, job).number_or(0) - taken_by(grant.request);
           for (const std::uint32_t request : grant.also_starts) left -= taken_by(request);
           return pieces.taken(offer, resource, job, slot) <= left;
         });
}

void count_holders(Explanation& explanation, const std::string& submitter) {
  const classad::Expression holder("isString(AccountingGroup) ? AccountingGroup : RemoteUser");
  const plan::ValueColumn holders =
      plan::evaluate_each(explanation.market.slots, holder.tree(), explanation.market.world);
  explanation.funnel.matching.for_each([&](std::uint32_t slot) {
    if (holders[slot].is_string())
      ++(holders[slot].as_string() == submitter ? explanation.held_by_own : explanation.held_by_others);
  });
}

void follow_offers(Explanation& explanation, const Inquiry& inquiry) {
  const std::vector<snapshot::Offer>& offers = inquiry.inputs.pool.offers;
  for (const std::uint32_t offer : inquiry.decisions.usable_by_watched) explanation.usable.insert(offers[offer].slot);
  explanation.usable &= explanation.funnel.matching;
  for (const snapshot::Offer& offer : offers) {
    if (offer.holder.empty()) explanation.still_free.insert(offer.slot);
  }
  std::map<std::uint32_t, std::set<std::uint32_t>> taken;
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
  Funnel({market.jobs, slots, market.world}, conditions).matching.for_each([&](std::uint32_t slot) {
    found.emplace_back(names[slot].string_or(""));
  });
  std::ranges::sort(found);
  return found;
}

}  // namespace

Explanation::Explanation(const Inquiry& inquiry, std::uint32_t row)
    : job(job_at(inquiry, row)),
      runaways(snapshot::defuse_runaways(job, job.names(), inquiry.inputs.pool.all_ads, inquiry.inputs.world)),
      market{job, inquiry.inputs.pool.all_ads, inquiry.inputs.world},
      funnel(market, inquiry.conditions()),
      usable(SlotSet::none(market.slots.size())),
      still_free(usable) {
  if (!inquiry.inputs.watched) return;
  submitter = inquiry.inputs.watched->submitter;
  find_verdict(*this, inquiry, row);
  follow_offers(*this, inquiry);
  count_holders(*this, inquiry.inputs.demand.submitters[submitter].name);
  if (verdict.subject == kRunaway || verdict.subject == kMalformed) return;
  if (verdict.cause == Cause::kSlotsBusy && funnel.matching.empty())
    to_drain = slots_to_drain(market, funnel.conditions);
  if (verdict.cause == Cause::kSlotsBusy || (verdict.cause == Cause::kFairShare && !usable.intersects(still_free)))
    suggestions = suggestions_for(market, funnel, still_free, inquiry.engine);
  if (verdict.cause == Cause::kNoSlotFits || verdict.cause == Cause::kSlotsRefuse) {
    suggestions = suggestions_for(market, funnel, SlotSet::all(market.slots.size()), inquiry.engine);
  }
}

std::optional<cycle::Watched> request_of(const snapshot::Queue& queue, std::uint32_t row) {
  for (std::uint32_t submitter = 0; submitter < queue.jobs.size(); ++submitter) {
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
