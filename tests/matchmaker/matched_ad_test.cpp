// What a schedd may start on the ad that it is sent.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "kernels/cpu/cpu_backend.hpp"
#include "matchmaker/daemon/schedds/matched_ad.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/files.hpp"
#include "tests/support/pools.hpp"

namespace updraft::daemon {
namespace {

using cedar::WireAd;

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

}  // namespace
}  // namespace updraft::daemon
