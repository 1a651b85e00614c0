#include "kernels/workers.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace updraft::kernels {
namespace {

TEST(Workers, RunEachIndexOnce) {
  Workers workers(4);
  for (const std::size_t count : {0U, 1U, 7U, 1000U}) {
    std::vector<int> runs(count);
    workers.for_ranges(count, 3, [&](std::size_t first, std::size_t end) {
      for (std::size_t i = first; i < end; ++i) ++runs[i];
    });
    EXPECT_EQ(runs, std::vector(count, 1));
  }
}

TEST(Workers, RethrowTheFailureWithTheLowestIndex) {
  Workers workers(4);
  try {
    workers.for_each(200, [](std::size_t index) {
      if (index >= 17) throw std::runtime_error(std::to_string(index));
    });
    FAIL() << "nothing was thrown";
  } catch (const std::runtime_error& error) {
    EXPECT_STREQ(error.what(), "17");
  }
}

}  // namespace
}  // namespace updraft::kernels
