#include "matchmaker/daemon/cycle/unseen_usage.hpp"

#include <algorithm>

namespace updraft::daemon {

void UnseenUsage::expect(const BySubmitter& usage, const pool::ConcurrencyDemand& concurrency, Time until) {
  usage_.clear();
  concurrency_.clear();
  for (const auto& [name, held] : usage) {
    if (held.weight > 0) usage_.emplace(name, Expected{held.weight, held.weight, held.slots / held.weight});
  }
  for (const auto& [name, amount] : concurrency) {
    if (amount > 0) concurrency_.emplace(name, Expected{amount});
  }
  until_ = until;
}

void UnseenUsage::add_to(pool::Pool& pool, Time now) {
  if (now >= until_) expect({}, {}, until_);
  // What has been seen once is not missing again when its job ends.
  const auto still_missing = [](Expected& expected, double shown) {
    return expected.missing = std::clamp(expected.total - shown, 0.0, expected.missing);
  };
  for (auto& [name, expected] : usage_) {
    const auto shown = pool.usage.find(name);
    const double weight = still_missing(expected, shown != pool.usage.end() ? shown->second.weight : 0);
    if (weight > 0) pool.usage[name] += {weight * expected.slots_per_weight, weight};
  }
  for (auto& [name, expected] : concurrency_) {
    double& amount = pool.concurrency[name];
    amount += still_missing(expected, amount);
  }
}

void UnseenUsage::note_match(const std::string& submitter, double weight, const pool::ConcurrencyDemand& concurrency) {
  if (const auto found = usage_.find(submitter); found != usage_.end()) found->second.total += weight;
  for (const auto& [name, amount] : concurrency) {
    if (const auto found = concurrency_.find(name); found != concurrency_.end()) found->second.total += amount;
  }
}

}  // namespace updraft::daemon
