#include "bench/prepared_pool.hpp"

#include "host/ads/reader.hpp"
#include "host/config/reader.hpp"
#include "matchmaker/accounting/formats/condor_formats.hpp"

namespace updraft::bench {
namespace {

policy::Policy read_policy(const std::filesystem::path& path) {
  config::Config config = policy::default_config();
  base::Diagnostics warnings;
  config::Reader(config, warnings).read_root(path);
  return policy::read_policy(config, warnings);
}

accounting::SubmitterPriorities read_priorities(const std::filesystem::path& path, const policy::Policy& policy) {
  base::Diagnostics warnings;
  return priorities_of(accounting::read_condor_records(path, policy.factor_function(), warnings));
}

}  // namespace

PreparedPool::PreparedPool(std::filesystem::path folder, kernels::Workers& workers)
    : workers_(workers),
      folder_(std::move(folder)),
      policy_(read_policy(folder_ / "negotiator.conf")),
      priorities_(read_priorities(folder_ / "userprio.ads", policy_)) {
  if (pairs() == 0) throw std::invalid_argument(folder_.string() + " has no slots on offer, or no idle jobs");
}

std::shared_ptr<const ads::Table> PreparedPool::read(const char* file) const {
  base::Diagnostics warnings;
  return ads::read_ads(std::array{(folder_ / file).string()}, workers_, warnings);
}

std::size_t PreparedPool::bytes() const { return file_size(folder_ / "slots.ads") + file_size(folder_ / "jobs.ads"); }

LoadedPool::LoadedPool(const PreparedPool& pool, const plan::Engine& engine)
    : binder(pool.match_inputs()),
      plan(plan::make_plan(binder, questions, {}, engine.workers, engine.budget)),
      solver(engine.backend.load(plan.problem)) {
  for (std::size_t job = 0; job < plan.order_of.size(); ++job) {
    queries.push_back({plan.filters[0][job], plan.orders[plan.order_of[job]].kernel_keys});
  }
}

}  // namespace updraft::bench
