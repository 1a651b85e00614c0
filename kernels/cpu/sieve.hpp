#pragma once

#include <boost/container/static_vector.hpp>
#include <numeric>

#include "kernels/cpu/threshold_indexes.hpp"
#include "kernels/cpu/tile.hpp"
#include "kernels/order.hpp"
#include "kernels/slot_set.hpp"

namespace updraft::kernels::cpu {

[[nodiscard]] inline bool any(const TileBits& bits) {
  return std::reduce(bits.begin(), bits.end(), Word{0}, std::bit_or()) != 0;
}

/// One thread's view of the problem, a tile at a time.
class TileRunner {
 public:
  explicit TileRunner(const ProblemView& problem) : problem_(problem) {}

  /// The values live until the next run with the same `result`, which is below `kMaxKeys`.
  const double* run(Call call, std::size_t tile, std::size_t result = 0) {
    return run_tile(problem_, call, tile * kTileSlots, scratch_.subspan(kResults), scratch_[result]);
  }

  void test(Call call, std::size_t tile, TileBits& bits) {
    keep_passing(problem_, call, tile * kTileSlots, scratch_.subspan(kResults), scratch_[kMaxKeys], bits);
  }

 private:
  static constexpr std::size_t kResults = kMaxKeys + 1;  // Those of the keys, and of a test.

  static std::span<Tile> scratch_of_thread() {
    thread_local std::vector<Tile> scratch(kResults + kMaxRegisters);
    return scratch;
  }

  const ProblemView& problem_;
  std::span<Tile> scratch_ = scratch_of_thread();
};

/// One filter at work. What bit rows and indexes can tell is settled at once, and the other tests run tile by tile.
class Sieve {
 public:
  Sieve(const ProblemView& problem, FilterId id, const ThresholdIndexes& indexes, const SlotSet& offered) {
    constexpr std::size_t kMostCuts = 16;
    const auto [shared, own] = problem.filter(id);
    boost::container::static_vector<ThresholdIndex::Cut, kMostCuts> cuts;
    for (const Call& call : std::span(problem.calls + own.first, own.count)) {
      const ThresholdIndex* index = cuts.size() < kMostCuts ? indexes.of(call) : nullptr;
      index != nullptr ? cuts.push_back({*index, call}) : tests_.push_back(call);
    }
    std::ranges::sort(cuts, {},
                      &ThresholdIndex::Cut::most);  // Most jobs that match nothing show it at the first or second.
    if (!cuts.empty() && cuts.front().most() == 0) return;
    likely_.assign(offered.words().begin(), offered.words().end());
    if (!std::ranges::all_of(cuts, [&](const ThresholdIndex::Cut& cut) { return cut.keep_likely(likely_); })) return;
    for (std::uint32_t use = shared.first; use < shared.first + shared.count; ++use) {
      if (!combine(Logic::kBoth, likely_, problem.shared_row(use))) return;
    }
    for (const ThresholdIndex::Cut& cut : cuts) cut.clear_rest(likely_);
    is_empty_ = false;
  }

  /// It may be empty even if this is false.
  [[nodiscard]] bool is_empty() const { return is_empty_; }

  /// The slots of a tile that only the other tests can still fail.
  [[nodiscard]] TileBits likely_in(std::size_t tile) const {
    TileBits bits{};
    if (!is_empty_) std::copy_n(&likely_[tile * kTileWords], kTileWords, bits.begin());
    return bits;
  }

  /// A test that leaves nothing of one tile is likely to do so again, so it goes first for the next.
  TileBits passing(TileRunner& runner, TileBits bits, std::size_t tile) {
    for (std::size_t next = 0; next < tests_.size() && any(bits); ++next) {
      runner.test(tests_[next], tile, bits);
      if (!any(bits)) std::swap(tests_[0], tests_[next]);
    }
    return bits;
  }

 private:
  std::vector<Word> likely_;
  std::vector<Call> tests_;
  bool is_empty_ = true;
};

}  // namespace updraft::kernels::cpu
