#include "kernels/cpu/tile_solver.hpp"

#include <algorithm>

#include "kernels/leap.hpp"

namespace updraft::kernels::cpu {
namespace {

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

}  // namespace

TileSolver::TileSolver(const Problem& problem, Workers& workers, ThresholdOrders& orders, std::unique_ptr<Part> part)
    : view_(view_of(problem)),
      workers_(workers),
      words_of_all_(problem.words()),
      part_(std::move(part)),
      indexes_(problem, view_, part_.get(), orders) {
  if (part_) gather_columns(problem);
  if (part_ && part_->is_zoned()) zones_ = std::make_unique<Zones>(view_, problem.column_count());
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

void TileSolver::gather_columns(const Problem& problem) {
  const std::span<const std::uint32_t> slots = part_->slot_of_lane();
  const std::size_t stride = padded(slots.size());
  const std::size_t count = problem.column_count();
  columns_.resize(count * stride);
  workers_.for_each(count, [&](std::size_t column) {
    const double* all = view_.columns + column * view_.stride;
    std::ranges::transform(slots, columns_.data() + column * stride, [&](std::uint32_t slot) { return all[slot]; });
  });
  view_.columns = columns_.data();
  view_.slots = slots.size();
  view_.stride = stride;
}

void TileSolver::match(std::span<const FilterId> filters, const SlotSet& offered, std::span<Word> rows) {
  const SlotSet& lanes = part_ ? part_->lanes_of(offered) : offered;
  for (const FilterId filter : filters) indexes_.note(filter);
  indexes_.build_those_that_pay(workers_);
  workers_.for_ranges(filters.size(), grain(filters.size()), [&](std::size_t first, std::size_t end) {
    TileRunner runner(view_);
    std::vector<Sieve> sieves;
    sieves.reserve(end - first);
    for (std::size_t row = first; row < end; ++row) sieves.emplace_back(view_, filters[row], indexes_, lanes);
    if (part_) std::ranges::fill(rows.subspan(first * words_of_all_, (end - first) * words_of_all_), 0);
    for (std::size_t tile = 0; tile < tiles(); ++tile) {
      for (std::size_t row = first; row < end; ++row) {
        Sieve& sieve = sieves[row - first];
        const TileBits bits = sieve.passing(runner, sieve.likely_in(tile), tile);
        Word* out = &rows[row * words_of_all_];
        if (part_) {
          scatter(bits, &part_->slot_of_lane()[tile * kTileSlots], out);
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
  const SlotSet& lanes = part_ ? part_->lanes_of(offered) : offered;
  std::ranges::fill(lists.slots, kNoSlot);
  std::ranges::fill(lists.keys, 0);
  for (const Query& query : queries) indexes_.note(query.filter);
  indexes_.build_those_that_pay(workers_);
  workers_.for_ranges(queries.size(), grain(queries.size()), [&](std::size_t first, std::size_t end) {
    std::vector<Leaders> leaders;
    std::vector<std::size_t> rows;
    leaders.reserve(end - first);
    for (std::size_t row = first; row < end; ++row) {
      Sieve sieve(view_, queries[row].filter, indexes_, lanes);
      if (sieve.is_empty()) continue;
      const Range keys = queries[row].keys;
      leaders.emplace_back(std::move(sieve), std::span(view_.calls + keys.first, keys.count), lists.k, part_.get());
      rows.push_back(row);
    }
    if (zones_ && zones_pay()) {
      search_zones(leaders);
    } else {
      search_all_tiles(leaders);
    }
    for (std::size_t index = 0; index < rows.size(); ++index) leaders[index].write(lists.of_rows(rows[index], 1));
  });
}

void TileSolver::search_all_tiles(std::span<Leaders> rows) const {
  TileRunner runner(view_);
  const std::size_t leap = leap_for(static_cast<std::uint32_t>(tiles()));
  for (std::size_t step = 0; step < tiles(); ++step) {
    const std::size_t leapt = step * leap % tiles();
    for (Leaders& row : rows) row.consider(runner, row.keys().empty() ? step : leapt);
  }
}

/// The tiles that promise most come first, until the rest cannot change the leaders.
void TileSolver::search_zones(std::span<Leaders> rows) {
  TileRunner runner(view_);
  std::vector<std::pair<double, std::size_t>> promises;
  std::size_t bounded = 0;
  std::size_t spared = 0;
  for (Leaders& row : rows) {
    promises.clear();
    const std::span<const Bounds> first_keys =
        row.keys().empty() ? std::span<Bounds>() : zones_->results(row.keys()[0]);
    for (std::size_t tile = 0; tile < tiles(); ++tile) {
      if (row.may_match_in(tile)) promises.emplace_back(first_keys.empty() ? 0 : first_keys[tile].most(), tile);
    }
    bounded += promises.size();
    for (std::ranges::make_heap(promises); !promises.empty() && row.may_take(promises.front().first);
         promises.pop_back()) {
      row.consider(runner, promises.front().second);
      std::ranges::pop_heap(promises);
    }
    spared += promises.size();
  }
  tiles_bounded_ += bounded;
  tiles_spared_ += spared;
}

bool TileSolver::zones_pay() const {
  constexpr std::size_t kRowsOfATrial = 256;
  return tiles_bounded_ < kRowsOfATrial * tiles() || 3 * tiles_spared_ > tiles_bounded_;
}

std::size_t TileSolver::grain(std::size_t rows) const {
  constexpr std::size_t kLeastTiles = 64;
  constexpr std::size_t kMostRows = 32;
  const std::size_t fair_share = std::min(kMostRows, rows / (4 * workers_.size()));
  return std::max(fair_share, kLeastTiles / (tiles() + 1) + 1);
}

}  // namespace updraft::kernels::cpu
