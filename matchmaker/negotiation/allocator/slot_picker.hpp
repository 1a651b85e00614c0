#pragma once

#include <variant>

#include "matchmaker/negotiation/allocator/carving/consumption_policies.hpp"
#include "matchmaker/negotiation/allocator/concurrency_limits.hpp"
#include "matchmaker/negotiation/allocator/match_list.hpp"
#include "matchmaker/negotiation/allocator/weight_classes.hpp"

namespace updraft::negotiation {

/// A submitter's limits as weights: on all slots that it takes, and on the free ones among them.
struct Limits {
  double all = 0;
  double free = 0;
};

/// Where a submitter stands in its turn.
struct Allowance {
  Limits limits;
  Limits used{};
  bool rank_only = false;  ///< It may take only slots that prefer its job to their present one.
  double most = HUGE_VAL;  ///< For the next match. It binds as a ceiling does, and must not rise within a turn.
};

struct Choice {
  CandidateId candidate;
  double weight;
  std::optional<double> cores;
};

struct Denial {
  Refusal refusal;
  bool limited;  ///< A slot was passed over for the submitter's limits, so a later spin may help.
};

/// The jobs that a submitter's turns never reached, and the candidates that it took.
struct Unserved {
  std::vector<AutoclusterId> jobs;
  std::vector<CandidateId> taken;
};

/// Picks the slot for one job at a time, from the candidates that are left.
class SlotPicker {
 public:
  /// There must be candidates and requests.
  SlotPicker(const Inputs& inputs, const Accounts& accounts, CycleAds& ads, pool::ConcurrencyDemand& concurrency,
             const plan::Engine& engine);

  void start_turn(SubmitterId submitter, std::optional<policy::GroupId> group);

  /// The slot stops being a candidate, or is carved. Charging its weight is the caller's work.
  [[nodiscard]] std::variant<Choice, Denial> pick(AutoclusterId job, const Allowance& allowance);

  /// What a job could have, whatever its submitter's limits.
  struct Prospects {
    kernels::SlotSet free;
    bool has_held = false;
    std::optional<Refusal> limit{};  ///< Of concurrency, so that it can have nothing.
  };

  [[nodiscard]] Prospects prospects_of(SubmitterId submitter, AutoclusterId job);

  /// After `prospects_of`: whether its submitter's ceiling admits the job to any of these candidates.
  [[nodiscard]] bool any_within_ceiling(AutoclusterId job, const kernels::SlotSet& candidates);

  /// The candidates that those jobs match and could take, whatever their submitter's limits.
  [[nodiscard]] std::vector<CandidateId> usable_by(Watched watched, bool may_preempt_by_priority);

  /// For turns that preempt nobody.
  void withhold_held_candidates() { offered_ -= held_; }
  void restore_held_candidates() { offered_ |= held_; }

  /// What a job requests of a plain partitionable slot.
  [[nodiscard]] DynamicSlotSize dynamic_size(plan::Pair pair) { return carver_.dynamic_size(pair); }
  /// How many jobs like this one the cores and memory of a candidate would hold.
  [[nodiscard]] std::int64_t jobs_in_slot(plan::Pair pair) { return carver_.jobs_in_slot(pair); }

  /// By ad, what would keep these jobs from every slot even if their submitters had no limits. Slots that others have
  /// taken count as free for this, so no job can be matched after this call.
  [[nodiscard]] std::vector<std::optional<Refusal>> obstacles(std::vector<Unserved> by_submitter);

  [[nodiscard]] bool any_candidate() const { return !offered_.empty(); }
  [[nodiscard]] bool any_held_candidate() const { return held_.intersects(offered_); }
  [[nodiscard]] bool any_partitionable_candidate() const { return partitionable_.intersects(offered_); }
  [[nodiscard]] std::size_t reference_pairs() const {
    return matrix_.reference_pairs() + carver_.reference_pairs() + concurrency_.reference_pairs();
  }

 private:
  /// The candidates that may match by kind, before limits. Their dear clauses have not been tested.
  struct MatchingSlots {
    kernels::SlotSet free;
    kernels::SlotSet by_rank;
    kernels::SlotSet by_priority;
    bool any_refused_by_policy = false;
  };

