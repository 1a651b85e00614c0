#include <gmock/gmock.h>

#include "tests/support/backends.hpp"
#include "tests/support/files.hpp"
#include "tests/support/json.hpp"
#include "tests/support/pools.hpp"

namespace updraft::testing {
namespace {

using Scenarios = OnEachBackend;
UPDRAFT_ON_EACH_BACKEND(Scenarios);

TEST_P(Scenarios, GiveTheMatchesOfCondorNegotiator) {
  using Seen = std::tuple<std::string, std::string, bool>;
  std::size_t played = 0;
  for (const std::filesystem::path& folder : std::filesystem::directory_iterator("tests/data/scenarios")) {
    const auto answers = Json::parse(content_of(folder / "expected.json"));
    const Json ours = answers.value("updraft_differs", answers);
    std::multiset<Seen> expected;
    for (const auto& match : ours["matches"])
      expected.emplace(match["submitter"], match["slot"], match.contains("preempts"));
    const PoolTexts pool{content_of(folder / "slots.ads"), content_of(folder / "jobs.ads"),
                         content_of(folder / "negotiator.conf"), content_of(folder / "userprio.ads")};
    std::multiset<Seen> got;
    for (const Match& match : negotiate(pool, engine()).matches)
      got.emplace(match.submitter + "@example.org", match.slot, !match.preempts.empty());
    EXPECT_EQ(got, expected) << folder;
    ++played;
  }
  EXPECT_GT(played, 40U);
}

}  // namespace
}  // namespace updraft::testing
