#include "matchmaker/daemon/unseen_usage.hpp"

#include <algorithm>

namespace updraft::daemon {
namespace {

template <class Amount, class SizeOf>
void drop_seen(std::map<std::string, Amount>& expected, const std::map<std::string, Amount>& seen,
               const SizeOf& size_of) {
  std::erase_if(expected, [&](const auto& entry) {
    const auto found = seen.find(entry.first);
    return std::invoke(size_of, found != seen.end() ? found->second : Amount()) >= std::invoke(size_of, entry.second);
  });
}

}  // namespace

void UnseenUsage::advance_to(Time now) {
  std::erase_if(expectations_, [&](const Expectation& expectation) { return expectation.until <= now; });
}

bool UnseenUsage::is_given_out(const std::string& claim_id) const {
  return std::ranges::any_of(expectations_,
                             [&](const Expectation& expectation) { return expectation.claim_ids.contains(claim_id); });
}

void UnseenUsage::add_to(snapshot::Pool& pool) {
  for (Expectation& expectation : expectations_) {
    drop_seen(expectation.usage, pool.usage, &accounting::Usage::weight);
    drop_seen(expectation.concurrency, pool.concurrency, std::identity());
  }
  for (const Expectation& expectation : expectations_) {
    for (const auto& [name, usage] : expectation.usage) {
      if (accounting::Usage& seen = pool.usage[name]; seen.weight < usage.weight) seen = usage;
    }
    for (const auto& [name, amount] : expectation.concurrency)
      pool.concurrency[name] = std::max(pool.concurrency[name], amount);
  }
}

}  // namespace updraft::daemon
