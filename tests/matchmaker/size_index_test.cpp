#include "matchmaker/negotiation/leftovers/size_index.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "tests/support/dice.hpp"

namespace updraft::negotiation {
namespace {

TEST(SizeIndex, FindsWhatAWalkFinds) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    testing::Dice dice(seed);
    const std::size_t items = dice.below(40);
    const auto amount = [&] { return static_cast<double>(dice.below(10)); };
    std::vector<double> needs(2 * items);
    std::ranges::generate(needs, amount);
    SizeIndex index(items, 2, needs);
    for (std::size_t start = 0; start <= items; ++start) {
      const std::array room{amount(), amount()};
      std::size_t first = start;
      while (first < items && (needs[2 * first] > room[0] || needs[2 * first + 1] > room[1])) ++first;
      ASSERT_EQ(index.next_fitting(start, room), first) << "seed " << seed;
      if (first == items || !dice.one_in(3)) continue;
      index.drop(first);
      needs[2 * first] = 100;
    }
  }
}

}  // namespace
}  // namespace updraft::negotiation
