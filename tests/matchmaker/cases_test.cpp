// The small pools of tests/data/cases.
#include <gmock/gmock.h>

#include "tests/support/command.hpp"
#include "tests/support/json.hpp"
#include "tests/support/pools.hpp"

namespace updraft::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

std::string on_case(const std::string& name, std::vector<std::string> arguments) {
  const std::string folder = "tests/data/cases/" + name;
  arguments.insert(arguments.end(),
                   {"--slots", folder + "/slots.ads", arguments.front() == "simulate" ? "--trace" : "--jobs",
                    folder + "/jobs.ads", "--config", folder + "/negotiator.conf"});
  return updraft(arguments).out;
}

Json matches_in(const std::string& name) { return Json::parse(on_case(name, {"negotiate", "--json"}))["matches"]; }

TEST(Cases, GroupPrefixPutsADomainIntoAGroup) {
  const Json matches = matches_in("group-prefix");
  ASSERT_EQ(matches.size(), 2U);
  EXPECT_EQ(matches[0]["submitter"], "guests.bo@example.org");
}

TEST(Cases, JobsThatWeighLessThanOneAreMatched) {
  EXPECT_EQ(matches_in("small-weight").size(), 12U);
  for (const int slots : {1, 3, 7}) {
    PoolTexts pool{.config = "GROUP_NAMES = b\nGROUP_QUOTA_DYNAMIC_b = 1\nSLOT_WEIGHT = Cpus * 0.5"};
    EXPECT_EQ(std::ssize(negotiate(pool.add_slots(slots).add_jobs("b.ada", 9)).matches), slots);
  }
}

TEST(Cases, MachinesThatTakeNoJobAreNamedAsSuch) {
  EXPECT_TRUE(matches_in("offline").empty());
  EXPECT_THAT(on_case("offline", {"explain", "1.0"}), HasSubstr("are offline, such as slot1@a.example.org"));
  EXPECT_THAT(on_case("draining", {"explain", "1.0"}), HasSubstr("are draining, such as slot1@n2.example.org"));
}

TEST(Cases, AGpuIsTakenOnceAndGivenBack) {
  const Json matches = matches_in("gpu-leftovers");
  ASSERT_EQ(matches.size(), 1U);
  EXPECT_TRUE(matches[0]["also_starts"].empty());
  EXPECT_EQ(Json::parse(on_case("gpu-emptied", {"simulate", "--json"}))[0]["jobs_completed"], 2);
}

TEST(Cases, ExplainLooksAtTheCards) {
  for (const std::vector<std::string>& arguments :
       {std::vector<std::string>{"explain", "1.0"}, {"explain", "1.0", "--slot", "slot1@g1.example.org"}}) {
    EXPECT_THAT(on_case("gpu-explain", arguments),
                AllOf(HasSubstr("`Capability >= 9.0` is true of no card, and the best has 8.0"),
                      Not(::testing::ContainsRegex("(RequireGPUs|Capability) (is|=) undefined")),
                      Not(HasSubstr("No slot defines"))));
  }
  EXPECT_THAT(on_case("gpu-starved", {"explain", "1.0"}),
              AllOf(HasSubstr("has 2 free GPUs and no free core"), Not(HasSubstr("condor_qedit"))));
  EXPECT_THAT(on_case("quoted-number", {"explain", "1.0"}),
              AllOf(HasSubstr(R"(a number with the string "7.5", so drop the quotes)"),
                    HasSubstr("condor_qedit 1.0 GPUsMinCapability 7.5"), Not(HasSubstr("RequireGPUs true"))));
}

}  // namespace
}  // namespace updraft::testing
