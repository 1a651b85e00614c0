#include "kernels/cpu/leaders.hpp"

#include <algorithm>

namespace updraft::kernels::cpu {

/// Once the leaders are full, few tiles have a slot that could join them. Then the keys go before the tests.
void Leaders::consider(TileRunner& runner, std::size_t tile) {
  if (is_done()) return;
  TileBits bits = sieve_.likely_in(tile);
  if (!any(bits)) return;
  Values values;
  if (is_full()) bits = contenders(runner, bits, tile, values);
  bits = sieve_.passing(runner, bits, tile);
  if (!any(bits)) return;
  while (values.size() < keys_.size()) values.push_back(runner.run(keys_[values.size()], tile, values.size()));
  add_all(runner, bits, tile, values);
}

/// Those of some slots that may beat the worst leader. A key is run only if some slot is tied on all before it.
TileBits Leaders::contenders(TileRunner& runner, TileBits tied, std::size_t tile, Values& values) const {
  TileBits better{};
  for (std::size_t key = 0; key < keys_.size(); ++key) {
    const double worst = sortable(leaders_.back().keys[key]);
    if (key == values.size()) values.push_back(runner.run(keys_[key], tile, key));
    keep_at_least(values[key], worst, tied);
    if (!any(tied)) return better;
    TileBits above = tied;
    keep_at_least(values[key], std::nextafter(worst, HUGE_VAL), above);
    std::ranges::transform(better, above, better.begin(), std::bit_or());
    std::ranges::transform(tied, above, tied.begin(), std::bit_xor());
    if (!any(tied)) return better;
  }
  if (!is_in_order() || slot_in(tile * kTileSlots) < leaders_.back().slot)
    std::ranges::transform(better, tied, better.begin(), std::bit_or());
  return better;
}

/// Where a tile has many, the first few raise the bar, and vectors then drop most of the others.
void Leaders::add_all(TileRunner& runner, TileBits bits, std::size_t tile, Values& values) {
  constexpr std::size_t kWorthASieve = 16;
  std::size_t added = 0;
  for (std::size_t word = 0; word < kTileWords; ++word) {
    if (added >= kWorthASieve && is_full() && !keys_.empty()) {
      bits = contenders(runner, bits, tile, values);
      added = 0;
    }
    for (; bits[word] != 0; bits[word] &= bits[word] - 1, ++added) {
      if (is_done()) return;
      add(values, tile * kTileSlots + word * kWordBits + static_cast<std::size_t>(std::countr_zero(bits[word])));
    }
  }
}

void Leaders::add(const Values& values, std::size_t lane) {
  if (!keys_.empty() && !may_take(values[0][lane % kTileSlots])) return;
  Ranked ranked{.slot = slot_in(lane)};
  for (std::size_t key = 0; key < keys_.size(); ++key) ranked.keys[key] = values[key][lane % kTileSlots];
  const auto beats = [&](const Ranked& other) {
    if (ranked.keys[0] > other.keys[0]) return true;  // Mostly the first key decides.
    return precedes({ranked.keys, 1, ranked.slot}, {other.keys, 1, other.slot},
                    static_cast<std::uint32_t>(keys_.size()));
  };
  if (is_full() && !beats(leaders_.back())) return;
  if (!is_full()) leaders_.emplace_back();
  auto place = leaders_.end() - 1;
  for (; place != leaders_.begin() && beats(place[-1]); --place) *place = place[-1];
  *place = ranked;
}

void Leaders::write(const Lists& list) const {
  std::ranges::transform(leaders_, list.slots.begin(), &Ranked::slot);
  if (!list.keys.empty())
    std::ranges::transform(leaders_, list.keys.begin(), [](const Ranked& r) { return r.keys[0]; });
}

}  // namespace updraft::kernels::cpu
