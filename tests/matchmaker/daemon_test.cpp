// The daemon's parts. tests/live runs the whole between HTCondor's daemons.
#include <gmock/gmock.h>

#include <future>

#include "matchmaker/daemon/granted_ad.hpp"
#include "matchmaker/daemon/schedds.hpp"
#include "matchmaker/daemon/schedule.hpp"
#include "matchmaker/daemon/unseen_usage.hpp"
#include "matchmaker/snapshot/job_attributes.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/files.hpp"
#include "tests/support/peers.hpp"
#include "tests/support/pools.hpp"

namespace updraft::daemon {
namespace {

using cedar::Command;
using cedar::WireAd;
using std::chrono::seconds;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

Site site_of(std::string_view config) {
  std::vector<text::Diagnostic> warnings;
  return {testing::pool_config(config), [] { return cedar::Credentials(); }, std::nullopt, warnings};
}

bool is_true(const char* attribute, const WireAd& ad, const classad::Ad& target = {}) {
  const classad::Expr* definition = ad.find(attribute);
  return definition != nullptr && classad::Evaluator(classad::Epoch{0}).evaluate(*definition, ad, target).is_true();
}

/// The cores that a schedd takes on a grant if it always picks the largest job that fits. `free` may differ from the
/// ad.
std::size_t taken_by_greedy_schedd(const WireAd& granted, const std::set<std::size_t, std::greater<>>& sizes,
                                   std::size_t free) {
  const auto first = std::ranges::find_if(
      sizes, [&](std::size_t size) { return is_true("Requirements", granted, WireAd().set("RequestCpus", size)); });
  std::size_t taken = *first;
  while (true) {
    WireAd rest;
    rest.set("PartitionableSlot", true).set("Cpus", free - taken);
    rest.set_expression("RestrictToAuthenticatedIdentity", granted.source("RestrictToAuthenticatedIdentity"));
    const auto next = sizes.lower_bound(free - taken);
    if (next == sizes.end() || is_true("RestrictToAuthenticatedIdentity", rest)) return taken;
    taken += *next;
  }
}

TEST(GrantedAd, KeepsAnyScheddWithinTheCeiling) {
  std::size_t chains = 0;
  for (std::uint64_t seed = 0; seed < testing::seeds(150); ++seed) {
    testing::Dice dice(seed);
    const std::size_t cores = 8 + dice.below(24);
    const std::size_t ceiling = 1 + dice.below(cores + 3);
    testing::PoolTexts pool;
    pool.add_slots(1, fmt::format("Cpus = {}; PartitionableSlot = true", cores))
        .add_record("ada", 500, fmt::format("Ceiling = {}", ceiling));
    std::set<std::size_t, std::greater<>> sizes;
    for (std::size_t cluster = dice.below(3); cluster < 3; ++cluster) {
      pool.add_jobs("ada", 30, fmt::format("RequestCpus = {}", *sizes.insert(1 + dice.below(5)).first));
    }
    testing::with_cycle(pool, [&](const cycle::Inputs& inputs, const auto&, const cycle::Decisions& decisions) {
      for (const cycle::Grant& grant : decisions.grants) {
        const WireAd ad = granted_ad(inputs, grant);
        EXPECT_FALSE(is_true("RestrictToAuthenticatedIdentity", ad)) << "seed " << seed;
        for (const std::size_t freed_since : {0U, 1U, 7U})
          EXPECT_LE(taken_by_greedy_schedd(ad, sizes, cores + freed_since), ceiling) << "seed " << seed;
        if (sizes.size() == 1) {
          EXPECT_EQ(taken_by_greedy_schedd(ad, sizes, cores),
                    std::min(ceiling, cores) / *sizes.begin() * *sizes.begin())
              << "seed " << seed;
        }
        chains += grant.also_starts.size();
      }
    });
  }
  EXPECT_GT(chains, 100U);
}

TEST(GrantedAd, NeverWeakensASlotsOwnRestrictionAndAddsNoneWithoutALimit) {
  testing::PoolTexts pool;
  pool.add_slots(
      2,
      R"(Cpus = 8; PartitionableSlot = true; RestrictToAuthenticatedIdentity = true; AuthenticatedIdentity = "ada")");
  pool.add_jobs("ada", 1, R"(ConcurrencyLimits = "MatLab")")
      .add_jobs("bo", 1)
      .add_record("ada", 500, "Ceiling = 3")
      .add_record("bo", 600);
  testing::with_cycle(pool, [](const cycle::Inputs& inputs, const auto&, const cycle::Decisions& decisions) {
    ASSERT_EQ(decisions.grants.size(), 2U);
    const WireAd limited = granted_ad(inputs, decisions.grants[0]);
    EXPECT_TRUE(is_true("RestrictToAuthenticatedIdentity", limited));
    EXPECT_EQ(limited.string("MatchedConcurrencyLimits"), "matlab");
    EXPECT_EQ(granted_ad(inputs, decisions.grants[1]).source("RestrictToAuthenticatedIdentity"), "true");
  });
}

TEST(JobAttributes, AreAllThatASlotOrAKnobMayRead) {
  const ads::AdList slots = testing::read_text(R"(
Requirements = Start
Start = Owner != "eve" && TARGET.Length < Hours && MY.Nothing =?= undefined && SubmitterUserPrio < 5
Hours = 3
Offered = {Wish, "Quoted"}

Requirements = Size > 1
Size = 2
)");
  const Site site = site_of("NEGOTIATOR_PRE_JOB_RANK = TARGET.Urgency\nNEGOTIATOR_POST_JOB_RANK =\nPREEMPTION_RANK =");
  EXPECT_THAT(snapshot::job_attributes_for(slots, site.policy),
              ElementsAre("Length", "Owner", "RequestCpus", "RequestDisk", "RequestMemory", "Urgency", "Wish"));
}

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
    submitters.push_back({name, name, "", name, peer.address(), "", 1, true, {0}});
  }
  const testing::TempFile file("");
  Log log({file.path()});
  const Site site = site_of("NEGOTIATOR_MAX_TIME_PER_SUBMITTER = 1");
  Schedds schedds(site, submitters, {}, log);
  schedds.take_requests("", cedar::Clock::time_point::max());
  done.set_value();

