#include "matchmaker/explain/causes.hpp"

#include <algorithm>

#include "host/plan/autocluster/autoclusters.hpp"
#include "matchmaker/negotiation/inputs.hpp"
#include "matchmaker/pool/jobs/runaways.hpp"
#include "matchmaker/pool/slots/emptied_slots.hpp"

namespace updraft::explain {
namespace {

using kernels::SlotSet;

Diagnosis diagnosis_for(const Inquiry& inquiry, const negotiation::Rejection& rejection) {
  const negotiation::Refusal& refusal = rejection.refusal;
  switch (refusal.cause) {
    case negotiation::Cause::kSubmitterLimit: return {IdleCause::kFairShare};
    case negotiation::Cause::kGroupQuota:
      return {IdleCause::kGroupQuota,
              inquiry.inputs.policy.groups[inquiry.decisions.submitters[rejection.submitter].group].name};
    case negotiation::Cause::kCeiling: return {IdleCause::kCeiling};
    case negotiation::Cause::kConcurrencyLimit: return {IdleCause::kConcurrencyLimit, refusal.subject};
    case negotiation::Cause::kConstraint: return {IdleCause::kConstraint, refusal.subject};
    case negotiation::Cause::kRunaway: return {IdleCause::kNoSlotFits, kRunaway};
    case negotiation::Cause::kMalformed: return {IdleCause::kNoSlotFits, kMalformed};
    case negotiation::Cause::kCap: return {IdleCause::kCap, refusal.subject};
    case negotiation::Cause::kPreemptionRequirements:
    case negotiation::Cause::kNoMatch: break;
  }
  return {IdleCause::kNoSlotFits};
}

/// Whether the cycle has left open if the jobs have any slot, or where theirs went.
bool needs_a_search(const Inquiry& inquiry, const negotiation::Rejection& rejection) {
  using enum negotiation::Cause;
  const negotiation::Cause cause = rejection.refusal.cause;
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
  Search(const Inquiry& inquiry, ads::AdList jobs, std::vector<SubmitterId> submitters,
         std::vector<Diagnosis> diagnoses)
      : inquiry_(inquiry), jobs_(std::move(jobs)), submitters_(std::move(submitters)), said_(std::move(diagnoses)) {}

  std::vector<Diagnosis> run() {
    const pool::Pool& pool = inquiry_.inputs.pool;
    SlotSet given = SlotSet::none(pool.all_ads.size());
    std::map<std::uint32_t, std::vector<std::uint32_t>> given_to;
    for (const negotiation::Match& match : inquiry_.decisions.matches) {
      const pool::CandidateSlot& candidate = pool.candidates[match.candidate];
      if (candidate.holder.empty()) given.insert(given_to[match.submitter].emplace_back(candidate.slot));
    }

    look_among(pool.all_ads, Slots::kAsTheyAre, [&](std::uint32_t job, SlotSet likely, const Passes& passes) {
      if (said_[job].cause == IdleCause::kConcurrencyLimit) return said_[job];
      for (const std::uint32_t own : given_to[submitters_[job]]) likely.erase(own);
      return diagnosis_with(job, likely & given, passes);
    });
    const auto always = [](Diagnosis diagnosis) {
      return [diagnosis](std::uint32_t, const SlotSet&, const Passes&) { return diagnosis; };
    };
    if (!open_.empty())
      look_among(pool::as_whole_machines(pool.all_ads), Slots::kWhole, always({IdleCause::kSlotsBusy}));
    if (pool.excluded_slots > 0)
      look_among(inquiry_.slots, Slots::kExcluded, always({IdleCause::kConstraint, "NEGOTIATOR_SLOT_CONSTRAINT"}));
    return std::move(diagnoses_);
  }

 private:
  enum class Slots : std::uint8_t { kAsTheyAre, kWhole, kExcluded };

  /// Whether a slot that is likely to match the job in hand does. It is asked only until one is found.
  using Passes = std::function<bool(std::uint32_t)>;

  /// `lost` are the slots that are likely to match the job, and went to other submitters.
  [[nodiscard]] Diagnosis diagnosis_with(std::uint32_t job, const SlotSet& lost, const Passes& passes) const {
    if (lost.any_of(passes))
      return {any_within_ceiling(job, lost, passes) ? IdleCause::kFairShare : IdleCause::kCeiling};
    const bool stands = said_[job].cause == IdleCause::kFairShare && !inquiry_.inputs.policy.has_share_trees();
    return stands ? said_[job] : Diagnosis{IdleCause::kSlotsBusy};
  }

  [[nodiscard]] bool any_within_ceiling(std::uint32_t job, const SlotSet& slots, const Passes& passes) const {
    const double room = inquiry_.decisions.submitters[submitters_[job]].below_ceiling;
    if (std::isinf(room)) return true;
    const pool::Pool& pool = inquiry_.inputs.pool;
    pool::RequestEvaluator evaluator = inquiry_.inputs.evaluator();
    return std::ranges::any_of(inquiry_.decisions.matches, [&](const negotiation::Match& match) {
      const pool::CandidateSlot& candidate = pool.candidates[match.candidate];
      return slots.contains(candidate.slot) && passes(candidate.slot) &&
             (candidate.is_partitionable
                  ? evaluator.dynamic_size(candidate, jobs_.ad(job), pool.ads.ad(match.candidate)).weight
                  : candidate.weight) <= room;
    });
  }

  /// `judge` is asked for jobs that match some of the slots, once for each set that these slots cannot tell apart.
  template <class Judge>
  void look_among(const ads::AdList& slots, Slots kind, const Judge& judge) {
    if (slots.empty() || open_.empty()) return;
    const classad::EvalGlobals globals = inquiry_.inputs.globals;
    const plan::Questions questions{{inquiry_.conditions(), {plan::requirements().front()}}, {}};
    const ads::AdList jobs = jobs_.select(open_);
    auto [alike, significant] =
        plan::autoclusters({jobs, slots, globals}, questions, {{"RequestCpus"}, {}}, inquiry_.engine.workers);
    std::map<std::tuple<std::uint32_t, Diagnosis, Diagnosis>, std::uint32_t> known;
    std::vector<std::uint32_t> situations;
    for (const std::uint32_t job : open_)
      situations.push_back(
          known.try_emplace({submitters_[job], said_[job], diagnoses_[job]}, known.size()).first->second);
    alike.refine(situations, known.size());
    ads::AdList firsts = jobs.select(alike.firsts());
    static_cast<void>(pool::defuse_runaways(firsts, significant, slots, globals));
    plan::Matrix matrix({firsts, slots, globals}, questions, inquiry_.engine);
    const ClosedSlots closed(slots);
    std::vector<Diagnosis> found;
    for (std::uint32_t row = 0; row < firsts.size(); ++row) {
      const Passes passes = [&](std::uint32_t slot) { return matrix.passes_dear_clauses(0, {row, slot}); };
      const std::uint32_t job = open_[alike.firsts()[row]];
      const SlotSet likely = matrix.likely_passing(0, row, matrix.all_slots());
      const SlotSet open = kind == Slots::kWhole ? likely - closed.all() : likely - closed.offline;
      const bool has_any = open.any_of(passes);
      Diagnosis& diagnosis = found.emplace_back(has_any ? judge(job, open, passes) : diagnoses_[job]);
      if (has_any || kind != Slots::kWhole || !matrix.any_passing(1, row, matrix.all_slots())) continue;
      diagnosis = {IdleCause::kSlotsRefuse, (likely & closed.draining).any_of(passes)  ? kDraining
                                            : (likely & closed.offline).any_of(passes) ? kOffline
                                                                                       : ""};
    }
    for (std::size_t i = 0; i < open_.size(); ++i) diagnoses_[open_[i]] = found[alike.class_of()[i]];
    std::erase_if(open_, [&](std::uint32_t job) {
      return diagnoses_[job].cause != IdleCause::kNoSlotFits && diagnoses_[job].cause != IdleCause::kSlotsRefuse;
    });
  }

  const Inquiry& inquiry_;
  ads::AdList jobs_;
  std::vector<SubmitterId> submitters_;
  std::vector<Diagnosis> said_;  // By the cycle.
  std::vector<Diagnosis> diagnoses_ = std::vector<Diagnosis>(said_.size());
  std::vector<std::uint32_t> open_ = ads::all_indices(jobs_.size());  // That match no slot so far.
};

}  // namespace

ClosedSlots::ClosedSlots(const ads::AdList& slots) {
  const auto where = [&](std::string_view condition) {
    const plan::ValueColumn holds = plan::evaluate_each(slots, condition);
    return SlotSet::where(slots.size(), [&](std::size_t slot) { return holds[slot].is_true(); });
  };
  offline = where(pool::kIsOffline);
  draining = where(pool::kIsDraining);
}

const char* name_of(IdleCause cause) {
  constexpr std::array kNames = {"matched",           "not-idle",   "no-slot-fits", "slots-refuse",
                                 "slots-busy",        "fair-share", "ceiling",      "group-quota",
                                 "concurrency-limit", "constraint", "cap"};
  return kNames[static_cast<std::size_t>(cause)];
}

std::vector<Diagnosis> diagnoses_of(const Inquiry& inquiry, std::span<const negotiation::IdleJobs> idle) {
  std::vector<Diagnosis> diagnoses;
  std::vector<std::size_t> places;
  std::vector<std::uint32_t> rows;
  std::vector<SubmitterId> submitters;
  for (const negotiation::IdleJobs& request : idle) {
    const Diagnosis diagnosis = diagnosis_for(inquiry, *request.rejection);
    for (const pool::QueuedJob& job :
         needs_a_search(inquiry, *request.rejection) ? request.jobs : request.jobs.first(0)) {
      places.push_back(diagnoses.size() + static_cast<std::size_t>(&job - request.jobs.data()));
      rows.push_back(job.ad);
      submitters.push_back(request.submitter);
    }
    diagnoses.insert(diagnoses.end(), request.jobs.size(), diagnosis);
  }
  if (rows.empty()) return diagnoses;
  auto said = base::mapped(places, [&](std::size_t place) { return diagnoses[place]; });
  const std::vector<Diagnosis> found =
      Search(inquiry, inquiry.as_negotiated(rows, submitters, When::kAfterCycle), submitters, std::move(said)).run();
  for (std::size_t i = 0; i < places.size(); ++i) diagnoses[places[i]] = found[i];
  return diagnoses;
}

std::vector<Tally> tallies_of(const Inquiry& inquiry, const std::function<bool(SubmitterId)>& is_wanted) {
  std::vector<Tally> tallies;
  std::map<std::pair<std::uint32_t, Diagnosis>, std::size_t> places;
  const auto count = [&](SubmitterId submitter, Diagnosis diagnosis, const negotiation::StartedJob& job) {
    const auto [place, added] = places.try_emplace({submitter, diagnosis}, tallies.size());
    if (added) tallies.push_back({submitter, diagnosis, 0, job});
    ++tallies[place->second].jobs;
  };
  for (std::size_t match = 0; match < inquiry.fates.started.size(); ++match) {
    const SubmitterId submitter = inquiry.decisions.matches[match].submitter;
    if (!is_wanted(submitter)) continue;
    for (const negotiation::StartedJob& job : inquiry.fates.started[match])
      count(submitter, {IdleCause::kMatched}, job);
  }
  std::vector<negotiation::IdleJobs> idle = inquiry.fates.idle;
  std::erase_if(idle, [&](const negotiation::IdleJobs& request) { return !is_wanted(request.submitter); });
  const std::vector<Diagnosis> diagnoses = diagnoses_of(inquiry, idle);
  for (auto diagnosis = diagnoses.begin(); const negotiation::IdleJobs& request : idle) {
    const std::uint32_t schedd = inquiry.inputs.demand.submitters[request.submitter].requests[request.request].schedd;
    for (const pool::QueuedJob& job : request.jobs) count(request.submitter, *diagnosis++, {job, schedd});
  }
  std::ranges::stable_sort(tallies, std::greater(), &Tally::jobs);
  return tallies;
}

}  // namespace updraft::explain
