#include <gtest/gtest.h>

#include "tests/fuzz/targets.hpp"
#include "tests/support/files.hpp"

namespace updraft::testing {
namespace {

/// Under the sanitizers this also catches what throws nothing.
TEST(Parsers, SurviveTheirSeedsAndAllThatFuzzingHasFound) {
  for (const auto& [name, target] : fuzz::targets()) {
    std::size_t inputs = 0;
    for (const auto& entry : std::filesystem::directory_iterator("tests/data/fuzz/" + std::string(name))) {
      EXPECT_NO_THROW(target(content_of(entry.path()))) << entry.path();
      ++inputs;
    }
    EXPECT_GT(inputs, 0U) << name;
  }
}

}  // namespace
}  // namespace updraft::testing
