// The daemon's parts. tests/live runs the whole between HTCondor's daemons.
#include <gmock/gmock.h>

#include <future>

#include "kernels/cpu/cpu_backend.hpp"
#include "matchmaker/daemon/cycle/open_matches.hpp"
#include "matchmaker/daemon/cycle/unseen_usage.hpp"
#include "matchmaker/daemon/process/schedule.hpp"
#include "matchmaker/daemon/schedds/matched_ad.hpp"
#include "matchmaker/daemon/schedds/schedds.hpp"
#include "matchmaker/pool/job_attributes.hpp"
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

std::shared_ptr<const Site> site_of(std::string_view config) {
  base::Diagnostics warnings;
  return std::make_shared<Site>(
      testing::pool_config(config), [] { return cedar::Credentials(); }, std::nullopt, warnings);
}

bool is_true(const char* attribute, const WireAd& ad, const classad::Ad& target = {}) {
  const classad::Expr* definition = ad.find(attribute);
  return definition != nullptr && classad::Evaluator(classad::Epoch{0}).evaluate(*definition, ad, target).is_true();
}

struct Size {
  std::size_t cores;
  std::size_t memory;
};

/// Claims on all its matches at once, in any order of turns, each time for its first job that fits.
class ModelSchedd {
 public:
  explicit ModelSchedd(std::vector<Size> queue) : queue_(std::move(queue)) {}

  /// `free` may differ from the ad.
  void receive(const WireAd& matched, Size first_job, Size free) {
    const auto named = std::ranges::find_if(
        queue_, [&](Size job) { return job.cores == first_job.cores && job.memory == first_job.memory; });
    ASSERT_NE(named, queue_.end());
    start(named, claims_.emplace_back(matched, free).second);
  }

  std::size_t cores_in_the_end(testing::Dice& dice) {
    while (!claims_.empty()) {
      const auto claim = claims_.begin() + static_cast<std::ptrdiff_t>(dice.below(claims_.size()));
      Size& free = claim->second;
      WireAd rest;
      rest.set("PartitionableSlot", true).set("Cpus", free.cores);
      rest.set_expression("RestrictToAuthenticatedIdentity", claim->first.source("RestrictToAuthenticatedIdentity"));
      const auto next =
          std::ranges::find_if(queue_, [&](Size job) { return job.cores <= free.cores && job.memory <= free.memory; });
      if (next == queue_.end() || is_true("RestrictToAuthenticatedIdentity", rest)) {
        claims_.erase(claim);
      } else {
        start(next, free);
      }
    }
    return taken_;
  }

 private:
  void start(std::vector<Size>::iterator job, Size& free) {
    free = {free.cores - job->cores, free.memory - job->memory};
    taken_ += job->cores;
    queue_.erase(job);
  }

  std::vector<Size> queue_;
  std::vector<std::pair<WireAd, Size>> claims_;
  std::size_t taken_ = 0;
};

/// Machines of one size, and one user with a ceiling.
struct CappedUser {
  CappedUser(int machines, Size size, std::size_t ceiling) : machine(size) {
    pool.add_slots(machines, fmt::format("Cpus = {}; Memory = {}; PartitionableSlot = true", size.cores, size.memory))
        .add_record("ada", 500, fmt::format("Ceiling = {}", ceiling));
  }

  CappedUser& add_jobs(std::size_t count, Size size, std::string_view extra = "") {
    pool.add_jobs(
        "ada", static_cast<int>(count),
        fmt::format(
            "RequestCpus = {}; RequestMemory = {}; Requirements = Cpus >= RequestCpus && Memory >= RequestMemory; {}",
            size.cores, size.memory, extra));
    return add_unseen(count, size);
  }

  CappedUser& add_unseen(std::size_t count, Size size) {
    queue.insert(queue.end(), count, size);
    return *this;
  }

  /// The cores that start after one cycle, in which the schedd may have kept jobs back.
  [[nodiscard]] std::size_t started(std::uint64_t seed = 0, std::size_t freed_since = 0) const {
    ModelSchedd schedd(queue);
    testing::with_cycle(pool, [&](const negotiation::Inputs& saved, const auto&, const auto&) {
      const pool::Demand demand{.ads = saved.demand.ads.copy(),
                                .submitters = saved.demand.submitters,
                                .schedds = saved.demand.schedds,
                                .may_have_unseen = true};
      const negotiation::Inputs inputs{saved.pool, demand, saved.policy, saved.priorities, saved.globals};
      kernels::Workers workers(1);
      for (const negotiation::Match& match :
           negotiation::negotiate(inputs, {*kernels::make_cpu_backend(workers), workers}).matches) {
        const WireAd ad = matched_ad(inputs, match);
        EXPECT_FALSE(is_true("RestrictToAuthenticatedIdentity", ad));
        const ads::ListedAd job = demand.ads.ad(demand.submitters[0].requests[match.request].ad);
        const auto request = [&](const char* name) {
          return static_cast<std::size_t>(job.find(name)->value.as_real());
        };
        schedd.receive(ad, {request("RequestCpus"), request("RequestMemory")},
                       {machine.cores + freed_since, machine.memory});
      }
    });
    testing::Dice dice(seed);
    return schedd.cores_in_the_end(dice);
  }

