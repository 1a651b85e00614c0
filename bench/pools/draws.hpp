#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "tests/support/dice.hpp"

namespace updraft::bench {

/// The distributions that pools need. They use only arithmetic that is rounded alike everywhere.
class Draws : public testing::Dice {
 public:
  using Dice::Dice;

  /// Both ends may come up.
  std::size_t between(std::size_t least, std::size_t most) { return least + below(most - least + 1); }
  bool percent(std::size_t chance) { return below(100) < chance; }
  /// From 0 to just below 1.
  double fraction() { return static_cast<double>(below(1'000'000)) / 1e6; }

  template <class Item>
  const Item& any_of(const std::vector<Item>& items) {
    return items[below(items.size())];
  }

  /// The first hundredth of the items comes up one time in six.
  template <class Item>
  const Item& favourite_of(const std::vector<Item>& items) {
    const double even = fraction();
    return items[static_cast<std::size_t>(static_cast<double>(items.size()) * even * even * std::sqrt(even))];
  }

  /// From `least` to `most` different items, in any order.
  std::vector<std::string> some_of(std::vector<std::string> items, std::size_t least, std::size_t most) {
    const std::size_t count = std::min(between(least, most), items.size());
    for (std::size_t i = 0; i < count; ++i) items[i].swap(items[between(i, items.size() - 1)]);
    items.resize(count);
    return items;
  }

  /// Mostly from 1 to 3, but up to 180.
  double heavy_tailed() {
    const double root = std::sqrt(0.001 + fraction());
    return 1 / (root * std::sqrt(root));
  }
};

}  // namespace updraft::bench
