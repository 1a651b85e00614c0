// Taking requests from schedds, also from those that fail.
#include <gmock/gmock.h>

#include <future>

#include "matchmaker/daemon/schedds/schedds.hpp"
#include "tests/support/files.hpp"
#include "tests/support/peers.hpp"
#include "tests/support/pools.hpp"
#include "tests/support/site.hpp"

namespace updraft::daemon {
namespace {

using cedar::Command;
using cedar::WireAd;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::site_of;

TEST(Schedds, PlaceTheJobsThatTheConstraintBarsAmongTheOthers) {
  const std::vector<WireRequest> admitted = {{{1, 0}, 7, 0, 20, 0}};
  std::vector<std::tuple<std::int64_t, std::uint32_t, bool, bool>> found;
  for (const WireRequest& request :
       in_queue_order({{{1, 0}, 7, 0, 5, 1}, {{2, 0}, 8, 0, 3, 2}, {{3, 0}, 7, 0, 12, 3}}, admitted))
    found.emplace_back(request.autocluster, request.count, request.is_excluded, request.may_follow_unseen);
  using ::testing::FieldsAre;
  EXPECT_THAT(found, ElementsAre(FieldsAre(7, 5, false, false), FieldsAre(8, 3, true, false),
                                 FieldsAre(7, 12, false, false), FieldsAre(7, 3, false, true)));
}

bool everybody(const SubmitterAd& /*submitter*/) { return true; }

/// A schedd that answers a request for its list in some way.
testing::Peer mock_schedd(const std::function<void(cedar::Channel&)>& answer) {
  const auto negotiate = [=](const cedar::Call& call) {
    static_cast<void>(WireAd::read(call.channel));
    call.channel.finish_reading();
    while (call.channel.has_more()) static_cast<void>(call.channel.get_integer());
    answer(call.channel);
  };
  return {testing::security_of("ALLOW_NEGOTIATOR = *"),
          {{Command::kNegotiate, {{cedar::Level::kNegotiator}, negotiate}}}};
}

void send_request(cedar::Channel& channel, int autocluster, const char* requirements) {
  WireAd request;
  request.set("ClusterId", 1).set("ProcId", 0).set("AutoClusterId", autocluster).set("_condor_RESOURCE_COUNT", 4);
  request.set_expression("Requirements", requirements).write(channel.put(Command::kJobInfo)).send();
}

TEST(Schedds, OneThatHangsDiesOrSendsNonsenseCostsOnlyItsOwnSubmitters) {
  std::promise<void> done;
  const std::array peers = {
      mock_schedd([&](auto&) { done.get_future().wait(); }),
      mock_schedd([](auto& channel) { send_request(channel, 1, "true"); }),
      mock_schedd([](auto& channel) { channel.put(Command::kJobInfo).put(3).put("nonsense").send(); }),
      mock_schedd([](auto& channel) { channel.put(12345).send(); }),
      mock_schedd([](auto& channel) {
        for (const int autocluster : {7, 8, 7}) send_request(channel, autocluster, "(( malformed");
        channel.put(Command::kNoMoreJobs).send();
      }),
  };
  std::vector<SubmitterAd> submitters;
  for (const testing::Peer& peer : peers) {
    const std::string name = std::to_string(submitters.size());
    submitters.push_back({name, name, "", name, peer.address(), "", 1, 1, {0}});
  }
  const testing::TempFile file("");
  Log log({file.path()});
  SlowSchedds slow;
  KnownRequests known;
  Schedds schedds(site_of("NEGOTIATOR_MAX_TIME_PER_SUBMITTER = 1"), submitters, slow, known, log);
  schedds.ask_for_requests("", cedar::Clock::time_point::max(), everybody);
  schedds.wait_for_requests();
  done.set_value();

  EXPECT_THAT(schedds.failed_submitters(), ElementsAre("0", "1", "2", "3"));
  EXPECT_EQ(slow.timeout_for(peers[0].address().text), Duration());
  EXPECT_GT(slow.timeout_for(peers[4].address().text), Duration());
  const pool::Demand demand = schedds.make_demand();
  ASSERT_EQ(demand.ads.size(), 2U);
  EXPECT_TRUE(demand.ads.ad(0).find("Requirements")->value.is_error());
  const auto of_ad = [](std::uint32_t ad) { return ::testing::Field(&pool::Request::ad, ad); };
  EXPECT_THAT(demand.submitters[4].requests, ElementsAre(of_ad(0), of_ad(1), of_ad(0)));
  EXPECT_THAT(testing::content_of(file.path()),
              AllOf(HasSubstr("for 0: the peer took too long"), HasSubstr("for 3: it answered 12345")));
}

TEST(Schedds, ThoseThatAreSilentAreLeftBehindAndRejoinOnceTheyAnswer) {
  std::promise<void> wake;
  const std::shared_future<void> is_awake = wake.get_future();
  const auto answer = [](cedar::Channel& channel) {
    send_request(channel, 1, "true");
    channel.put(Command::kNoMoreJobs).send();
  };
  const std::array peers = {mock_schedd(answer), mock_schedd([&](cedar::Channel& channel) {
                              is_awake.wait();
                              answer(channel);
                            })};
  const std::vector<SubmitterAd> submitters = {{"quick", "quick", "", "a", peers[0].address(), "", 1, 1, {0}},
                                               {"slow", "slow", "", "b", peers[1].address(), "", 1, 1, {0}}};
  const testing::TempFile file("");
  Log log({file.path()});
  SlowSchedds slow;
  KnownRequests known;
  const auto left_out = [&] {
    // With these, a cycle that waited for the schedd would never end.
    Schedds schedds(site_of("NEGOTIATOR_TIMEOUT = 9999\nNEGOTIATOR_MAX_TIME_PER_SUBMITTER = 9999\n"
                            "NEGOTIATOR_MAX_TIME_PER_SCHEDD = 9999"),
                    submitters, slow, known, log);
    schedds.ask_for_requests("", cedar::Clock::time_point::max(), everybody);
    schedds.wait_for_requests();
    EXPECT_EQ(schedds.make_demand().submitters.front().requests.size(), 1U);
    return schedds.failed_submitters();
  };
  for (int cycle = 0; cycle < 3; ++cycle) EXPECT_THAT(left_out(), ElementsAre("slow"));
  wake.set_value();
  while (!slow.look_at_calls()) std::this_thread::yield();
  EXPECT_GT(slow.timeout_for(peers[1].address().text), slow.timeout_for(peers[0].address().text));
  EXPECT_THAT(left_out(), ElementsAre());
}

TEST(Schedds, AreAskedOnlyForTheChosenAndTheRestIsRemembered) {
  std::atomic<int> calls = 0;
  const auto answer = [&](cedar::Channel& channel) {
    send_request(channel, ++calls, "true");
    channel.put(Command::kNoMoreJobs).send();
  };
  const std::array peers = {mock_schedd(answer), mock_schedd(answer)};
  const std::vector<SubmitterAd> submitters = {{"ada", "ada", "", "a", peers[0].address(), "", 1, 1, {0}},
                                               {"bob", "bob", "", "b", peers[1].address(), "", 1, 1, {0}}};
  const testing::TempFile file("");
  Log log({file.path()});
  SlowSchedds slow;
  KnownRequests known;
  for (const SubmitterAd& chosen : submitters) {
    Schedds schedds(site_of(""), submitters, slow, known, log);
    schedds.ask_for_requests("", cedar::Clock::time_point::max(), [&](auto& ad) { return ad.name == chosen.name; });
    EXPECT_TRUE(schedds.wait_for_requests());
    EXPECT_EQ(schedds.was_asked(submitters[0]), chosen.name == "ada");
    const pool::Demand demand = schedds.make_demand();
    ASSERT_EQ(demand.ads.size(), chosen.name == "ada" ? 1U : 2U);
    for (std::uint32_t ad = 0; ad < demand.ads.size(); ++ad)
      EXPECT_EQ(demand.ads.ad(ad).find("AutoClusterId")->value.number_or(0), ad + 1);
  }
  EXPECT_EQ(calls, 2);
}

TEST(Schedds, TheOnlyOneMayTakeLongOverItsFirstAnswer) {
  const testing::Peer peer = mock_schedd([](cedar::Channel& channel) {
    std::this_thread::sleep_for(SlowSchedds().timeout_for("") + std::chrono::milliseconds(300));
    send_request(channel, 1, "true");
    channel.put(Command::kNoMoreJobs).send();
  });
  const testing::TempFile file("");
  Log log({file.path()});
  SlowSchedds slow;
  KnownRequests known;
  Schedds schedds(site_of(""), {{"ada", "ada", "", "a", peer.address(), "", 1, 1, {0}}}, slow, known, log);
  schedds.ask_for_requests("", cedar::Clock::time_point::max(), everybody);
  schedds.wait_for_requests();
  EXPECT_EQ(schedds.make_demand().ads.size(), 1U);
}

/// Ada had five idle jobs when her requests were taken.
class KnownRequestsOfAda : public ::testing::Test {
 protected:
  KnownRequestsOfAda() { known.put(ada, {{{{1, 0}, 7, 0, 5, 0}}}, start); }