  testing::PoolTexts pool;
  Size machine;
  std::vector<Size> queue;
};

TEST(MatchedAd, KeepsAScheddWithinTheCeilingWhateverItHasNotShown) {
  std::size_t ceilings = 0;
  std::size_t started = 0;
  for (std::uint64_t seed = 0; seed < testing::seeds(200); ++seed) {
    testing::Dice dice(seed);
    const Size machine{8 + dice.below(24), dice.pick<std::size_t>({4096, 65'536})};
    const std::size_t ceiling = 1 + dice.below(2 * machine.cores);
    CappedUser user(dice.pick({1, 3, 6}), machine, ceiling);
    const auto any_size = [&] {
      return Size{dice.pick<std::size_t>({1, 1, 2, 3, 5, 8}), dice.pick<std::size_t>({128, 256, 1024})};
    };
    for (std::size_t cluster = dice.below(5); cluster < 5; ++cluster) {
      const Size size = any_size();
      user.add_jobs(1 + dice.below(12), size);
    }
    user.add_unseen(5, any_size());
    for (const std::size_t freed_since : {1U, 7U})
      EXPECT_LE(user.started(seed, freed_since), ceiling) << "seed " << seed;
    const std::size_t cores = user.started(seed);
    EXPECT_LE(cores, ceiling) << "seed " << seed;
    ceilings += ceiling;
    started += cores;
  }
  EXPECT_GT(started, ceilings / 2);
}

TEST(MatchedAd, FillsABudgetWithTheJobsThatComeFirst) {
  constexpr Size kMachine{64, 262'144};
  constexpr Size kSmall{1, 128};
  constexpr Size kWide{32, 128};
  EXPECT_EQ(CappedUser(1, kMachine, 32).add_jobs(60, kSmall).add_jobs(1, kWide).started(), 32U);
  EXPECT_EQ(CappedUser(1, kMachine, 34).add_jobs(8, {4, 128}).add_jobs(60, kSmall).started(), 34U);
  EXPECT_EQ(CappedUser(3, {24, 8192}, 32).add_jobs(3, {4, 128}).add_jobs(60, kSmall).add_jobs(1, {20, 128}).started(),
            32U);
  EXPECT_EQ(CappedUser(1, kMachine, 32).add_jobs(20, kSmall).add_unseen(1, kWide).started(), 20U);

  CappedUser constrained(1, kMachine, 32);
  constrained.pool.config = "NEGOTIATOR_JOB_CONSTRAINT = Other =!= true";
  EXPECT_EQ(constrained.add_jobs(60, kSmall).add_jobs(1, kWide, "Other = true").started(), 32U);
}

TEST(Reasons, TellALimitThatIsReachedFromOneThatIsOnlyReserved) {
  const auto reasons = [](int memory, const std::string& config, const char* record) {
    testing::PoolTexts pool{.config = config};
    pool.add_slots(3, fmt::format("Cpus = 8; Memory = {}; PartitionableSlot = true", memory));
    pool.add_jobs("phys.ada", 30, "RequestMemory = 1024").add_record("phys.ada", 500, record);
    return testing::negotiate(pool).idle["phys.ada"].begin()->first;
  };
  const std::string quota = "GROUP_NAMES = phys\nGROUP_QUOTA_phys = 8";
  EXPECT_EQ(reasons(8192, quota, ""), "group quota phys reached");
  EXPECT_EQ(reasons(2048, quota, ""), "group quota phys reserved for this cycle's matches");
  EXPECT_EQ(reasons(8192, "", "Ceiling = 8"), "ceiling reached");
  EXPECT_EQ(reasons(2048, "", "Ceiling = 8"), "ceiling reserved for this cycle's matches");
}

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

TEST(MatchedAd, NeverWeakensASlotsOwnRestrictionAndAddsNoneWithoutALimit) {
  testing::PoolTexts pool;
  pool.add_slots(
      2,
      R"(Cpus = 8; PartitionableSlot = true; RestrictToAuthenticatedIdentity = true; AuthenticatedIdentity = "ada")");
  pool.add_jobs("ada", 1, R"(ConcurrencyLimits = "MatLab")")
      .add_jobs("bo", 1)
      .add_record("ada", 500, "Ceiling = 3")
      .add_record("bo", 600);
  testing::with_cycle(
      pool, [](const negotiation::Inputs& inputs, const auto&, const negotiation::Decisions& decisions) {
        ASSERT_EQ(decisions.matches.size(), 2U);
        const WireAd limited = matched_ad(inputs, decisions.matches[0]);
        EXPECT_TRUE(is_true("RestrictToAuthenticatedIdentity", limited));
        EXPECT_EQ(limited.string("MatchedConcurrencyLimits"), "matlab");
        EXPECT_EQ(matched_ad(inputs, decisions.matches[1]).source("RestrictToAuthenticatedIdentity"), "true");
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
  SlowSchedds slow;
  Schedds schedds(site_of("NEGOTIATOR_MAX_TIME_PER_SUBMITTER = 1"), submitters, slow, log);
  schedds.ask_for_requests("", cedar::Clock::time_point::max());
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
  const std::vector<SubmitterAd> submitters = {{"quick", "quick", "", "a", peers[0].address(), "", 1, true, {0}},
                                               {"slow", "slow", "", "b", peers[1].address(), "", 1, true, {0}}};
  const testing::TempFile file("");
  Log log({file.path()});
  SlowSchedds slow;
  const auto left_out = [&] {
    // With these, a cycle that waited for the schedd would never end.
    Schedds schedds(site_of("NEGOTIATOR_TIMEOUT = 9999\nNEGOTIATOR_MAX_TIME_PER_SUBMITTER = 9999\n"
                            "NEGOTIATOR_MAX_TIME_PER_SCHEDD = 9999"),
                    submitters, slow, log);
    schedds.ask_for_requests("", cedar::Clock::time_point::max());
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

TEST(UnseenUsage, CountsUntilTheAdsShowItOrItsTimeIsUp) {
  const UnseenUsage::Time start;
  UnseenUsage unseen;
  unseen.expect("ada", {3, 3}, start + seconds(20));
  unseen.expect("bo", {2, 2}, start + seconds(20));
  const auto usage_with = [&](double of_ada, seconds after) {
    pool::Pool pool;
    pool.usage["ada"] = {of_ada, of_ada};
    unseen.add_to(pool, start + after);
    return std::array{pool.usage["ada"].weight, pool.usage["bo"].weight};
  };
  EXPECT_THAT(usage_with(1, seconds(1)), ElementsAre(3, 2));
  EXPECT_THAT(usage_with(3, seconds(2)), ElementsAre(3, 2));
  EXPECT_THAT(usage_with(1, seconds(3)), ElementsAre(1, 2));
  EXPECT_THAT(usage_with(1, seconds(20)), ElementsAre(1, 0));
}

/// One match to ada of a machine with 8 free cores, where she runs two jobs already.
class OpenMatch : public ::testing::Test {
 protected:
  static testing::PoolTexts machine_with(const std::vector<int>& running) {
    testing::PoolTexts pool;
    pool.add_slots(1, R"(Name = "slot1@a"; Cpus = 8; Memory = 65536; PartitionableSlot = true)");
    for (const int number : running) {
      pool.add_slots(1,
                     fmt::format(R"(Name = "slot1_{}@a"; State = "Claimed"; RemoteUser = "ada@example.org")", number));
    }
    return pool;
  }

  void match(int jobs, std::string_view record) {
    testing::with_cycle(machine_with({1, 2}).add_jobs("ada", jobs).add_record("ada", 500, record),
                        [&](const negotiation::Inputs& inputs, const auto&, const negotiation::Decisions& decisions) {
                          ASSERT_EQ(decisions.matches.size(), 1U);
                          open.add(inputs, decisions.rejections, {{{decisions.matches[0], "id"}}}, start);
                        });
  }

  double usage_after(int elapsed, const std::vector<int>& running, const std::set<std::string>& unused = {}) {
    const ads::AdList slots = testing::read_text(machine_with(running).slots);
    pool::Pool pool = pool::survey_pool(slots, site->policy, classad::Epoch{0});
    open.settle(pool, unused, start + seconds(elapsed));
    return pool.usage["ada@example.org"].weight;
  }

  const std::shared_ptr<const Site> site = site_of("");
  const OpenMatches::Time start{seconds(1000)};
  OpenMatches open;
};

TEST_F(OpenMatch, CountsNoLongerOnceItsClaimIdIsUsedThoughOtherJobsHaveEnded) {
  match(3, "");
  EXPECT_EQ(usage_after(1, {1, 2}, {"id"}), 5);
  EXPECT_EQ(usage_after(2, {3, 4, 5}), 3);
  EXPECT_THAT(open.claim_ids(start), ::testing::IsEmpty());
}

TEST_F(OpenMatch, UnderACeilingCountsForWhatMayYetStart) {
  match(3, "Ceiling = 8");
  EXPECT_EQ(usage_after(1, {1, 2}, {"id"}), 8);
  EXPECT_EQ(usage_after(2, {2, 3}), 7);
  EXPECT_EQ(usage_after(4, {2, 3, 4, 5}), 7);
  EXPECT_TRUE(open.any_leaves_room());
  EXPECT_EQ(usage_after(6, {2, 3, 4, 5}), 4);
  EXPECT_FALSE(open.any_leaves_room());
}

TEST_F(OpenMatch, LeavesRoomIfItsJobsDoNotFillAMachineThatOthersWaitFor) {
  const auto leaves_room = [&](int of_ada, int of_bob) {
    OpenMatches made;
    testing::with_cycle(machine_with({}).add_jobs("ada", of_ada).add_jobs("bob", of_bob),
                        [&](const negotiation::Inputs& inputs, const auto&, const negotiation::Decisions& decisions) {
                          made.add(inputs, decisions.rejections, {{{decisions.matches.at(0), "id"}}}, start);
                        });
    return made.any_leaves_room();
  };
  EXPECT_TRUE(leaves_room(3, 5));
  EXPECT_FALSE(leaves_room(8, 5));
  EXPECT_FALSE(leaves_room(3, 0));
}

TEST_F(OpenMatch, LeavesRoomForAUserWhoseCeilingIsBelowTheWholeMachine) {
  testing::PoolTexts pool = machine_with({}).add_jobs("ada", 9).add_jobs("bob", 9);
  pool.add_record("ada", 500, "Ceiling = 3").add_record("bob", 900, "Ceiling = 5");
  testing::with_cycle(pool, [&](const negotiation::Inputs& inputs, const auto&, const negotiation::Decisions& made) {
    EXPECT_EQ(made.rejections.at(1).refusal.cause, negotiation::Cause::kSubmitterLimit);
    open.add(inputs, made.rejections, {{{made.matches.at(0), "id"}}}, start);
  });
  EXPECT_TRUE(open.any_leaves_room());
}

TEST_F(OpenMatch, LapsesIfTheScheddNeverUsesIt) {
  match(3, "Ceiling = 5");
  EXPECT_EQ(usage_after(19, {1, 2}, {"id"}), 5);
  EXPECT_THAT(open.claim_ids(start + seconds(19)), ElementsAre("id"));
  EXPECT_EQ(usage_after(20, {1, 2}), 2);
}

/// Cycles that take no time, and that all ask for a follow-up, are due at these seconds.
void expect_cycles_at(const char* config, std::initializer_list<int> times) {
  const Settings settings = site_of(config)->settings;
  const Schedule::Time start(seconds(1000));
  Schedule schedule;
  for (const int elapsed : times) {
    if (elapsed > 0) {
      EXPECT_EQ(schedule.next(settings), start + seconds(elapsed));
    }
    schedule.note_cycle(settings, start + seconds(elapsed), start + seconds(elapsed), true);
  }
}

TEST(Schedule, FollowsUpAFewTimesAndKeepsThePace) { expect_cycles_at("", {0, 2, 4, 6, 8, 10, 12, 60, 62}); }

TEST(Schedule, FollowsUpNoSoonerThanTheSiteAllows) { expect_cycles_at("NEGOTIATOR_CYCLE_DELAY = 25", {0, 25, 50, 75}); }

TEST(Schedule, KeepsTheIntervalAndTheDelayAndRetriesSoon) {
  const Settings settings = site_of("")->settings;
  const Schedule::Time start(seconds(1000));
  Schedule schedule;
  EXPECT_LE(schedule.next(settings), start);
  schedule.note_cycle(settings, start, start + seconds(3));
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
  EXPECT_FALSE(site_of("")->settings.metrics);
  EXPECT_EQ(site_of("UPDRAFT_METRICS_PORT = 9000")->settings.metrics.value_or(cedar::Endpoint()).ip, "127.0.0.1");
}

TEST(Settings, NameWhatTheDaemonDoesNotDoAndTakeOnlyAttributesThatParse) {
  EXPECT_THAT(unsupported_in(testing::pool_config("NEGOTIATOR_INFORM_STARTD = false")), ::testing::IsEmpty());
  for (const std::string knob : {"NEGOTIATOR_INFORM_STARTD", "TCP_FORWARDING_HOST", "DAEMON_SHUTDOWN", "CCB_ADDRESS"}) {
    EXPECT_THAT(unsupported_in(testing::pool_config(knob + " = true")),
                ElementsAre(::testing::Field(&base::Diagnostic::cause, HasSubstr(knob + " is not supported"))));
  }
  EXPECT_THAT(site_of("NEGOTIATOR_ATTRS = Site, Unset, Bad\nSite = \"north\"\nBad = 1 +")->settings.own_attributes,
              ElementsAre(std::pair<const std::string, std::string>("Site", "\"north\"")));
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