  EXPECT_THAT(schedds.failed_submitters(), ElementsAre("0", "1", "2", "3"));
  const std::string& hanging = peers[0].address().text;
  EXPECT_EQ(schedds.silences_after({{hanging, 2}, {peers[4].address().text, 1}}), (Schedds::Silences{{hanging, 3}}));
  const snapshot::Demand demand = schedds.make_demand();
  ASSERT_EQ(demand.ads.size(), 2U);
  EXPECT_TRUE(demand.ads.ad(0).find("Requirements")->value.is_error());
  const auto of_ad = [](std::uint32_t ad) { return ::testing::Field(&snapshot::Request::ad, ad); };
  EXPECT_THAT(demand.submitters[4].requests, ElementsAre(of_ad(0), of_ad(1), of_ad(0)));
  EXPECT_THAT(testing::content_of(file.path()),
              AllOf(HasSubstr("for 0: the peer took too long"), HasSubstr("for 3: it answered 12345")));
}

TEST(UnseenUsage, CountsUntilTheAdsShowItOrItsTimeIsUp) {
  const UnseenUsage::Time start;
  UnseenUsage unseen;
  unseen.expect({start + seconds(20), {{"ada", {3, 3}}, {"bo", {2, 2}}}, {{"matlab", 2}}, {"claim"}});
  const auto usage_with = [&](double of_ada, seconds after) {
    snapshot::Pool pool;
    pool.usage["ada"] = {of_ada, of_ada};
    unseen.advance_to(start + after);
    unseen.add_to(pool);
    return std::array{pool.usage["ada"].weight, pool.usage["bo"].weight, pool.concurrency["matlab"]};
  };
  EXPECT_THAT(usage_with(1, seconds(1)), ElementsAre(3, 2, 2));
  EXPECT_THAT(usage_with(3, seconds(2)), ElementsAre(3, 2, 2));
  EXPECT_THAT(usage_with(1, seconds(3)), ElementsAre(1, 2, 2));
  EXPECT_TRUE(unseen.is_given_out("claim"));
  EXPECT_THAT(usage_with(1, seconds(20)), ElementsAre(1, 0, 0));
  EXPECT_FALSE(unseen.is_given_out("claim"));
}

TEST(Schedule, KeepsTheIntervalAndTheDelayAndRetriesSoon) {
  const Settings settings = site_of("").settings;
  const Schedule::Time start(seconds(1000));
  Schedule schedule;
  EXPECT_LE(schedule.next(settings), start);
  schedule.note_cycle(start, start + seconds(3));
  EXPECT_EQ(schedule.next(settings), start + seconds(60));
  schedule.ask_for_cycle();
  EXPECT_EQ(schedule.next(settings), start + seconds(23));
  for (const int pause : {1, 2, 4, 8, 16, 32, 32}) {
    schedule.note_failure(start);
    EXPECT_EQ(schedule.next(settings), start + seconds(pause));
  }
}

TEST(Settings, KeepTheStateOutsideTheSpoolAndMetricsOff) {
  EXPECT_EQ(state_path(testing::pool_config("SPOOL = /var/spool/condor/")), "/var/spool/condor-updraft/negotiator.db");
  EXPECT_FALSE(site_of("").settings.metrics);
  EXPECT_EQ(site_of("UPDRAFT_METRICS_PORT = 9000").settings.metrics.value_or(cedar::Endpoint()).ip, "127.0.0.1");
}

TEST(Log, KeepsEachMessageOnOneLineAndRotates) {
  const testing::TempFolder folder;
  Log log({folder / "Log", 100});
  log.say("{}", "ada\n01/01/27 00:00:00 forged");
  EXPECT_THAT(testing::content_of(folder / "Log"), HasSubstr(R"(ada\x0A01/01/27)"));
  log.say("{:100}", "long");
  log.say("last");
  EXPECT_THAT(testing::content_of(folder / "Log.old"), HasSubstr("long"));
  EXPECT_THAT(testing::content_of(folder / "Log"), ::testing::MatchesRegex("[0-9/]{8} [0-9:]{8} last\n"));
}

}  // namespace
}  // namespace updraft::daemon
