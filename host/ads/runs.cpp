#include "host/ads/runs.hpp"

#include <algorithm>
#include <utility>

namespace updraft::ads {

std::span<const Run> Runs::unpacked() {
  if (packed_.empty()) return runs_;
  const std::vector<Byte> packed = std::exchange(packed_, {});
  auto next = packed.begin();
  const auto unpack = [&] {
    std::uint32_t number = 0;
    for (std::uint32_t unit = 1;; unit *= kBase) {
      const auto byte = static_cast<std::uint32_t>(*next++);
      number += byte % kBase * unit;
      if (byte < kBase) return number;
    }
  };
  runs_.reserve(static_cast<std::size_t>(std::ranges::count_if(packed, [](Byte byte) { return byte < Byte{kBase}; })) /
                2);
  for (std::uint32_t row = 0; next != packed.end();) {
    row += unpack();
    if (!runs_.empty() && runs_.back().first_row == row) runs_.pop_back();
    runs_.push_back({row, unpack()});
  }
  return runs_;
}

}  // namespace updraft::ads
