// Our two roles against each other. tests/live holds each against HTCondor's.
#include <gmock/gmock.h>

#include <future>

#include "host/cedar/error.hpp"
#include "host/cedar/messages/ad_stream.hpp"
#include "host/cedar/messages/wire_ad.hpp"
#include "host/cedar/security/methods.hpp"
#include "tests/support/files.hpp"
#include "tests/support/peers.hpp"

namespace updraft::cedar {
namespace {

using ::testing::HasSubstr;
using testing::kTimeouts;
using ::testing::Not;
using testing::Peer;
using testing::security_of;

constexpr Command kWho = Command::kGetPriority;
constexpr std::string_view kOpen = "ALLOW_ADMINISTRATOR = *\n";
constexpr std::string_view kByToken =
    "ALLOW_ADMINISTRATOR = *\nuse security:strong\nSEC_DEFAULT_AUTHENTICATION_METHODS = IDTOKENS\n";

Credentials with_key(const char* key) { return {{{"POOL", key}}, {}}; }

Services telling_who() {
  const auto tell = [](const Call& call) { call.channel.put(call.caller.user).send(); };
  return {{kWho, {{Level::kAdministrator}, tell}}, {Command::kResetAllUsage, {{Level::kAdministrator}, tell, true}}};
}

/// Whom the server takes us for, or why it does not.
std::string ask_who(Client& client, const Peer& server, Command command = kWho, std::string_view capability = "") try {
  return std::string(client.start(server.address(), command, kTimeouts, capability).get_string());
} catch (const WireError& error) {
  return error.what();
}

std::string ask_who(const Peer& server, std::string_view config, const Credentials& credentials = {}) {
  Client client(security_of(config, credentials));
  return ask_who(client, server);
}

std::string token_of(const std::string& claims, const char* key) {
  const std::string text = to_base64(R"({"alg":"HS256","kid":"POOL"})", Alphabet::kForUrls) + '.' +
                           to_base64(R"({"sub":"ada@pool.test","iss":"pool.test")" + claims + '}', Alphabet::kForUrls);
  return text + '.' + to_base64(hmac("SHA256", derive_key(key, "htcondor", "master jwt"), text), Alphabet::kForUrls);
}

TEST(Cedar, ParsesAddresses) {
  const Address address = Address::parse("<[::1]:9700?addrs=[--1]-9700&noUDP&sock=schedd_1>");
  EXPECT_EQ(std::tuple(address.host, address.port, address.shared_port_name), std::tuple("::1", 9700, "schedd_1"));
  EXPECT_EQ(address.advertised(), address.text);
  EXPECT_EQ(Address::parse("cm.example.org").port, kUsualPort);
  for (const char* bad : {"", "<>", "cm:70000", "cm:", "cm:1x", "a b", "[::1"})
    EXPECT_THROW(static_cast<void>(Address::parse(bad)), WireError) << bad;
}

TEST(Cedar, CarriesValuesAcrossPacketsWithAndWithoutAKey) {
  const std::string large(300'000, 'x');
  const auto send_values = [&](const Call& call) {
    call.channel.put(-7).put(large);
    call.channel.put(std::int64_t{INT32_MAX} * 85 / 128).put(6);  // 42.5, by its mantissa and exponent.
    call.channel.put_blob({"a\0b", 3});
    WireAd().set("Text", R"(say "hi" \ there\)").set("Ceiling", -1).write(call.channel).send();
  };
  for (const std::string_view config : {kOpen, kByToken}) {
    const Peer server(security_of(config, with_key("key")), {{kWho, {{Level::kRead}, send_values}}});
    Channel channel = Client(security_of(config, with_key("key"))).start(server.address(), kWho, kTimeouts);
    channel.allow_bytes(2 * large.size());
    EXPECT_EQ(channel.get_integer(), -7);
    EXPECT_EQ(channel.get_string(), large);
    EXPECT_NEAR(channel.get_real(), 42.5, 1e-7);
    EXPECT_EQ(channel.get_blob(), std::string("a\0b", 3));
    const WireAd ad = WireAd::read(channel);
    EXPECT_EQ(ad.string("TEXT"), R"(say "hi" \ there\)");
    EXPECT_EQ(ad.number("Ceiling"), -1);
    EXPECT_FALSE(channel.has_more());
    EXPECT_THROW(static_cast<void>(channel.get_integer()), WireError);
  }
}

TEST(Cedar, NoticesAChangedPacket) {
  const std::string key = session_key("secret");
  std::string body;
  Cipher(Cipher::Direction::kSeals, key, "said").seal("head", "content", body);
  const auto opened = [&](const char* transcript, const char* header, std::string_view bytes) {
    std::string content;
    Cipher(Cipher::Direction::kOpens, key, transcript).open(header, bytes, content);
    return content;
  };
  EXPECT_EQ(opened("said", "head", body), "content");
  EXPECT_THROW(opened("sad", "head", body), WireError);
  EXPECT_THROW(opened("said", "heed", body), WireError);
  for (char& byte : body) {
    ++byte;
    EXPECT_THROW(opened("said", "head", body), WireError);
    --byte;
  }
}

TEST(Cedar, NeverDropsBelowWhatEitherSideRequires) {
  Peer open(security_of(std::string(kOpen) + "SEC_DEFAULT_AUTHENTICATION = NEVER"), telling_who());
  EXPECT_EQ(ask_who(open, ""), "unauthenticated@unmapped");
  EXPECT_EQ(ask_who(open, "SEC_CLIENT_INTEGRITY = REQUIRED"), "the peer hung up");
  Peer strict(security_of(kByToken, with_key("key")), telling_who());
  EXPECT_EQ(ask_who(strict, "SEC_DEFAULT_AUTHENTICATION = NEVER"), "the peer hung up");
  Channel(Socket(strict.address(), kTimeouts)).put(kWho).send();
  EXPECT_THAT(ask_who(strict, "use security:strong\nSEC_CLIENT_AUTHENTICATION_METHODS = SSL"),
              HasSubstr("is SSL, but Updraft has only"));
  EXPECT_EQ(ask_who(strict, "", with_key("key")), "condor@password");
  EXPECT_THAT(strict.finish(), HasSubstr("PERMISSION DENIED to unauthenticated@unmapped"));
}

TEST(Cedar, EncryptsForACallerThatItDoesNotKnowUnlessThatIsRequired) {
  const std::string by_token = std::string(kByToken) + "SEC_DEFAULT_AUTHENTICATION = ";
  for (const char* wish : {"OPTIONAL", "PREFERRED"}) {
    const Peer server(security_of(by_token + wish, with_key("key")), telling_who());
    EXPECT_EQ(ask_who(server, by_token + "OPTIONAL"), "unauthenticated@unmapped") << wish;
    EXPECT_THAT(ask_who(server, kByToken), HasSubstr("authentication failed")) << wish;
    EXPECT_EQ(ask_who(server, kByToken, with_key("key")), "condor@password") << wish;
  }
  const Peer strict(security_of(kByToken, with_key("key")), telling_who());
  EXPECT_THAT(ask_who(strict, by_token + "PREFERRED"), HasSubstr("authentication failed"));

  const auto security = security_of("use security:recommended\nALLOW_ADMINISTRATOR = *");
  EXPECT_TRUE(security->admits(Level::kRead, {.is_encrypted = true}, "127.0.0.1"));
  EXPECT_FALSE(security->admits(Level::kRead, {}, "127.0.0.1"));
  EXPECT_FALSE(security->admits(Level::kAdministrator, {.is_encrypted = true}, "127.0.0.1"));
}

TEST(Cedar, GivesItsOwnTokensAnId) {
  const Peer server(
      security_of(std::string(kByToken) + "SEC_TOKEN_REVOCATION_EXPR = jti =?= undefined", with_key("key")),
      telling_who());
  EXPECT_EQ(ask_who(server, "", with_key("key")), "condor@password");
}

TEST(Cedar, TakesRootForCondorWhereThePoolsVersionDoes) {
  for (const char* version : {"23.9.6", "24.0.20", "25.10.1"})
    EXPECT_EQ(security_of(std::string("UPDRAFT_CONDOR_VERSION = ") + version)->root_is, "root") << version;
  for (const char* version : {"24.0.21", "25.0.13", "25.14.1"})
    EXPECT_EQ(security_of(std::string("UPDRAFT_CONDOR_VERSION = ") + version)->root_is, "condor") << version;
  EXPECT_EQ(security_of("UPDRAFT_CONDOR_VERSION = 25.14.1\nFS_ROOT_TO_CONDOR = false")->root_is, "root");
}

TEST(Cedar, KnowsALocalUserByAFolder) {
  const Peer server(security_of(std::string(kOpen) + "SEC_DEFAULT_AUTHENTICATION = REQUIRED"), telling_who());
  EXPECT_EQ(ask_who(server, ""), testing::pool_config("").value("USERNAME") + "@pool.test");
}

TEST(Cedar, NamesTheSharedPortInAFolderOnlyToServersThatTakeThat) {
  const testing::TempFolder folder;
  const auto challenge = [&](const Call& call) {
    call.channel.put(folder / "FS_test_").send();
    static_cast<void>(call.channel.get_integer());
    const std::string suffix(call.channel.get_string());
    call.channel.finish_reading();
    call.channel.put(0).send();
    call.channel.put(suffix).send();
  };
  const Peer server(security_of(kOpen), {{kWho, {{Level::kRead}, challenge}}});
  const Address behind_shared_port = Address::parse(server.address().text + "?sock=schedd");
  const auto suffix_for = [&](const config::Version& version) {
    Channel channel = Client(security_of("")).start(server.address(), kWho, kTimeouts);
    EXPECT_TRUE(std::holds_alternative<Proved>(make_folder_for(channel, {behind_shared_port, {}, version})));
    return std::string(channel.get_string());
  };
  EXPECT_EQ(suffix_for({25, 0, 13}), server.address().text);
  EXPECT_EQ(suffix_for({25, 14, 1}), behind_shared_port.text);
}

TEST(Cedar, TakesOnlyTokensThatAreGenuineAndCurrent) {
  Peer server(
      security_of(std::string(kByToken) + "SEC_TOKEN_MAX_AGE = 1000\nSEC_TOKEN_REVOCATION_EXPR = jti =?= \"bad\"",
                  with_key("key")),
      telling_who());
  const auto with = [&](const char* claims, const char* key = "key") {
    return ask_who(server, "", {{}, {"junk", token_of(claims, key)}});
  };
  EXPECT_EQ(with(""), "ada@pool.test");
  EXPECT_EQ(with(R"(,"scope":"condor:/ADMINISTRATOR")"), "ada@pool.test");
  EXPECT_THAT(with(R"(,"scope":"condor:/READ condor:/DAEMON")"), HasSubstr("denies command 451 to ada@pool.test"));
  EXPECT_THAT(with("", "forged"), HasSubstr("the server has another key"));
  EXPECT_THAT(with(R"(,"iat":5)"), HasSubstr("refuses our token"));
  EXPECT_THAT(with(R"(,"jti":"bad")"), HasSubstr("refuses our token"));
  const std::string expired = token_of(R"(,"exp":5)", "key");
  const TokenRules rules(testing::pool_config(""));
  EXPECT_NO_THROW(static_cast<void>(examine(expired.substr(0, expired.rfind('.')), with_key("key"), rules, 5)));
  EXPECT_THROW(static_cast<void>(examine(expired.substr(0, expired.rfind('.')), with_key("key"), rules, 6)), WireError);
}

TEST(Cedar, ResumesASessionButNotForACommandThatWouldProveNothing) {
  auto asked = std::make_shared<int>(0);
  base::Diagnostics warnings;
  const auto count_asks = [asked] { return ++*asked, with_key("key"); };
  Client client(std::make_shared<Security>(testing::pool_config(""), count_asks, warnings));
  const Peer server(security_of(kByToken, with_key("key")), telling_who());
  for (int call = 0; call < 3; ++call) EXPECT_EQ(ask_who(client, server), "condor@password");
  EXPECT_EQ(*asked, 1);
  for (int call = 0; call < 2; ++call) EXPECT_EQ(ask_who(client, server, Command::kResetAllUsage), "condor@password");
  EXPECT_EQ(*asked, 3);
}

TEST(Cedar, UsesTheSessionInACapability) {
  constexpr std::string_view kCapability = R"(<1.2.3.4:5>#1#2#[CryptoMethodsList="AES.BLOWFISH";]0123abcd)";
  const Peer server(security_of(kByToken), telling_who(), {Session::embedded_in(kCapability).value_or(Session{""})});
  Client client(security_of(""));
  EXPECT_EQ(ask_who(client, server, kWho, kCapability), "condor@family");
  EXPECT_THAT(ask_who(client, server, kWho, std::string(kCapability) + "ef"), HasSubstr("the peer has another key"));
  EXPECT_THAT(ask_who(client, server, kWho, "other" + std::string(kCapability)),
              AllOf(HasSubstr("authentication failed"), Not(HasSubstr("0123abcd"))));
}

TEST(Cedar, BoundsMessagesAndWaits) {
  std::promise<void> done;
  const auto stall = [&](const Call&) { done.get_future().wait(); };
  const auto flood = [](const Call& call) { call.channel.put(std::string(1U << 20U, 'x')).send(); };
  Peer server(security_of(kOpen), {{kWho, {{Level::kRead}, stall}}, {Command::kQuerySlots, {{Level::kRead}, flood}}});
  Client client(security_of(""));
  Channel stalled = client.start(server.address(), kWho, kTimeouts);
  stalled.socket().set_timeouts({std::chrono::milliseconds(20)});
  EXPECT_THROW(static_cast<void>(stalled.get_integer()), Unresponsive);
  done.set_value();
  Socket(server.address(), kTimeouts).write("GET / HTTP/1.0\r\n\r\n");
  EXPECT_EQ(ask_who(client, server, Command::kQuerySlots), "the peer sent more than this exchange allows");
  EXPECT_THAT(server.finish(), HasSubstr("does not speak HTCondor's protocol"));
}

TEST(Cedar, StreamsAdsIntoATableWithoutTheirSecrets) {
  const auto send_ads = [](const Call& call) {
    WireAd().set("A", 1).set("ClaimId", "secret").set_expression("Bad", "1 +").write(call.channel);
    WireAd().write(call.channel);
    WireAd().set("A", 1).set("_condor_PrivRemoteAdminCapability", "secret").set("AB", 2).write(call.channel).send();
  };
  const Peer server(security_of(kOpen), {{kWho, {{Level::kRead}, send_ads}}});
  Channel channel = Client(security_of("")).start(server.address(), kWho, kTimeouts);
  AdStream stream("peer");
  while (channel.has_more()) stream.read(channel);
  EXPECT_EQ(stream.latest("ab"), "2");
  EXPECT_EQ(stream.latest("Bad"), "");
  ads::Segments segments;
  segments.push_back(stream.finish());
  const ads::AdList list(std::move(segments));
  std::vector<std::string> texts(list.size());
  for (std::uint32_t ad = 0; ad < list.size(); ++ad) {
    list.for_each_text(ad, [&](const classad::Name& name, std::string_view source) {
      texts[ad].append(name.spelling()).append("=").append(source).append(";");
    });
  }
  EXPECT_THAT(texts, ::testing::ElementsAre("A=1;Bad=1 +;", "", "A=1;AB=2;"));
  EXPECT_TRUE(list.ad(0).find("Bad")->value.is_error());
}

}  // namespace
}  // namespace updraft::cedar