  /// The list built last in this turn, and what it has left out.
  struct Kept {
    AutoclusterId job;
    bool rank_only = false;
    MatchList list;
    bool limited_when_built = false;
    bool limited = false;
    bool refused_by_policy = false;
    std::optional<std::string> concurrency_limit{};
    bool met_ceiling = false;
    bool is_new = true;
    /// Its slots have passed all but the dear clauses, and each is tested on those when it comes up.
    bool is_unsifted = false;
    kernels::SlotSet by_priority{};  ///< Those for which the dear clauses of the preemption policy count too.
    std::size_t misses = 0;
    std::optional<Allowance> unweighed{};  ///< What it was built with, until `weigh` has set `limited`.

    [[nodiscard]] Refusal refusal() const;
  };

  enum class Rows : bool { kUnasked, kAsked };

  /// Goes through the jobs, each with the open slots that its submitter has not taken, and drops those that it settles.
  template <class Settles>
  void review(std::span<Unserved> by_submitter, const kernels::SlotSet& open, Rows rows, const Settles& settles);
  [[nodiscard]] std::optional<Refusal> limit_reached(AutoclusterId job);

  MatchingSlots matching_slots(AutoclusterId job, bool rank_only);
  [[nodiscard]] bool needs_no_row(AutoclusterId job) const;
  void weigh(Kept& kept);
  Kept list_of_free_slots(AutoclusterId job, const Allowance& allowance);
  Kept build_list(AutoclusterId job, const Allowance& allowance);
  /// True if it added any.
  bool add_carvable(AutoclusterId job, const Allowance& allowance, kernels::SlotSet& slots, bool& limited);
  [[nodiscard]] bool has_dear_clauses(AutoclusterId job);
  /// Whether a slot that has passed all but the dear clauses passes those. A carvable one is tested in full.
  [[nodiscard]] bool passes(plan::Pair pair, const kernels::SlotSet& by_priority);
  [[nodiscard]] bool any_passes(AutoclusterId job, const kernels::SlotSet& slots, const kernels::SlotSet& by_priority);
  void sift(AutoclusterId job, kernels::SlotSet& slots, const kernels::SlotSet& by_priority);
  void sift(Kept& kept);
  [[nodiscard]] bool is_past_limits(CandidateId candidate, double weight, const Allowance& allowance) const;
  void cut_short_carvable(Kept& kept, const Allowance& allowance);
  std::vector<kernels::Ranked> best_of(AutoclusterId job, const kernels::SlotSet& slots, std::size_t most);

  std::optional<Choice> take_from(Kept& kept, const Allowance& allowance);
  std::optional<Choice> try_slot(Kept& kept, CandidateId candidate, const Allowance& allowance);
  void cut_short(Kept& kept, const Allowance& allowance);
  void remove(Kept& kept, CandidateId candidate, const std::optional<Carving>& carving);
  [[nodiscard]] bool within_ceiling(plan::Pair pair, double weight);
  [[nodiscard]] double below_ceiling() const;
  [[nodiscard]] bool keeps_list(AutoclusterId job) const;

  const Inputs& inputs_;
  const Accounts& accounts_;
  CycleAds& ads_;
  plan::Matrix matrix_;
  UsageFeed usage_{ads_};
  plan::Ranking ranking_;
  Carver carver_;
  Concurrency concurrency_;
  WeightClasses weights_;
  kernels::SlotSet offered_;
  kernels::SlotSet no_slots_;
  kernels::SlotSet held_;  // When the cycle started.
  kernels::SlotSet partitionable_;
  kernels::SlotSet out_of_reach_ = no_slots_;  // What a job of this turn could not preempt. The next are unlikely to.
  std::vector<std::vector<std::uint32_t>> held_by_;  // By account.
  bool has_carvable_ = !carver_.carvable().empty();
  bool has_only_free_slots_ = !has_carvable_;
  SubmitterId submitter_ = kNobody;
  double most_ = HUGE_VAL;
  std::optional<Kept> kept_;
};

}  // namespace updraft::negotiation
