// The real CUDA back end on the PTX interpreter, which fails at each of its calls in turn.
#include <gmock/gmock.h>

#include "kernels/auto/auto_backend.hpp"
#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/cuda/cuda_backend.hpp"
#include "tests/ptx/control.hpp"
#include "tests/support/command.hpp"
#include "tests/support/files.hpp"
#include "tests/support/pools.hpp"

namespace updraft::testing {
namespace {

using ::testing::HasSubstr;

/// It asks for bit rows, ranks, and lists among all slots and among a part.
PoolTexts varied_pool() {
  PoolTexts pool{.config = "NEGOTIATOR_PRE_JOB_RANK = 0\n"};
  for (int rack = 0; rack < 20; ++rack) pool.add_slots(30, "Rack = " + std::to_string(rack));
  for (int near = 0; near < 70; ++near) {
    pool.add_jobs("ada", near == 0 ? 200 : 1, "Rank = -(Rack - Near) * (Rack - Near); Near = " + std::to_string(near));
  }
  return pool;
}

/// Its slots are carved, and their ranks read usage, so columns and scalars go to the device again between calls.
PoolTexts moving_pool() {
  PoolTexts pool{
      .config = "NEGOTIATOR_PRE_JOB_RANK = -Cpus\nNEGOTIATOR_POST_JOB_RANK = Rack * SubmitterUserResourcesInUse\n"};
  for (int rack = 0; rack < 3; ++rack) {
    pool.add_slots(1, R"(PartitionableSlot = true; Cpus = 4; MachineResources = "Cpus";
                         ConsumptionCpus = TARGET.RequestCpus; Rack = )" +
                          std::to_string(rack));
  }
  return pool.add_jobs("ada", 2, "RequestCpus = 3").add_jobs("ada", 3, "RequestCpus = 2");
}

class DeviceFaults : public ::testing::Test {
 protected:
  void TearDown() override { ptx::mend(); }

  /// The calls that `work` makes if nothing fails.
  static std::size_t calls_of(const std::function<void()>& work) {
    ptx::take_counts();
    work();
    return ptx::take_counts().calls;
  }

  [[nodiscard]] std::unique_ptr<kernels::Backend> eager_auto() {
    const auto warn = [this](const std::string& cause) { warnings.push_back(cause); };
    return kernels::make_auto_backend(kernels::make_cpu_backend(workers),
                                      {{kernels::make_cuda_backend, warn, [this] { return now; }}, 0});
  }

  void expect_decisions_of_the_cpu(const PoolTexts& pool);

  kernels::Workers workers{1};
  std::vector<std::string> warnings;
  kernels::Duration now{};
};

void DeviceFaults::expect_decisions_of_the_cpu(const PoolTexts& pool) {
  const Outcome expected = negotiate(pool);
  const std::size_t calls = calls_of([&] { static_cast<void>(negotiate(pool, {*eager_auto(), workers})); });
  ASSERT_THAT(warnings, ::testing::IsEmpty());
  for (const ptx::Fault fault : {ptx::Fault::kPassing, ptx::Fault::kLasting}) {
    for (std::size_t call = 0; call < calls; ++call) {
      ptx::fail_at(call, fault);
      const Outcome outcome = negotiate(pool, {*eager_auto(), workers});
      ptx::mend();
      ASSERT_TRUE(outcome.matches == expected.matches) << "call " << call;
      ASSERT_EQ(outcome.idle, expected.idle) << "call " << call;
    }
  }
  // Only the failure to release something goes without a word.
  EXPECT_GT(warnings.size(), 2 * calls * 3 / 4);
  EXPECT_THAT(warnings, ::testing::Each(::testing::EndsWith("; going on with the CPU")));
}

TEST_F(DeviceFaults, LeaveAutoWithTheDecisionsOfTheCpu) { expect_decisions_of_the_cpu(varied_pool()); }
TEST_F(DeviceFaults, DoSoWhileValuesMove) { expect_decisions_of_the_cpu(moving_pool()); }

TEST_F(DeviceFaults, EndACommandOnCudaWithStatusOne) {
  const PoolTexts pool = varied_pool();
  const TempFile slots(pool.slots);
  const TempFile jobs(pool.jobs);
  const auto run = [&](const char* backend) {
    return updraft({"match", "--top", "2", "--backend", backend, "--slots", slots.path(), "--jobs", jobs.path()});
  };
  const std::string expected = run("cpu").out;
  const std::size_t calls = calls_of([&] { EXPECT_EQ(run("cuda").out, expected); });
  std::size_t failures = 0;
  for (std::size_t call = 0; call < calls; ++call) {
    ptx::fail_at(call, ptx::Fault::kLasting);
    const Finished finished = run("cuda");
    ptx::mend();
    ASSERT_EQ(finished.status, finished.out == expected ? 0 : 1) << "call " << call;
    if (finished.status == 0) continue;
    ++failures;
    ASSERT_THAT(finished.err, HasSubstr("updraft: error: CUDA: "));
  }
  EXPECT_GT(failures, calls / 2);
}

TEST_F(DeviceFaults, ThatPassLeakNothingAndAreForgiven) {
  const PoolTexts pool = varied_pool();
  const std::size_t allocations = ptx::live_allocations();
  const auto backend = eager_auto();
  const auto cycle = [&] {
    static_cast<void>(negotiate(pool, {*backend, workers}));
    return backend->name();
  };
  EXPECT_EQ(cycle(), "cuda");
  ptx::fail_at(calls_of(cycle) / 2, ptx::Fault::kPassing);
  EXPECT_EQ(cycle(), "cpu");
  EXPECT_EQ(ptx::live_allocations(), allocations);
  EXPECT_EQ(cycle(), "cpu");
  now += kernels::DeviceKeeper::kFirstPause;
  EXPECT_EQ(cycle(), "cuda");
  EXPECT_EQ(warnings.size(), 1U);
}

}  // namespace
}  // namespace updraft::testing
