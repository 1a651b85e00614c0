#pragma once

#include "host/plan/engine/shortlists.hpp"

namespace updraft::plan {

/// Finds a job's best slots without keeping a matrix of ranks.
///
/// An order that many jobs share is sorted once. For the others, the kernels give short lists.
class Ranking {
 public:
  /// Some slots in their order.
  struct Slots {
    std::shared_ptr<const std::vector<std::uint32_t>> owner;
    std::span<const std::uint32_t> all = owner ? std::span(*owner) : std::span<const std::uint32_t>();
  };

  explicit Ranking(Matrix& matrix);
  Ranking(const Ranking&) = delete;
  Ranking& operator=(const Ranking&) = delete;

  /// A start of the job's order that has at least one of `candidates`, which must match, be open and not be empty. It
  /// may have other slots too. The jobs that follow are likely to choose within `likely`, which includes the
  /// candidates. `wanted` says how many slots the caller may need.
  [[nodiscard]] Slots best_first(std::uint32_t job, const kernels::SlotSet& candidates, const kernels::SlotSet& likely,
                                 std::size_t wanted);

  /// Whether short lists can tell all about a job's matches, so that it needs no bit row. Only such a job may be
  /// given to the functions below.
  [[nodiscard]] bool needs_no_row(std::uint32_t job) const;
  /// As `best_first`, but `among` are open slots that may or may not match. It is empty if none does.
  [[nodiscard]] Slots best_matching_first(std::uint32_t job, const kernels::SlotSet& among, std::size_t wanted);
  /// Whether that would give any.
  [[nodiscard]] bool has_best(std::uint32_t job, const kernels::SlotSet& among) {
    return !matrix_.is_known_to_match_nothing(job) && !lists_.find(job, among, Order::kBestFirst).empty();
  }
  /// The jobs that follow are likely to ask within `likely`, which includes `among` and must be open.
  [[nodiscard]] bool matches_any(std::uint32_t job, const kernels::SlotSet& among, const kernels::SlotSet& likely);

  [[nodiscard]] Matrix& matrix() const { return matrix_; }

 private:
  /// An order that is sorted once.
  struct Shared {
    Slots slots{};
    std::vector<std::uint32_t> places{};  ///< By slot.
    std::size_t closed = 0;               ///< So many at its start were closed when it was last used.
    std::size_t reopenings = 0;           ///< Of the matrix, at that time.
  };

  Slots shared_first(std::uint32_t job, const kernels::SlotSet& candidates);
  [[nodiscard]] bool is_shared(std::uint32_t job) const;
  [[nodiscard]] bool has_own_order_in_kernels(std::uint32_t job) const;
  [[nodiscard]] bool suits_a_batch(std::size_t wanted) const;
  Slots sorted(std::uint32_t job, const kernels::SlotSet& slots, std::size_t most = SIZE_MAX);
  Slots top_of_one(std::uint32_t job, const kernels::SlotSet& among, std::size_t wanted);

  Matrix& matrix_;
  std::vector<std::unique_ptr<Shared>> sorted_;  // By order.
  Shortlists lists_;
};

}  // namespace updraft::plan
