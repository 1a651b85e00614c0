#include <gmock/gmock.h>

#include "tests/support/files.hpp"
#include "tests/support/peers.hpp"

namespace updraft::cedar {
namespace {

bool allows(std::string_view config, Level level, const char* user, const char* ip = "10.1.2.3") {
  return AccessRules(testing::pool_config(config)).allow(level, {user}, ip);
}

TEST(Access, ShutsALevelThatNobodyIsAllowed) {
  for (const Level level : kLevels) EXPECT_EQ(allows("", level, "root@pool.test"), level == Level::kClient);
}

TEST(Access, MatchesUsersAndNetworks) {
  const auto admits = [](const std::string& list) {
    return allows("ALLOW_WRITE = " + list, Level::kWrite, "ada@pool.test");
  };
  for (const char* list : {"*", "*/*", "ADA@*", "*@pool.test", "bo@x, ada@pool.test/10.1.2.3", "10.1.*", "10.0.0.0/8",
                           "*/10.1.2.0/255.255.255.0", "10.1.2.3:9618"}) {
    EXPECT_TRUE(admits(list)) << list;
  }
  for (const char* list :
       {"ada", "ada@pool", "ada@*/10.1.2.4", "10.1.2.30", "10.1.3.0/24", "*.pool.test", "::/0", "bo@*/*"}) {
    EXPECT_FALSE(admits(list)) << list;
  }
  EXPECT_TRUE(allows("ALLOW_READ = [2001:db8::]/32", Level::kRead, "a@b", "2001:db8::7"));
  EXPECT_TRUE(allows("ALLOW_DAEMON = condor_pool@*", Level::kDaemon, "condor@password"));
}

TEST(Access, LetsADenialWinAndALevelBringThoseBelow) {
  constexpr std::string_view kRules = "ALLOW_ADMINISTRATOR = *@pool.test\nDENY_ADMINISTRATOR = eve@*\nDENY_READ = bo@*";
  EXPECT_TRUE(allows(kRules, Level::kRead, "ada@pool.test"));
  EXPECT_FALSE(allows(kRules, Level::kDaemon, "ada@pool.test"));
  EXPECT_FALSE(allows(kRules, Level::kRead, "bo@pool.test"));
  EXPECT_FALSE(allows(kRules, Level::kWrite, "eve@pool.test"));
}

TEST(Access, PrefersTheNegotiatorsOwnList) {
  EXPECT_FALSE(allows("ALLOW_READ = *\nALLOW_READ_NEGOTIATOR = bo@*", Level::kRead, "ada@pool.test"));
  EXPECT_TRUE(allows("ALLOW_DAEMON = ada@*", Level::kAdvertiseSchedd, "ada@pool.test"));
}

TEST(Access, AsksALevelsOwnProofOfASessionMadeForAnother) {
  const auto security = testing::security_of(
      "ALLOW_ADMINISTRATOR = *\nSEC_ADMINISTRATOR_ENCRYPTION = REQUIRED\nSEC_ADMINISTRATOR_AUTHENTICATION_METHODS = "
      "IDTOKENS");
  EXPECT_TRUE(security->admits(Level::kRead, {}, "10.1.2.3"));
  EXPECT_FALSE(security->admits(Level::kAdministrator, {}, "10.1.2.3"));
  EXPECT_FALSE(security->admits(Level::kAdministrator, {"ada@x", Method::kFileSystem}, "10.1.2.3"));
  EXPECT_TRUE(security->admits(Level::kAdministrator, {"ada@x", Method::kToken}, "10.1.2.3"));
}

TEST(Access, RefusesToGuessAtASecurityTemplate) {
  EXPECT_THAT(testing::input_error_of([] { return testing::security_of("use security:of_the_future"); }),
              ::testing::HasSubstr("SECURITY:of_the_future is not known"));
  EXPECT_THAT(testing::input_error_of([] { return testing::security_of("SEC_READ_INTEGRITY = maybe"); }),
              ::testing::HasSubstr("SEC_READ_INTEGRITY must be"));
}

}  // namespace
}  // namespace updraft::cedar
