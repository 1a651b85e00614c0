#include "matchmaker/negotiation/leftovers/size_index.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace updraft::negotiation {

SizeIndex::SizeIndex(std::size_t items, std::size_t resources, std::span<const double> needs)
    : items_(items), resources_(resources), leaves_(std::bit_ceil(items)), least_(2 * leaves_ * resources, HUGE_VAL) {
  std::ranges::copy(needs, std::span(least_).subspan(leaves_ * resources).begin());
  for (std::size_t node = leaves_ - 1; node > 0; --node) gather(node);
}

void SizeIndex::gather(std::size_t node) {
  for (std::size_t i = 0; i < resources_; ++i) {
    least_[node * resources_ + i] =
        std::min(least_[2 * node * resources_ + i], least_[(2 * node + 1) * resources_ + i]);
  }
}

bool SizeIndex::fits(std::size_t node, std::span<const double> room) const {
  bool all = true;
  for (std::size_t i = 0; i < resources_; ++i) all &= !(least_[node * resources_ + i] > room[i]);
  return all;
}

std::size_t SizeIndex::next_fitting(std::size_t start, std::span<const double> room) const {
  if (start >= items_) return items_;
  for (std::size_t node = leaves_ + start;;) {
    if (!fits(node, room)) {
      node = (node + 1) >> static_cast<unsigned>(std::countr_one(node));  // The largest subtree that starts behind it.
      if (node == 1) return items_;
    } else if (node < leaves_) {
      node *= 2;
    } else {
      return std::min(node - leaves_, items_);
    }
  }
}

void SizeIndex::drop(std::size_t item) {
  std::ranges::fill(std::span(least_).subspan((leaves_ + item) * resources_, resources_), HUGE_VAL);
  for (std::size_t node = (leaves_ + item) / 2; node > 0; node /= 2) gather(node);
}

}  // namespace updraft::negotiation
