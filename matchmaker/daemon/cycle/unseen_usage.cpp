#include "matchmaker/daemon/cycle/unseen_usage.hpp"

namespace updraft::daemon {

void UnseenUsage::add_to(pool::Pool& pool, Time now) {
  std::erase_if(expected_, [&](const auto& entry) {
    const auto& [usage, until] = entry.second;
    const bool is_missing = until > now && pool.usage[entry.first].weight < usage.weight;
    if (is_missing) pool.usage[entry.first] = usage;
    return !is_missing;
  });
}

}  // namespace updraft::daemon
