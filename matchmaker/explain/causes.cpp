#include "matchmaker/explain/causes.hpp"

#include <algorithm>

#include "host/plan/autoclusters.hpp"
#include "matchmaker/cycle/grant_sizes.hpp"
#include "matchmaker/snapshot/emptied_slots.hpp"
#include "matchmaker/snapshot/runaways.hpp"

namespace updraft::explain {
namespace {

using kernels::SlotSet;

Verdict verdict_for(const Inquiry& inquiry, const cycle::Rejection& rejection) {
  const cycle::Refusal& refusal = rejection.refusal;
  switch (refusal.cause) {
    case cycle::Cause::kSubmitterLimit: return {Cause::kFairShare};
    case cycle::Cause::kGroupQuota:
      return {Cause::kGroupQuota,
              inquiry.inputs.policy.groups[inquiry.decisions.submitters[rejection.submitter].group].name};
    case cycle::Cause::kCeiling: return {Cause::kCeiling};
    case cycle::Cause::kConcurrencyLimit: return {Cause::kConcurrencyLimit, refusal.subject};
    case cycle::Cause::kConstraint: return {Cause::kConstraint, refusal.subject};
    case cycle::Cause::kRunaway: return {Cause::kNoSlotFits, kRunaway};
    case cycle::Cause::kMalformed: return {Cause::kNoSlotFits, kMalformed};
    case cycle::Cause::kCap: return {Cause::kCap, refusal.subject};
    case cycle::Cause::kPreemptionRequirements:
    case cycle::Cause::kNoMatch: break;
  }
  return {Cause::kNoSlotFits};
}

/// Whether the cycle has left open if the jobs have any slot, or where theirs went.
bool needs_a_search(const Inquiry& inquiry, const cycle::Rejection& rejection) {
  using enum cycle::Cause;
  const cycle::Cause cause = rejection.refusal.cause;
  if (rejection.refusal.is_certain) return false;
  if (cause == kSubmitterLimit)
    return inquiry.inputs.policy.has_share_trees() ||
           inquiry.decisions.submitters[rejection.submitter].ceiling.has_value();
  return cause == kNoMatch || cause == kPreemptionRequirements || cause == kConcurrencyLimit;
}

/// Finds out where the slots are that jobs would have, if nothing were in the way.
class Search {
 public:
  /// By job, its submitter and what the cycle has said.
  Search(const Inquiry& inquiry, ads::AdList jobs, std::vector<SubmitterId> submitters, std::vector<Verdict> verdicts)
      : inquiry_(inquiry), jobs_(std::move(jobs)), submitters_(std::move(submitters)), said_(std::move(verdicts)) {}

  std::vector<Verdict> run() {
    const snapshot::Pool& pool = inquiry_.inputs.pool;
    SlotSet given = SlotSet::none(pool.all_ads.size());
    std::map<std::uint32_t, std::vector<std::uint32_t>> given_to;
    for (const cycle::Grant& grant : inquiry_.decisions.grants) {
      const snapshot::Offer& offer = pool.offers[grant.offer];
      if (offer.holder.empty()) given.insert(given_to[grant.submitter].emplace_back(offer.slot));
    }

    look_among(pool.all_ads, Refusals::kCount, [&](std::uint32_t job, SlotSet matching) {
      if (said_[job].cause == Cause::kConcurrencyLimit) return said_[job];
      for (const std::uint32_t own : given_to[submitters_[job]]) matching.erase(own);
      return verdict_with(job, matching & given);
    });
    const auto always = [](Verdict verdict) { return [verdict](std::uint32_t, const SlotSet&) { return verdict; }; };
    if (!open_.empty()) look_among(snapshot::drained(pool.all_ads), Refusals::kCount, always({Cause::kSlotsBusy}));
    if (pool.excluded_slots > 0)
      look_among(inquiry_.slots, Refusals::kIgnore, always({Cause::kConstraint, "NEGOTIATOR_SLOT_CONSTRAINT"}));
    return std::move(verdicts_);
  }

 private:
  /// Whether a slot that fits a job, and does not take it, is worth naming.
  enum class Refusals : bool { kIgnore, kCount };