  bool is_news(double idle_jobs, KnownRequests::Heed heed = {}) {
    ada.idle_jobs = idle_jobs;
    ++ada.sequence;
    const bool is_told = known.follow({&ada, 1}, heed);
    EXPECT_EQ(known.is_due(ada, start + std::chrono::hours(1)), is_told);
    known.put(ada, {{{{1, 0}, 7, 0, 5, 0}}}, start);
    return is_told;
  }

  const KnownRequests::Time start{std::chrono::seconds(1000)};
  SubmitterAd ada{"ada", "ada", "", "a", cedar::Address::parse("127.0.0.1:1"), "", 5, 5, {0}};
  KnownRequests known;
};

TEST_F(KnownRequestsOfAda, AreDueWhenMoreJobsAreIdleOrARescheduleComesWithANewAd) {
  EXPECT_FALSE(is_news(5));
  EXPECT_FALSE(is_news(3));
  EXPECT_TRUE(is_news(4));
  EXPECT_FALSE(known.follow({&ada, 1}, {.any_update = true}));
  EXPECT_TRUE(is_news(4, {.any_update = true}));
  EXPECT_TRUE(is_news(2, {.fewer_jobs = true}));
  EXPECT_FALSE(is_news(0, {.any_update = true}));
  EXPECT_TRUE(is_news(1));
  known.put(ada, {}, start);
  EXPECT_TRUE(is_news(1));
  known.note_match(ada);
  EXPECT_TRUE(known.is_due(ada, start));
}

TEST_F(KnownRequestsOfAda, AreDueNowAndThenAtAScheddThatHidesNewJobsAndCostNoMoreThanItCanSpare) {
  using std::chrono::seconds;
  ada.hides_new_jobs = true;
  EXPECT_FALSE(known.is_due(ada, start + seconds(4)));
  EXPECT_TRUE(known.is_due(ada, start + seconds(5)));
  for (const int end : {1, 2}) known.note_cost(ada.schedd.text, seconds(1), start + seconds(end));
  EXPECT_EQ(known.next_call(ada), start + seconds(10));
  EXPECT_FALSE(known.is_due(ada, start + seconds(399)));
}

}  // namespace
}  // namespace updraft::daemon
