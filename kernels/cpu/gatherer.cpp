#include "kernels/cpu/gatherer.hpp"

#include <utility>

namespace updraft::kernels::cpu {

TileSolver& Gatherer::solver_for(std::size_t rows, const SlotSet& offered, std::optional<std::uint32_t> first_key) {
  constexpr std::size_t kLeastZones = 4;
  if (rows == 1) return whole_;  // Finding the offers among a part's slots would cost what the part spares.
  if (whole_.tiles() < kLeastZones) first_key.reset();
  if (repays_gathering(rows, offered, first_key.has_value())) {
    auto part = std::make_unique<Part>(problem_, std::exchange(lately_, {}).offered, first_key);
    forget();  // So that two parts never take memory at once.
    part_ = std::make_unique<TileSolver>(problem_, workers_, orders_, std::move(part));
  }
  return covering(offered);
}

bool Gatherer::repays_gathering(std::size_t rows, const SlotSet& offered, bool in_zones) {
  constexpr std::size_t kRowsPerColumn = 24;  // What gathering a column costs, with its index.
  constexpr std::size_t kRowsForZones = 256;
  const std::size_t cost =
      problem_.shared_tests.size() + kRowsPerColumn * problem_.column_count() + (in_zones ? kRowsForZones : 0);
  if (lately_.rows == 0 || lately_.rows > 8 * cost) lately_ = {offered};
  const TileSolver& present = covering(offered);
  const bool lacks_zones = in_zones && &present == &whole_;  // They would spare about half of the work.
  lately_.offered |= offered;
  lately_.rows += rows;
  lately_.tiles += rows * present.tiles() * (lacks_zones ? 2 : 1);
  const std::size_t needed = padded(lately_.offered.size()) / kTileSlots;
  const bool is_small_enough = in_zones || needed * 4 <= whole_.tiles() * 3;  // Spreading its bits has a price too.
  return needed > 0 && is_small_enough && lately_.tiles > (lately_.rows + cost) * needed;
}

}  // namespace updraft::kernels::cpu