  /// `lost` are the slots that match the job, and went to other submitters.
  [[nodiscard]] Verdict verdict_with(std::uint32_t job, const SlotSet& lost) const {
    if (!lost.empty()) return {any_within_ceiling(job, lost) ? Cause::kFairShare : Cause::kCeiling};
    const bool stands = said_[job].cause == Cause::kFairShare && !inquiry_.inputs.policy.has_share_trees();
    return stands ? said_[job] : Verdict{Cause::kSlotsBusy};
  }

  [[nodiscard]] bool any_within_ceiling(std::uint32_t job, const SlotSet& slots) const {
    const double room = inquiry_.decisions.submitters[submitters_[job]].below_ceiling;
    if (std::isinf(room)) return true;
    const snapshot::Pool& pool = inquiry_.inputs.pool;
    snapshot::RequestEvaluator evaluator = inquiry_.inputs.evaluator();
    return std::ranges::any_of(inquiry_.decisions.grants, [&](const cycle::Grant& grant) {
      const snapshot::Offer& offer = pool.offers[grant.offer];
      return slots.contains(offer.slot) &&
             (offer.is_partitionable ? evaluator.piece(offer, jobs_.ad(job), pool.ads.ad(grant.offer)).weight
                                     : offer.weight) <= room;
    });
  }

  /// For a job that no slot takes. `matching` are offline, and `fitting` pass the job's `Requirements`.
  [[nodiscard]] Verdict refusal_of(std::uint32_t job, const SlotSet& matching, const SlotSet& fitting,
                                   const ClosedSlots& closed) const {
    if (!matching.empty()) return {Cause::kSlotsRefuse, kOffline};
    if (fitting.empty() || verdicts_[job].cause == Cause::kSlotsRefuse) return verdicts_[job];
    return {Cause::kSlotsRefuse, fitting.is_within(closed.draining) ? kDraining : ""};
  }

  /// `judge` is asked for jobs that match some of the slots, once for each set that these slots cannot tell apart.
  template <class Judge>
  void look_among(const ads::AdList& slots, Refusals refusals, const Judge& judge) {
    if (slots.empty() || open_.empty()) return;
    const classad::World world = inquiry_.inputs.world;
    const plan::Questions questions{{inquiry_.conditions(), {plan::requirements().front()}}, {}};
    const ads::AdList jobs = jobs_.select(open_);
    auto [alike, significant] =
        plan::autoclusters({jobs, slots, world}, questions, {{"RequestCpus"}, {}}, inquiry_.engine.workers);
    std::map<std::tuple<std::uint32_t, Verdict, Verdict>, std::uint32_t> known;
    std::vector<std::uint32_t> standings;
    for (const std::uint32_t job : open_)
      standings.push_back(
          known.try_emplace({submitters_[job], said_[job], verdicts_[job]}, known.size()).first->second);
    alike.refine(standings, known.size());
    ads::AdList firsts = jobs.select(alike.firsts());
    static_cast<void>(snapshot::defuse_runaways(firsts, significant, slots, world));
    plan::Matrix matrix({firsts, slots, world}, questions, inquiry_.engine);
    const ClosedSlots closed(slots);
    std::vector<Verdict> found;
    for (std::uint32_t row = 0; row < firsts.size(); ++row) {
      const auto passing = [&](std::size_t condition) { return matrix.passing(condition, row, matrix.all_slots()); };
      const std::uint32_t job = open_[alike.firsts()[row]];
      const SlotSet matching = passing(0);
      found.push_back(!matching.is_within(closed.offline) ? judge(job, matching - closed.offline)
                      : refusals == Refusals::kCount      ? refusal_of(job, matching, passing(1), closed)
                                                          : verdicts_[job]);
    }
    for (std::size_t i = 0; i < open_.size(); ++i) verdicts_[open_[i]] = found[alike.class_of()[i]];
    std::erase_if(open_, [&](std::uint32_t job) {
      return verdicts_[job].cause != Cause::kNoSlotFits && verdicts_[job].cause != Cause::kSlotsRefuse;
    });
  }

