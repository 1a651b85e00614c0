#include "matchmaker/negotiation/allocator/slot_picker.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "matchmaker/pool/questions.hpp"

namespace updraft::negotiation {

using kernels::SlotSet;

/// After so many slots have failed, it is cheaper to test whole classes of them.
constexpr std::size_t kMostTriesForAWitness = 256;

Refusal SlotPicker::Kept::refusal() const {
  if (concurrency_limit) return {Cause::kConcurrencyLimit, *concurrency_limit};
  if (refused_by_policy) return {Cause::kPreemptionRequirements};
  if (limited) return {Cause::kSubmitterLimit};
  return {met_ceiling ? Cause::kCeiling : Cause::kNoMatch};
}

SlotPicker::SlotPicker(const Inputs& inputs, const Accounts& accounts, CycleAds& ads,
                       pool::ConcurrencyDemand& concurrency, const plan::Engine& engine)
    : inputs_(inputs),
      accounts_(accounts),
      ads_(ads),
      matrix_(ads.match_inputs(), pool::cycle_questions(inputs.pool, inputs.policy), engine,
              {[&ads](plan::Side side, std::uint32_t index, classad::AmendedAd& ad) { ads.amend(side, index, ad); },
               UsageFeed::numbers_in(ads.match_inputs())}),
      ranking_(matrix_),
      carver_(inputs, ads, matrix_.questions(), engine),
      concurrency_(inputs, ads, concurrency),
      weights_(inputs.pool.candidates),
      offered_(matrix_.all_slots()),
      no_slots_(SlotSet::none(inputs.pool.candidates.size())),
      held_(no_slots_),
      partitionable_(held_),
      held_by_(accounts.size()) {
  for (CandidateId candidate{}; candidate < inputs.pool.candidates.size(); ++candidate) {
    if (inputs.pool.candidates[candidate].is_partitionable) partitionable_.insert(candidate);
    if (accounts.holder_of(candidate) == kNobody || carver_.carvable().contains(candidate)) continue;
    held_.insert(candidate);
    held_by_[accounts.holder_of(candidate)].push_back(candidate);
    has_only_free_slots_ = false;
  }
}

void SlotPicker::start_turn(SubmitterId submitter, std::optional<policy::GroupId> group) {
  submitter_ = submitter;
  usage_.tell(matrix_);
  ads_.set_negotiating_group(group);
  kept_.reset();
  if (!has_only_free_slots_) out_of_reach_ = no_slots_;
}

SlotPicker::Prospects SlotPicker::prospects_of(SubmitterId submitter, AutoclusterId job) {
  start_turn(submitter, std::nullopt);
  if (std::optional<Refusal> limit = limit_reached(job)) return {no_slots_, false, std::move(limit)};
  SlotSet matching = matrix_.passing(plan::Matrix::kMatches, job, offered_ - carver_.carvable());
  if (has_carvable_) matching |= carver_.matching(job);
  return {matching - held_, matching.intersects(held_)};
}

std::vector<CandidateId> SlotPicker::usable_by(Watched watched, bool may_preempt_by_priority) {
  start_turn(watched.submitter, accounts_[watched.submitter].group);
  const MatchingSlots found = matching_slots(watched.ad, false);
  std::vector<CandidateId> candidates;
  SlotSet usable = found.free | found.by_rank | (may_preempt_by_priority ? found.by_priority : no_slots_);
  sift(watched.ad, usable, found.by_priority);
  if (has_carvable_) usable |= carver_.matching(watched.ad);
  usable.for_each<CandidateId>([&](CandidateId candidate) { candidates.push_back(candidate); });
  return candidates;
}

std::variant<Choice, Denial> SlotPicker::pick(AutoclusterId job, const Allowance& allowance) {
  most_ = allowance.most;
  usage_.tell(matrix_);
  if (std::optional<Refusal> refusal = limit_reached(job)) {
    if (kept_) weigh(*kept_);
    return Denial{*std::move(refusal), kept_ && kept_->limited_when_built};
  }
  if (!kept_ || kept_->job != job || kept_->rank_only != allowance.rank_only || !keeps_list(job)) {
    if (!has_carvable_ && !needs_no_row(job) && !matrix_.may_pass(plan::Matrix::kMatches, job)) {
      kept_.reset();
      return Denial{{Cause::kNoMatch}, false};
    }
    kept_ = build_list(job, allowance);
  }
  Kept& kept = *kept_;
  if (const std::optional<Choice> choice = take_from(kept, allowance)) return *choice;
  weigh(kept);
  kept.limited_when_built = kept.limited;
  Denial denial{kept.refusal(), kept.limited};
  if (denial.refusal.cause == Cause::kCeiling && most_ < accounts_[submitter_].below_ceiling())
    denial.refusal.cause = Cause::kSubmitterLimit;
  return denial;
}

std::optional<Refusal> SlotPicker::limit_reached(AutoclusterId job) {
  if (concurrency_.depends_on_slot(job)) return std::nullopt;
  std::optional<std::string> limit = concurrency_.exceeded_by({job, 0});
  return limit ? std::optional(Refusal{Cause::kConcurrencyLimit, *std::move(limit)}) : std::nullopt;
}

bool SlotPicker::keeps_list(AutoclusterId job) const {
  using namespace pool::attribute;
  const auto reads = [&](const classad::Name& name) { return matrix_.depends_on(job, name); };
  return inputs_.policy.keeps_match_lists &&
         std::ranges::none_of(std::array{kSubmitterUsage, kSubmitterGroupUsage, kRemoteUsage, kRemoteGroupUsage},
                              reads);
}

SlotPicker::MatchingSlots SlotPicker::matching_slots(AutoclusterId job, bool rank_only) {
  const SlotSet among =
      rank_only ? matrix_.passing(pool::kSlotPrefersJob, job, held_ & offered_) : offered_ - carver_.carvable();
  SlotSet matching = matrix_.likely_passing(plan::Matrix::kMatches, job, among);
  if (!matching.intersects(held_)) return {std::move(matching), no_slots_, no_slots_};
  MatchingSlots found{matching - held_, matrix_.passing(pool::kSlotPrefersJob, job, matching & held_), {}};
  SlotSet of_others = (matching & held_) - found.by_rank;
  if (!of_others.empty()) std::ranges::for_each(held_by_[submitter_], [&](std::uint32_t own) { of_others.erase(own); });
  const SlotSet allowed = matrix_.likely_passing(pool::kPolicyAllowsPreemption, job, of_others);
  const auto is_refused = [&](std::uint32_t slot) {
    return !(allowed.contains(slot) && matrix_.passes_dear_clauses(pool::kPolicyAllowsPreemption, {job, slot})) &&
           matrix_.passes_dear_clauses(plan::Matrix::kMatches, {job, slot});
  };
  found.any_refused_by_policy =
      (matrix_.has_dear_clauses(pool::kPolicyAllowsPreemption, job) ? of_others : of_others - allowed)
          .any_of(is_refused);
  found.by_priority = matrix_.passing(pool::kSlotLikesJobAsWell, job, allowed);
  out_of_reach_ |= (matching & held_) - found.by_rank - found.by_priority;
  return found;
}

bool SlotPicker::has_dear_clauses(AutoclusterId job) {
  return matrix_.has_dear_clauses(plan::Matrix::kMatches, job) ||
         (pool::kPolicyAllowsPreemption < matrix_.questions().conditions.size() &&
          matrix_.has_dear_clauses(pool::kPolicyAllowsPreemption, job));
}

bool SlotPicker::passes(plan::Pair pair, const SlotSet& by_priority) {
  if (carver_.carvable().contains(pair.slot)) return carver_.try_carving(pair).has_value();
  return (!by_priority.contains(pair.slot) || matrix_.passes_dear_clauses(pool::kPolicyAllowsPreemption, pair)) &&
         matrix_.passes_dear_clauses(plan::Matrix::kMatches, pair);
}

bool SlotPicker::any_passes(AutoclusterId job, const SlotSet& slots, const SlotSet& by_priority) {
  std::size_t tried = 0;
  bool is_found = false;
  const bool has_stopped = slots.any_of([&](std::uint32_t slot) {
    is_found = passes({job, slot}, by_priority);
    return is_found || (!has_carvable_ && ++tried == kMostTriesForAWitness);
  });
  if (is_found || !has_stopped) return is_found;
  SlotSet rest = slots;
  sift(job, rest, by_priority);
  return !rest.empty();
}

void SlotPicker::sift(AutoclusterId job, SlotSet& slots, const SlotSet& by_priority) {
  const SlotSet carvable = slots & carver_.carvable();
  slots = matrix_.passing_dear_clauses(plan::Matrix::kMatches, job, slots - carvable);
  if (slots.intersects(by_priority))
    slots =
        (slots - by_priority) | matrix_.passing_dear_clauses(pool::kPolicyAllowsPreemption, job, slots & by_priority);
  carvable.for_each([&](std::uint32_t slot) {
    if (carver_.try_carving({job, slot})) slots.insert(slot);
  });
}

void SlotPicker::sift(Kept& kept) {
  if (!std::exchange(kept.is_unsifted, false)) return;
  SlotSet slots = kept.list.slots();
  sift(kept.job, slots, kept.by_priority);
  kept.list.keep_only(slots);
}

bool SlotPicker::needs_no_row(AutoclusterId job) const {
  return has_only_free_slots_ && ranking_.needs_no_row(job) && !concurrency_.depends_on_slot(job);
}

/// Finds out whether the list has left out a matching slot for its weight. That costs a search and matters only to a
/// denial, so it is put off until then. The answer is the same, since meanwhile only slots of the list are taken.
void SlotPicker::weigh(Kept& kept) {
  const std::optional<Allowance> allowance = std::exchange(kept.unweighed, std::nullopt);
  if (!allowance) return;
  const SlotSet& too_heavy = weights_.divided(offered_, allowance->used.free, allowance->limits.free).too_heavy;
  if (!too_heavy.empty() && ranking_.matches_any(kept.job, too_heavy, offered_))
    kept.limited = kept.limited_when_built = true;
}

/// What `build_list` comes to where no candidate is held or carved, with few passes over the slots.
SlotPicker::Kept SlotPicker::list_of_free_slots(AutoclusterId job, const Allowance& allowance) {
  const SlotSet& fitting = weights_.divided(offered_, allowance.used.free, allowance.limits.free).fitting;
  if (needs_no_row(job)) {
    const bool has_any = ranking_.has_best(job, fitting);
    return {.job = job, .list = has_any ? MatchList(ranking_, job, fitting) : MatchList(), .unweighed = allowance};
  }
  SlotSet slots = matrix_.likely_passing(plan::Matrix::kMatches, job, offered_);
  const bool limited = !slots.is_within(fitting) && any_passes(job, slots - fitting, no_slots_);
  slots &= fitting;
  if (concurrency_.depends_on_slot(job)) sift(job, slots, no_slots_);
  std::optional<std::string> limit = concurrency_.drop_exceeding(job, slots);
  const bool is_unsifted = has_dear_clauses(job);
  return {.job = job,
          .list = MatchList(ranking_, job, std::move(slots), fitting),
          .limited_when_built = limited,
          .limited = limited,
          .concurrency_limit = std::move(limit),
          .is_unsifted = is_unsifted,
          .by_priority = is_unsifted ? no_slots_ : SlotSet()};
}

SlotPicker::Kept SlotPicker::build_list(AutoclusterId job, const Allowance& allowance) {
  if (has_only_free_slots_ && !allowance.rank_only) return list_of_free_slots(job, allowance);
  MatchingSlots found = matching_slots(job, allowance.rank_only);
  SlotSet likely = offered_ & weights_.fitting(allowance.used.free, allowance.limits.free);
  const SlotSet within_limits =
      (found.free & likely) | (found.by_priority & weights_.fitting(allowance.used.all, allowance.limits.all));
  bool limited = any_passes(job, (found.free | found.by_priority) - within_limits, found.by_priority);
  SlotSet slots = within_limits | found.by_rank;
  const bool any_carvable = has_carvable_ && !allowance.rank_only && add_carvable(job, allowance, slots, limited);
  if (concurrency_.depends_on_slot(job) || (any_carvable && !carver_.can_put_off_tests()))
    sift(job, slots, found.by_priority);
  std::optional<std::string> limit = concurrency_.drop_exceeding(job, slots);
  if (slots.intersects(held_)) likely |= held_ & offered_;
  likely = (std::move(likely) - out_of_reach_) | slots;
  MatchList list = any_carvable ? MatchList(std::move(slots), std::bind_front(&SlotPicker::best_of, this, job))
                                : MatchList(ranking_, job, std::move(slots), std::move(likely));
  return {.job = job,
          .rank_only = allowance.rank_only,
          .list = std::move(list),
          .limited_when_built = limited,
          .limited = limited,
          .refused_by_policy = found.any_refused_by_policy,
          .concurrency_limit = std::move(limit),
          .is_unsifted = has_dear_clauses(job) || (any_carvable && carver_.can_put_off_tests()),
          .by_priority = std::move(found.by_priority)};
}

bool SlotPicker::add_carvable(AutoclusterId job, const Allowance& allowance, SlotSet& slots, bool& limited) {
  const auto is_within_limits = [&](double weight) { return fits(weight, allowance.used.free, allowance.limits.free); };
  SlotSet prospects = carver_.prospects(job);
  if (!is_within_limits(carver_.heaviest())) {
    prospects.for_each([&](std::uint32_t slot) {
      const std::optional<double> weight = carver_.weight_of({job, slot});
      if (weight && is_within_limits(*weight)) return;
      prospects.erase(slot);
      limited = limited || (weight && carver_.try_carving({job, slot}));
    });
  }
  slots |= prospects;
  return !prospects.empty();
}

/// As `MatchList::Best`. The cycle's own matrix knows each slot only as it was at first.
std::vector<kernels::Ranked> SlotPicker::best_of(AutoclusterId job, const SlotSet& slots, std::size_t most) {
  std::optional<std::vector<kernels::Ranked>> best = carver_.best(job, slots & carver_.carvable(), most);
  if (!best) {
    std::vector<kernels::Ranked> all = matrix_.keyed(job, slots - carver_.carved());
    (slots & carver_.carved()).for_each([&](std::uint32_t slot) { all.push_back(carver_.ranked({job, slot})); });
    return all;
  }
  if (slots.is_within(carver_.carvable())) return *std::move(best);
  std::ranges::copy(matrix_.ranked(job, slots - carver_.carvable(), most), std::back_inserter(*best));
  std::ranges::sort(*best, kernels::Precedes());
  best->resize(std::min(best->size(), most));
  return *std::move(best);
}

std::optional<Choice> SlotPicker::take_from(Kept& kept, const Allowance& allowance) {
  constexpr std::size_t kMostMisses = 4;  // From then on, ranking slots that fail costs more than testing them all.
  std::optional<Choice> choice;
  for (bool is_cut = false; !choice;) {
    const std::optional<std::uint32_t> candidate = kept.list.pop();
    if (!candidate) break;
    // A carvable slot is tested as it is carved.
    if (kept.is_unsifted && !carver_.carvable().contains(*candidate) &&
        !passes({kept.job, *candidate}, kept.by_priority)) {
      if (++kept.misses == kMostMisses) sift(kept);
      continue;
    }
    choice = try_slot(kept, CandidateId(*candidate), allowance);
    if (!choice && !std::exchange(is_cut, true)) cut_short(kept, allowance);
  }
  kept.is_new = false;
  return choice;
}

/// Spares a walk through slots that will all be turned down, where that leaves the outcome as it is.
void SlotPicker::cut_short(Kept& kept, const Allowance& allowance) {
  if (concurrency_.depends_on_slot(kept.job)) return;
  if (kept.list.slots().intersects(carver_.carvable())) {
    cut_short_carvable(kept, allowance);
    return;
  }
  sift(kept);
  SlotSet usable = kept.list.slots();
  if (!kept.is_new) {
    const SlotSet held_and_fitting = held_ & weights_.fitting(allowance.used.all, allowance.limits.all);
    usable &= held_and_fitting | weights_.fitting(allowance.used.free, allowance.limits.free);
  }
  const bool any_past_limits = usable != kept.list.slots();
  if (std::isfinite(below_ceiling())) {
    bool any_within = false;
    usable.for_each<CandidateId>([&](CandidateId candidate) {
      any_within = any_within || within_ceiling({kept.job, candidate}, inputs_.pool.candidates[candidate].weight);
    });
    if (any_within) return;  // Which rule drops a slot then depends on when it comes up.
    kept.met_ceiling = kept.met_ceiling || !usable.empty();
    usable = SlotSet::none(inputs_.pool.candidates.size());
  }
  kept.limited = kept.limited || any_past_limits;
  kept.list.keep_only(usable);
}

bool SlotPicker::is_past_limits(CandidateId candidate, double weight, const Allowance& allowance) const {
  return !fits(weight, allowance.used.free, allowance.limits.free) &&
         !(held_.contains(candidate) && fits(weight, allowance.used.all, allowance.limits.all));
}

/// Slots that will be turned down still say where a carved one is put back, so they go only if none is left.
void SlotPicker::cut_short_carvable(Kept& kept, const Allowance& allowance) {
  const SlotSet& slots = kept.list.slots();
  if (!slots.is_within(carver_.carvable())) return;
  SlotSet too_heavy = no_slots_;
  SlotSet past_ceiling = no_slots_;
  const bool any_usable = slots.any_of<CandidateId>([&](CandidateId candidate) {
    const std::optional<double> weight = carver_.weight_of({kept.job, candidate});
    if (!weight) return false;
    const bool is_too_heavy = !kept.is_new && is_past_limits(candidate, *weight, allowance);
    if (!is_too_heavy && within_ceiling({kept.job, candidate}, *weight)) return true;
    (is_too_heavy ? too_heavy : past_ceiling).insert(candidate);
    return false;
  });
  if (any_usable) return;
  kept.limited = kept.limited || any_passes(kept.job, too_heavy, no_slots_);
  kept.met_ceiling = kept.met_ceiling || any_passes(kept.job, past_ceiling, no_slots_);
  kept.list.keep_only(no_slots_);
}

std::optional<Choice> SlotPicker::try_slot(Kept& kept, CandidateId candidate, const Allowance& allowance) {
  const plan::Pair pair{kept.job, candidate};
  const pool::CandidateSlot& slot = inputs_.pool.candidates[candidate];
  if (concurrency_.depends_on_slot(kept.job)) {
    if (std::optional<std::string> limit = concurrency_.exceeded_by(pair)) {
      kept.concurrency_limit = std::move(limit);
      return std::nullopt;
    }
  }
  const bool carvable = carver_.carvable().contains(candidate);
  const std::optional<Carving> carving = carvable ? carver_.try_carving(pair) : std::nullopt;
  if (carvable && !carving) return std::nullopt;
  const double weight = carving ? carving->weight : slot.weight;
  // A new list has had its limits tested, and those do not bind a slot that prefers the job.
  if (!kept.is_new && is_past_limits(candidate, weight, allowance)) {
    kept.limited = true;
    return std::nullopt;
  }
  if (!within_ceiling(pair, weight)) {
    kept.met_ceiling = true;
    return std::nullopt;
  }
  Choice choice{candidate, weight, carving ? std::optional(carving->cores) : std::nullopt};
  if (slot.is_partitionable && !carving) {
    if (accounts_.holder_of(candidate) != submitter_) choice.weight = std::min(weight, below_ceiling());
    choice.cores = slot.cores;
  }
  concurrency_.count(pair);
  remove(kept, candidate, carving);
  return choice;
}

void SlotPicker::remove(Kept& kept, CandidateId candidate, const std::optional<Carving>& carving) {
  if (!carving) {
    offered_.erase(candidate);
    matrix_.close(candidate);
    return;
  }
  carver_.carve(candidate, *carving);
  const plan::Pair pair{kept.job, candidate};
  if (carver_.can_put_off_tests() ? !carver_.weight_of(pair) : !carver_.try_carving(pair)) return;
  kept.is_unsifted = kept.is_unsifted || carver_.can_put_off_tests();
  kept.list.put_back(carver_.ranked(pair), [&](std::uint32_t other) {
    const bool is_sure = carver_.carvable().contains(other) ? !carver_.can_put_off_tests() : !kept.is_unsifted;
    return is_sure || passes({kept.job, other}, kept.by_priority);
  });
}

template <class Settles>
void SlotPicker::review(std::span<Unserved> by_submitter, const SlotSet& open, Rows rows, const Settles& settles) {
  matrix_.open_only(open);
  std::vector<std::uint32_t> in_turn;  // The jobs whose rows are computed ahead, across submitters.
  if (rows == Rows::kAsked) {
    for (const Unserved& unserved : by_submitter) std::ranges::copy(unserved.jobs, std::back_inserter(in_turn));
  }
  const std::size_t batch = matrix_.most_rows();
  std::size_t seen = 0;
  for (SubmitterId submitter{}; submitter < by_submitter.size(); ++submitter) {
    const std::vector<AutoclusterId> jobs = std::exchange(by_submitter[submitter].jobs, {});
    if (jobs.empty()) continue;
    start_turn(submitter, accounts_[submitter].group);
    offered_ = open;
    for (const CandidateId candidate : by_submitter[submitter].taken) offered_.erase(candidate);
    for (const AutoclusterId job : jobs) {
      if (seen % batch == 0 && seen < in_turn.size()) {
        matrix_.prepare(plan::Matrix::kMatches,
                        std::span(in_turn).subspan(seen, std::min(batch, in_turn.size() - seen)));
      }
      ++seen;
      if (!settles(job)) by_submitter[submitter].jobs.push_back(job);
    }
  }
}

std::vector<std::optional<Refusal>> SlotPicker::obstacles(std::vector<Unserved> by_submitter) {
  std::vector<std::optional<Refusal>> found(inputs_.demand.ads.size());
  review(by_submitter, matrix_.all_slots(), Rows::kUnasked, [&](AutoclusterId job) {
    found[job] = limit_reached(job);
    if (found[job] || !needs_no_row(job)) return found[job].has_value();
    if (!ranking_.matches_any(job, offered_, matrix_.all_slots())) found[job] = Refusal{Cause::kNoMatch};
    return true;
  });
  // One free slot that matches is enough, and most jobs have one in a sample.
  const std::size_t step = inputs_.pool.candidates.size() / kernels::kTileSlots + 1;
  const SlotSet sample =
      SlotSet::where(inputs_.pool.candidates.size(), [&](std::size_t candidate) { return candidate % step == 0; });
  review(by_submitter, sample - held_ - carver_.carvable(), Rows::kAsked, [&](AutoclusterId job) {
    return !concurrency_.depends_on_slot(job) && matrix_.any_passing(plan::Matrix::kMatches, job, offered_);
  });
  review(by_submitter, matrix_.all_slots(), Rows::kAsked, [&](AutoclusterId job) {
    Kept unlimited = build_list(job, {.limits = {HUGE_VAL, HUGE_VAL}});
    const SlotSet& slots = unlimited.list.slots();
    if (unlimited.is_unsifted ? !any_passes(job, slots, unlimited.by_priority) : slots.empty())
      found[job] = unlimited.refusal();
    return true;
  });
  return found;
}

}  // namespace updraft::negotiation
