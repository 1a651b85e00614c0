#include "matchmaker/daemon/cycle/unseen_usage.hpp"

namespace updraft::daemon {

void UnseenUsage::add_to(pool::Pool& pool, Time now) {
  std::erase_if(expectations_, [&](const Expectation& expectation) { return expectation.until <= now; });
  for (Expectation& expectation : expectations_) {
    std::erase_if(expectation.usage, [&](const auto& entry) {
      const auto seen = pool.usage.find(entry.first);
      return seen != pool.usage.end() && seen->second.weight >= entry.second.weight;
    });
  }
  for (const Expectation& expectation : expectations_) {
    for (const auto& [name, usage] : expectation.usage) {
      if (accounting::Usage& seen = pool.usage[name]; seen.weight < usage.weight) seen = usage;
    }
  }
}

}  // namespace updraft::daemon