  const Inquiry& inquiry_;
  ads::AdList jobs_;
  std::vector<SubmitterId> submitters_;
  std::vector<Verdict> said_;  // By the cycle.
  std::vector<Verdict> verdicts_ = std::vector<Verdict>(said_.size());
  std::vector<std::uint32_t> open_ = ads::all_indices(jobs_.size());  // That match no slot so far.
};

}  // namespace

ClosedSlots::ClosedSlots(const ads::AdList& slots) {
  const auto where = [&](std::string_view condition) {
    const plan::ValueColumn holds =
        plan::evaluate_each(slots, classad::Expression(condition).tree(), classad::Epoch{0});
    return SlotSet::where(slots.size(), [&](std::size_t slot) { return holds[slot].is_true(); });
  };
  offline = where(snapshot::kIsOffline);
  draining = where(R"(Draining =?= true || State =?= "Drained")");
}

const char* name_of(Cause cause) {
  constexpr std::array kNames = {"matched",           "not-idle",   "no-slot-fits", "slots-refuse",
                                 "slots-busy",        "fair-share", "ceiling",      "group-quota",
                                 "concurrency-limit", "constraint", "cap"};
  return kNames[static_cast<std::size_t>(cause)];
}

std::vector<Verdict> verdicts_on(const Inquiry& inquiry, std::span<const cycle::IdleJobs> idle) {
  std::vector<Verdict> verdicts;
  std::vector<std::size_t> places;
  std::vector<std::uint32_t> rows;
  std::vector<SubmitterId> submitters;
  for (const cycle::IdleJobs& request : idle) {
    const Verdict verdict = verdict_for(inquiry, *request.rejection);
    for (const snapshot::QueuedJob& job :
         needs_a_search(inquiry, *request.rejection) ? request.jobs : request.jobs.first(0)) {
      places.push_back(verdicts.size() + static_cast<std::size_t>(&job - request.jobs.data()));
      rows.push_back(job.ad);
      submitters.push_back(request.submitter);
    }
    verdicts.insert(verdicts.end(), request.jobs.size(), verdict);
  }
  if (rows.empty()) return verdicts;
  std::vector<Verdict> said(places.size());
  std::ranges::transform(places, said.begin(), [&](std::size_t place) { return verdicts[place]; });
  const std::vector<Verdict> found =
      Search(inquiry, inquiry.as_negotiated(rows, submitters, When::kAfterCycle), submitters, std::move(said)).run();
  for (std::size_t i = 0; i < places.size(); ++i) verdicts[places[i]] = found[i];
  return verdicts;
}

std::vector<Tally> tallies_of(const Inquiry& inquiry, const std::function<bool(SubmitterId)>& is_wanted) {
  std::vector<Tally> tallies;
  std::map<std::pair<std::uint32_t, Verdict>, std::size_t> places;
  const auto count = [&](SubmitterId submitter, Verdict verdict, const cycle::StartedJob& job) {
    const auto [place, added] = places.try_emplace({submitter, verdict}, tallies.size());
    if (added) tallies.push_back({submitter, verdict, 0, job});
    ++tallies[place->second].jobs;
  };
  for (std::size_t grant = 0; grant < inquiry.fates.started.size(); ++grant) {
    const SubmitterId submitter = inquiry.decisions.grants[grant].submitter;
    if (!is_wanted(submitter)) continue;
    for (const cycle::StartedJob& job : inquiry.fates.started[grant]) count(submitter, {Cause::kMatched}, job);
  }
  std::vector<cycle::IdleJobs> idle = inquiry.fates.idle;
  std::erase_if(idle, [&](const cycle::IdleJobs& request) { return !is_wanted(request.submitter); });
  const std::vector<Verdict> verdicts = verdicts_on(inquiry, idle);
  for (auto verdict = verdicts.begin(); const cycle::IdleJobs& request : idle) {
    const std::uint32_t schedd = inquiry.inputs.demand.submitters[request.submitter].requests[request.request].schedd;
    for (const snapshot::QueuedJob& job : request.jobs) count(request.submitter, *verdict++, {job, schedd});
  }
  std::ranges::stable_sort(tallies, std::greater(), &Tally::jobs);
  return tallies;
}

}  // namespace updraft::explain
