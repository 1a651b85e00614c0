#include "matchmaker/negotiation/allocator/slot_picker.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "matchmaker/pool/questions.hpp"

namespace updraft::negotiation {

using kernels::SlotSet;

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
              [&ads](plan::Side side, std::uint32_t index, classad::AmendedAd& ad) { ads.amend(side, index, ad); }),
      ranking_(matrix_),
      carver_(inputs, ads, matrix_.questions()),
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
  ads_.set_negotiating_group(group);
  kept_.reset();
  if (!has_only_free_slots_) out_of_reach_ = no_slots_;
}

SlotPicker::Prospects SlotPicker::prospects_of(SubmitterId submitter, AutoclusterId job) {
  start_turn(submitter, std::nullopt);
  if (std::optional<Refusal> limit = limit_reached(job)) return {no_slots_, false, std::move(limit)};
  SlotSet matching = matrix_.passing(plan::Matrix::kMatches, job, offered_ - carver_.carvable());
  if (has_carvable_) carver_.for_each_match(job, [&](CandidateId candidate, double) { matching.insert(candidate); });
  return {matching - held_, matching.intersects(held_)};
}

std::vector<CandidateId> SlotPicker::usable_by(Watched watched, bool may_preempt_by_priority) {
  start_turn(watched.submitter, accounts_[watched.submitter].group);
  const MatchingSlots found = matching_slots(watched.ad, false);
  std::vector<CandidateId> candidates;
  (found.free | found.by_rank | (may_preempt_by_priority ? found.by_priority : no_slots_))
      .for_each<CandidateId>([&](CandidateId candidate) { candidates.push_back(candidate); });
  if (has_carvable_)
    carver_.for_each_match(watched.ad, [&](CandidateId candidate, double) { candidates.push_back(candidate); });
  return candidates;
}

std::variant<Choice, Denial> SlotPicker::pick(AutoclusterId job, const Allowance& allowance) {
  most_ = allowance.most;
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
  SlotSet matching = matrix_.passing(plan::Matrix::kMatches, job, among);
  if (!matching.intersects(held_)) return {std::move(matching), no_slots_, no_slots_};
  MatchingSlots found{matching - held_, matrix_.passing(pool::kSlotPrefersJob, job, matching & held_), {}};
  SlotSet of_others = (matching & held_) - found.by_rank;
  if (!of_others.empty()) std::ranges::for_each(held_by_[submitter_], [&](std::uint32_t own) { of_others.erase(own); });
  const SlotSet allowed = matrix_.passing(pool::kPolicyAllowsPreemption, job, of_others);
  found.any_refused_by_policy = allowed != of_others;
  found.by_priority = matrix_.passing(pool::kSlotLikesJobAsWell, job, allowed);
  out_of_reach_ |= (matching & held_) - found.by_rank - found.by_priority;
  return found;
}

bool SlotPicker::needs_no_row(AutoclusterId job) const {
  return has_only_free_slots_ && ranking_.needs_no_row(job) && !concurrency_.depends_on_slot(job);
}

/// Finds out whether the list has left out a matching slot for its weight. That costs a search and matters only to a
/// denial, so it is put off until then. The answer is the same, since meanwhile only slots of the list are taken.
void SlotPicker::weigh(Kept& kept) {
  const std::optional<Allowance> allowance = std::exchange(kept.unweighed, std::nullopt);
  if (!allowance) return;
  const SlotSet too_heavy = offered_ - weights_.fitting(allowance->used.free, allowance->limits.free);
  if (!too_heavy.empty() && ranking_.matches_any(kept.job, too_heavy, offered_))
    kept.limited = kept.limited_when_built = true;
}

/// What `build_list` comes to where no candidate is held or carved, with few passes over the slots.
SlotPicker::Kept SlotPicker::list_of_free_slots(AutoclusterId job, const Allowance& allowance) {
  const SlotSet& fitting = weights_.fitting(allowance.used.free, allowance.limits.free);
  if (needs_no_row(job)) {
    return {.job = job, .list = MatchList(ranking_, job, offered_ & fitting), .unweighed = allowance};
  }
  SlotSet slots = matrix_.passing(plan::Matrix::kMatches, job, offered_);
  const bool limited = !slots.is_within(fitting);
  if (limited) slots &= fitting;
  std::optional<std::string> limit = concurrency_.drop_exceeding(job, slots);
  return {.job = job,
          .list = MatchList(ranking_, job, std::move(slots), offered_ & fitting),
          .limited_when_built = limited,
          .limited = limited,
          .concurrency_limit = std::move(limit)};
}

