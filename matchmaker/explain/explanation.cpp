#include "matchmaker/explain/explanation.hpp"

#include <algorithm>

#include "matchmaker/snapshot/emptied_slots.hpp"

namespace updraft::explain {
namespace {

using kernels::SlotSet;

ads::AdList job_at(const Inquiry& inquiry, std::uint32_t row) {
  const std::optional<cycle::Watched>& watched = inquiry.inputs.watched;
  return watched ? inquiry.as_negotiated({&row, 1}, {&watched->submitter, 1}) : inquiry.jobs.select({&row, 1});
}

void find_verdict(Explanation& explanation, const Inquiry& inquiry, std::uint32_t row) {
  for (std::size_t grant = 0; grant < inquiry.fates.started.size(); ++grant) {
    if (std::ranges::none_of(inquiry.fates.started[grant],
                             [&](const cycle::StartedJob& started) { return started.job.ad == row; }))
      continue;
    explanation.grant = grant;
    explanation.verdict = {Cause::kMatched};
  }
  for (cycle::IdleJobs idle : inquiry.fates.idle) {
    const auto job = std::ranges::find(idle.jobs, row, &snapshot::QueuedJob::ad);
    if (job == idle.jobs.end()) continue;
    idle.jobs = {job, 1};
    explanation.verdict = verdicts_on(inquiry, {&idle, 1}).front();
  }
}

void follow_offers(Explanation& explanation, const Inquiry& inquiry) {
  const std::vector<snapshot::Offer>& offers = inquiry.inputs.pool.offers;
  for (const std::uint32_t offer : inquiry.decisions.usable_by_watched) explanation.usable.insert(offers[offer].slot);
  for (const snapshot::Offer& offer : offers) {
    if (offer.holder.empty()) explanation.still_free.insert(offer.slot);
  }
  std::map<std::uint32_t, std::size_t> taken;
  for (const cycle::Grant& grant : inquiry.decisions.grants) {
    explanation.still_free.erase(offers[grant.offer].slot);
    if (explanation.usable.contains(offers[grant.offer].slot)) ++taken[grant.submitter];
  }
  for (const auto& [submitter, slots] : taken) explanation.takers.push_back({submitter, slots});
  std::ranges::stable_sort(explanation.takers, std::greater(), &Taker::slots);
}

std::vector<std::string> slots_to_drain(const plan::Market& market) {
  const ads::AdList slots = snapshot::drained(market.slots);
  const plan::ValueColumn names = plan::evaluate_each(slots, "Name", market.world);
  std::vector<std::string> found;
  Funnel({market.jobs, slots, market.world}).matching.for_each([&](std::uint32_t slot) {
    found.emplace_back(names[slot].string_or(""));
  });
  std::ranges::sort(found);
  return found;
}

}  // namespace

Explanation::Explanation(const Inquiry& inquiry, std::uint32_t row)
    : job(job_at(inquiry, row)),
      market{job, inquiry.inputs.pool.all_ads, inquiry.inputs.world},
      funnel(market),
      usable(SlotSet::none(market.slots.size())),
      still_free(usable) {
  if (!inquiry.inputs.watched) return;
  submitter = inquiry.inputs.watched->submitter;
  find_verdict(*this, inquiry, row);
  follow_offers(*this, inquiry);
  if (verdict.cause == Cause::kSlotsBusy && funnel.matching.empty()) to_drain = slots_to_drain(market);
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
      if ((place -= request.count) < 0) return cycle::Watched{submitter, request.ad};
    }
  }
  return std::nullopt;
}

}  // namespace updraft::explain
