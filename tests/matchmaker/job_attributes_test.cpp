// Which attributes of their jobs the schedds are asked for.
#include <gmock/gmock.h>

#include "matchmaker/pool/job_attributes.hpp"
#include "tests/support/files.hpp"
#include "tests/support/pools.hpp"
#include "tests/support/site.hpp"

namespace updraft::daemon {
namespace {

using ::testing::ElementsAre;
using testing::site_of;

TEST(JobAttributes, AreAllThatASlotOrAKnobMayRead) {
  const ads::AdList slots = testing::read_text(R"(
Requirements = Start
Start = Owner != "eve" && TARGET.Length < Hours && MY.Nothing =?= undefined && SubmitterUserPrio < 5
Hours = 3
Offered = {Wish, "Quoted"}

Requirements = Size > 1
Size = 2
)");
  const std::shared_ptr<const Site> site =
      site_of("NEGOTIATOR_PRE_JOB_RANK = TARGET.Urgency\nNEGOTIATOR_POST_JOB_RANK =\nPREEMPTION_RANK =");
  EXPECT_THAT(pool::job_attributes_for(slots, site->policy),
              ElementsAre("Length", "Owner", "RequestCpus", "RequestDisk", "RequestMemory", "Urgency", "Wish"));
}

TEST(JobAttributes, IncludeThoseThatSlotsNameByComputing) {
  const ads::AdList slots = testing::read_text("Key = \"Wish\"\nRequirements = TARGET[Key] && eval(\"Urgency > 1\")\n");
  EXPECT_THAT(pool::job_attributes_for(slots, site_of("")->policy), ::testing::IsSupersetOf({"Wish", "Urgency"}));
}

TEST(JobAttributes, ArePrunedAsThePoolsOwnNegotiatorWould) {
  const ads::AdList slots = testing::read_text("Requirements = KFlops + MemoryUsage + slot2_State + Wish > 0\n");
  const auto names_with = [&](const std::string& config) {
    pool::AttributeNames names = pool::job_attributes_for(
        slots, site_of("NEGOTIATOR_PRE_JOB_RANK =\nNEGOTIATOR_POST_JOB_RANK =\nPREEMPTION_RANK =\n" + config)->policy);
    std::erase_if(names, [](const std::string& name) { return name.starts_with("Request"); });
    return names;
  };
  const std::string newer = "UPDRAFT_CONDOR_VERSION = 25.5.1\n";
  EXPECT_THAT(names_with(""), ElementsAre("KFlops", "MemoryUsage", "slot2_State", "Wish"));
  EXPECT_THAT(names_with(newer), ElementsAre("Wish"));
  EXPECT_THAT(names_with(newer + "REMOVE_SIGNIFICANT_ATTRIBUTES = wish\nREMOVE_SIGNIFICANT_ATTRIBUTES_REGEX ="),
              ElementsAre("MemoryUsage", "slot2_State"));
  EXPECT_THROW(names_with(newer + "REMOVE_SIGNIFICANT_ATTRIBUTES_REGEX = ("), base::InputError);
}

}  // namespace
}  // namespace updraft::daemon