SlotPicker::Kept SlotPicker::build_list(AutoclusterId job, const Allowance& allowance) {
  if (has_only_free_slots_ && !allowance.rank_only) return list_of_free_slots(job, allowance);
  const MatchingSlots found = matching_slots(job, allowance.rank_only);
  SlotSet likely = offered_ & weights_.fitting(allowance.used.free, allowance.limits.free);
  const SlotSet within_limits =
      (found.free & likely) | (found.by_priority & weights_.fitting(allowance.used.all, allowance.limits.all));
  bool limited = within_limits != (found.free | found.by_priority);
  SlotSet slots = within_limits | found.by_rank;
  const bool any_carvable = has_carvable_ && !allowance.rank_only && add_carvable(job, allowance, slots, limited);
  std::optional<std::string> limit = concurrency_.drop_exceeding(job, slots);
  if (slots.intersects(held_)) likely |= held_ & offered_;
  likely = (std::move(likely) - out_of_reach_) | slots;
  MatchList list = any_carvable ? MatchList(all_ranked(job, slots), slots)
                                : MatchList(ranking_, job, std::move(slots), std::move(likely));
  return {.job = job,
          .rank_only = allowance.rank_only,
          .list = std::move(list),
          .limited_when_built = limited,
          .limited = limited,
          .refused_by_policy = found.any_refused_by_policy,
          .concurrency_limit = std::move(limit)};
}

bool SlotPicker::add_carvable(AutoclusterId job, const Allowance& allowance, SlotSet& slots, bool& limited) {
  bool any = false;
  carver_.for_each_match(job, [&](CandidateId candidate, double weight) {
    const bool within_limits = fits(weight, allowance.used.free, allowance.limits.free);
    if (within_limits) slots.insert(candidate);
    any = any || within_limits;
    limited = limited || !within_limits;
  });
  return any;
}

std::vector<kernels::Ranked> SlotPicker::all_ranked(AutoclusterId job, const SlotSet& slots) {
  std::vector<kernels::Ranked> entries = matrix_.ranked(job, slots - carver_.carved());
  const std::ptrdiff_t sorted = std::ssize(entries);
  (slots & carver_.carved()).for_each<CandidateId>([&](CandidateId candidate) {
    entries.push_back(carver_.ranked({job, candidate}));
  });
  std::sort(entries.begin() + sorted, entries.end(), kernels::Precedes());
  std::ranges::inplace_merge(entries, entries.begin() + sorted, kernels::Precedes());
  return entries;
}

std::optional<Choice> SlotPicker::take_from(Kept& kept, const Allowance& allowance) {
  std::optional<Choice> choice;
  for (bool first = true; !choice; first = false) {
    const std::optional<std::uint32_t> candidate = kept.list.pop();
    if (!candidate) break;
    choice = try_slot(kept, CandidateId(*candidate), allowance);
    if (!choice && first) cut_short(kept, allowance);
  }
  kept.is_new = false;
  return choice;
}

/// Spares a walk through slots that will all be turned down, where that leaves the outcome as it is.
void SlotPicker::cut_short(Kept& kept, const Allowance& allowance) {
  if (concurrency_.depends_on_slot(kept.job) || kept.list.slots().intersects(carver_.carvable())) return;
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
  if (!kept.is_new && !fits(weight, allowance.used.free, allowance.limits.free) &&
      !(held_.contains(candidate) && fits(weight, allowance.used.all, allowance.limits.all))) {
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
  if (carver_.try_carving({kept.job, candidate})) kept.list.put_back(carver_.ranked({kept.job, candidate}));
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
    return !concurrency_.depends_on_slot(job) && !matrix_.passing(plan::Matrix::kMatches, job, offered_).empty();
  });
  review(by_submitter, matrix_.all_slots(), Rows::kAsked, [&](AutoclusterId job) {
    Kept unlimited = build_list(job, {.limits = {HUGE_VAL, HUGE_VAL}});
    if (unlimited.list.slots().empty()) found[job] = unlimited.refusal();
    return true;
  });
  return found;
}

}  // namespace updraft::negotiation
