#pragma once

#include "matchmaker/negotiation/allocator/cycle_ads.hpp"
#include "matchmaker/pool/resources/slot_resources.hpp"

namespace updraft::negotiation {

/// The requirements and the ranks of the slots that have a consumption policy, as programs in which the slots'
/// resources move. Where no program can tell, a function gives nothing, and the reference evaluator must.
class CarvedPlan {
 public:
  /// What a consumption policy would take: of these resources of the pool, so much.
  struct Wanted {
    std::span<const std::uint32_t> resources;
    std::span<const double> amounts;
  };

  CarvedPlan(const Inputs& inputs, const CycleAds& ads, const kernels::SlotSet& carvable,
             const std::vector<plan::SortKey>& keys, const plan::Engine& engine);

  /// Whether a slot's ad had all its amounts as plain integers.
  [[nodiscard]] bool shows_integers(CandidateId candidate) const { return !odd_.contains(candidate); }
  void note_carving(CandidateId candidate, const pool::SlotResources& remainder);

  /// Those of some slots that pass the clauses which carving cannot change.
  [[nodiscard]] kernels::SlotSet passing_lasting_clauses(AutoclusterId job, kernels::SlotSet slots);
  /// Drops those that lack room for `wanted` or fail the other clauses. True if it could test all of that.
  bool keep_matching(AutoclusterId job, Wanted wanted, kernels::SlotSet& slots);
  /// For a slot that has room.
  [[nodiscard]] std::optional<bool> matches(plan::Pair pair, Wanted wanted);

  [[nodiscard]] std::optional<kernels::Ranked> keyed(plan::Pair pair);
  /// The best `most` of some slots, which may be at most `kernels::kMaxTop`.
  [[nodiscard]] std::optional<std::vector<std::uint32_t>> best(AutoclusterId job, const kernels::SlotSet& among,
                                                               std::size_t most);

 private:
  /// By slot: a resource's amount, or NaN where the ad has no integer for it. It makes the attribute a moving one.
  [[nodiscard]] std::vector<double> take_amounts(const pool::Resource& resource, const kernels::SlotSet& carvable);
  [[nodiscard]] plan::Condition with_room(plan::Condition condition) const;
  void move_amount(std::uint32_t resource, std::uint32_t slot, double amount);
  void request(Wanted wanted);

  const Inputs& inputs_;
  const CycleAds& ads_;
  ads::AdList jobs_;  // A match is tested as if the job had requested just what the policy takes.
  ads::AdList slots_;
  std::vector<std::uint32_t> common_resources_;  // That all these slots have.
  kernels::SlotSet odd_;
  std::size_t first_amount_ = 0;  // Among the moving numbers. The requests follow the amounts.
  std::unique_ptr<plan::Matrix> tests_;
  std::unique_ptr<plan::Matrix> ranks_;
  UsageFeed usage_for_tests_{ads_};
  UsageFeed usage_for_ranks_{ads_};
};

}  // namespace updraft::negotiation
