#include "kernels/cpu/tile_solver.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/leap.hpp"

namespace updraft::kernels::cpu {
namespace {

bool any(const TileBits& bits) { return std::reduce(bits.begin(), bits.end(), Word{0}, std::bit_or()) != 0; }

/// One thread's view of the problem, a tile at a time.
class TileRunner {
 public:
  explicit TileRunner(const ProblemView& problem) : problem_(problem) {}

  const double* run(Call call, std::size_t tile, std::size_t result = 0) {
    return run_tile(problem_, call, tile * kTileSlots, scratch_.subspan(kResults), scratch_[result]);
  }

  TileBits passing_shared(const Filter& filter, const SlotSet& offered, std::size_t tile) {
    TileBits bits;
    std::copy_n(&offered.words()[tile * kTileWords], kTileWords, bits.begin());
    for (std::uint32_t i = 0; i < filter.shared.count; ++i) {
      const Word* row = problem_.shared_row(filter.shared.first + i) + tile * kTileWords;
      for (std::size_t word = 0; word < kTileWords; ++word) bits[word] &= row[word];
    }
    return bits;
  }

  /// A test that leaves nothing of one tile is likely to do so again, so it becomes the `first_test` for the next.
  TileBits passing_own(const Filter& filter, TileBits bits, std::size_t tile, std::uint32_t& first_test) {
    if (!any(bits)) return bits;
    for (std::uint32_t done = 0, next = first_test; done < filter.own.count; ++done) {
      test(problem_.calls[filter.own.first + next], tile, bits);
      if (!any(bits)) {
        first_test = next;
        break;
      }
      if (++next == filter.own.count) next = 0;
    }
    return bits;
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

/// Sets in a row of all slots the bits of a tile of gathered ones.
void scatter(const TileBits& bits, const std::uint32_t* slot_of_lane, Word* row) {
  // Slots rise with lanes, so a word of the row is built up in a register and never waits for its own store.
  std::size_t index = slot_of_lane[0] / kWordBits;
  Word built = row[index];
  for (std::size_t word = 0; word < kTileWords; ++word) {
    for (Word rest = bits[word]; rest != 0; rest &= rest - 1) {
      const std::uint32_t slot = slot_of_lane[word * kWordBits + static_cast<std::size_t>(std::countr_zero(rest))];
      built = (built & -static_cast<Word>(slot / kWordBits == index)) | Word{1} << (slot % kWordBits);
      index = slot / kWordBits;
      row[index] = built;
    }
  }
}

/// The best `k` slots seen so far, as a heap with the worst of them on top.
class Leaders {
 public:
  Leaders(const ProblemView& problem, const Query& query, std::size_t k)
      : filter_(problem.filter(query.filter)), keys_(problem.calls + query.keys.first, query.keys.count), k_(k) {
    heap_.reserve(k);
  }

  void consider(TileRunner& runner, const SlotSet& offered, std::size_t tile) {
    if (keys_.empty() && is_full()) return;
    TileBits bits = runner.passing_shared(filter_, offered, tile);
    std::array<const double*, kMaxKeys> values{};
    // Once the leaders are full, few tiles have a slot that could join them. Then the first key goes before the tests.
    if (is_full() && any(bits)) {
      values[0] = runner.run(keys_[0], tile);
      keep_at_least(values[0], heap_.front().keys[0], bits);
    }
    bits = runner.passing_own(filter_, bits, tile, first_test_);
    for (std::size_t key = is_full() ? 1 : 0; key < keys_.size() && any(bits); ++key) {
      values[key] = runner.run(keys_[key], tile, key);
    }
    for (std::size_t word = 0; word < kTileWords; ++word) {
      for (Word rest = bits[word]; rest != 0; rest &= rest - 1) {
        const std::size_t lane = word * kWordBits + static_cast<std::size_t>(std::countr_zero(rest));
        Ranked ranked{.slot = static_cast<std::uint32_t>(tile * kTileSlots + lane)};
        for (std::size_t key = 0; key < keys_.size(); ++key) ranked.keys[key] = values[key][lane];
        add(ranked);
        if (keys_.empty() && is_full()) return;
      }
    }
  }

  [[nodiscard]] bool has_keys() const { return !keys_.empty(); }
  [[nodiscard]] bool is_full() const { return heap_.size() == k_; }

  void write(const Lists& list) {
    std::ranges::sort_heap(heap_, Precedes());
    heap_.resize(k_);
    std::ranges::transform(heap_, list.slots.begin(), &Ranked::slot);
    if (!list.keys.empty()) std::ranges::transform(heap_, list.keys.begin(), [](const Ranked& r) { return r.keys[0]; });
  }

 private:
  void add(const Ranked& ranked) {
    if (is_full()) {
      if (!Precedes()(ranked, heap_.front())) return;
      std::ranges::pop_heap(heap_, Precedes());
      heap_.pop_back();
    }
    heap_.push_back(ranked);
    std::ranges::push_heap(heap_, Precedes());
  }

  Filter filter_;
  std::span<const Call> keys_;
  std::size_t k_;
  std::uint32_t first_test_ = 0;
  std::vector<Ranked> heap_;
};

}  // namespace

TileSolver::TileSolver(const Problem& problem, Workers& workers, std::optional<SlotSet> part)
    : view_(view_of(problem)), workers_(workers), words_of_all_(problem.words()), part_(std::move(part)) {
  if (part_) {
    gather_columns(problem, *part_);
  } else {
    columns_.assign(problem.columns.begin(), problem.columns.end());
  }
  view_.columns = columns_.data();
  run_shared_tests(problem.shared_tests.size());
}

void TileSolver::run_shared_tests(std::size_t count) {
  shared_rows_.resize(count * view_.words());
  view_.shared_rows = shared_rows_.data();
  workers_.for_ranges(count, grain(count), [&](std::size_t first, std::size_t end) {
    TileRunner runner(view_);
    for (std::size_t tile = 0; tile < tiles(); ++tile) {
      for (std::size_t test = first; test < end; ++test) {
        TileBits bits;
        bits.fill(~Word{0});
        runner.test(view_.shared_tests[test], tile, bits);
        std::ranges::copy(bits, &shared_rows_[test * view_.words() + tile * kTileWords]);
      }
    }
  });
}

void TileSolver::gather_columns(const Problem& problem, const SlotSet& part) {
  lane_of_slot_.resize(problem.slots);
  part.for_each([&](std::uint32_t slot) {
    lane_of_slot_[slot] = static_cast<std::uint32_t>(slot_of_lane_.size());
    slot_of_lane_.push_back(slot);
  });
  const std::size_t stride = padded(slot_of_lane_.size());
  const std::size_t count = problem.column_count();
  columns_.resize(count * stride);
  workers_.for_each(count, [&](std::size_t column) {
    const double* all = view_.columns + column * view_.stride;
    std::ranges::transform(slot_of_lane_, columns_.data() + column * stride,
                           [&](std::uint32_t slot) { return all[slot]; });
  });
  view_.slots = slot_of_lane_.size();
  view_.stride = stride;
}

/// From one call to the next only a few slots go, so only those are looked up.
const SlotSet& TileSolver::lanes_of(const SlotSet& slots, Lanes& last) const {
  if (last.slots.words().empty()) last = {SlotSet::none(lane_of_slot_.size()), SlotSet::none(view_.slots)};
  (slots - last.slots).for_each([&](std::uint32_t slot) { last.lanes.insert(lane_of_slot_[slot]); });
  (last.slots - slots).for_each([&](std::uint32_t slot) { last.lanes.erase(lane_of_slot_[slot]); });
  last.slots = slots;
  return last.lanes;
}

void TileSolver::match(std::span<const FilterId> filters, const SlotSet& offered, std::span<Word> rows) {
  const SlotSet& lanes = part_ ? lanes_of(offered, last_matched_) : offered;
  workers_.for_ranges(filters.size(), grain(filters.size()), [&](std::size_t first, std::size_t end) {
    TileRunner runner(view_);
    std::vector<std::uint32_t> first_tests(end - first);
    if (part_) std::ranges::fill(rows.subspan(first * words_of_all_, (end - first) * words_of_all_), 0);
    for (std::size_t tile = 0; tile < tiles(); ++tile) {
      for (std::size_t row = first; row < end; ++row) {
        const Filter& filter = view_.filter(filters[row]);
        const TileBits bits =
            runner.passing_own(filter, runner.passing_shared(filter, lanes, tile), tile, first_tests[row - first]);
        Word* out = &rows[row * words_of_all_];
        if (part_) {
          scatter(bits, &slot_of_lane_[tile * kTileSlots], out);
        } else {
          std::ranges::copy(bits, out + tile * kTileWords);
        }
      }
    }
  });
}

void TileSolver::ranks(std::uint32_t call, std::span<double> values) const {
  TileRunner runner(view_);
  for (std::size_t tile = 0; tile < tiles(); ++tile) {
    const std::size_t first = tile * kTileSlots;
    std::copy_n(runner.run(view_.calls[call], tile), std::min(kTileSlots, view_.slots - first), &values[first]);
  }
}

void TileSolver::top(std::span<const Query> queries, const SlotSet& offered, Lists lists) {
  const SlotSet& lanes = part_ ? lanes_of(offered, last_ranked_) : offered;
  const std::size_t leap = leap_for(static_cast<std::uint32_t>(tiles()));
  workers_.for_ranges(queries.size(), grain(queries.size()), [&](std::size_t first, std::size_t end) {
    TileRunner runner(view_);
    std::vector<Leaders> leaders;
    leaders.reserve(end - first);
    for (std::size_t row = first; row < end; ++row) leaders.emplace_back(view_, queries[row], lists.k);
    for (std::size_t step = 0; step < tiles(); ++step) {
      for (Leaders& of_row : leaders) of_row.consider(runner, lanes, of_row.has_keys() ? step * leap % tiles() : step);
    }
    for (std::size_t row = first; row < end; ++row) leaders[row - first].write(lists.of_rows(row, 1));
  });
  for (std::uint32_t& slot : lists.slots) {
    if (part_ && slot != kNoSlot) slot = slot_of_lane_[slot];
  }
}

std::size_t TileSolver::grain(std::size_t rows) const {
  constexpr std::size_t kLeastTiles = 64;
  constexpr std::size_t kMostRows = 32;
  const std::size_t fair_share = std::min(kMostRows, rows / (4 * workers_.size()));
  return std::max(fair_share, kLeastTiles / (tiles() + 1) + 1);
}

}  // namespace updraft::kernels::cpu
