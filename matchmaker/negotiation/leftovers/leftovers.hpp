#pragma once

#include <mutex>

#include "matchmaker/negotiation/inputs.hpp"

namespace updraft::negotiation {

/// What a share allows a match. Unlike a ceiling, it goes by the jobs that the schedd will pick if nothing changes.
struct ShareBounds {
  double weight;
  /// Up to this weight, any job may start.
  double slack;
  /// Whether the jobs of one of the demand's ads count for the same share.
  std::function<bool(AutoclusterId)> includes;

  /// The weight to hold back from the submitter's later matches: this one's whole budget, unless the share cuts it.
  [[nodiscard]] double reserved_by(const Match& match) const {
    return match.budget <= weight ? match.budget.value_or(0) : 0;
  }
  /// Whether a job of that ad may bring the match to the weight `total`.
  [[nodiscard]] bool admits(AutoclusterId ad, double total) const {
    return total <= slack || (total <= weight && includes(ad));
  }
};

/// Predicts the jobs that schedds will start on the rest of each partitionable slot, after the cycle.
///
/// A startd hands what a claim leaves back to the schedd, which claims again for the same submitter: each time for
/// its first idle job that fits and has no concurrency limits. The match's budget bounds that.
class Leftovers {
 public:
  struct BoundTerms;

  class Filler;

  /// It takes the jobs that will start from `left`. It borrows what each submitter was matched in other partitions.
  Leftovers(const Inputs& inputs, JobsLeft& left, const std::map<std::string, double>& matched_before,
            const plan::Engine& engine);
  Leftovers(const Leftovers&) = delete;
  Leftovers& operator=(const Leftovers&) = delete;
  ~Leftovers();

  /// Sets a match's `also_starts` and `cores_to_go_on`, and cuts it to `share`. False if its slot has no leftovers.
  bool fill(Match& match, const ShareBounds* share = nullptr);
  /// The same for all the matches of a cycle.
  void fill(std::span<Match> matches);

 private:
  Filler& filler_of(SubmitterId submitter);
  /// Gives `take`, for each of these ads of the demand in turn, those of these candidates on which it may start,
  /// whatever is left of them. They are numbered by their places. Safe from several threads.
  void find_possible(std::span<const std::uint32_t> ads, std::span<const std::uint32_t> candidates,
                     const std::function<void(kernels::SlotSet)>& take);

  const Inputs& inputs_;
  JobsLeft& left_;
  const std::map<std::string, double>& matched_before_;
  const plan::Engine& engine_;
  std::mutex guards_backend_;
  std::unique_ptr<BoundTerms> terms_;             // Null if no slot can have leftovers.
  std::vector<std::unique_ptr<Filler>> fillers_;  // By submitter, once they are needed.
};

}  // namespace updraft::negotiation
