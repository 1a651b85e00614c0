#include "matchmaker/pool/jobs/concurrency_demand.hpp"

#include <cstdlib>

#include "host/base/ascii.hpp"

namespace updraft::pool {

ConcurrencyDemand parse_concurrency_limits(std::string_view limits) {
  ConcurrencyDemand demand;
  for (const std::string_view item : base::list_items(limits)) {
    const std::string_view name = item.substr(0, item.find(':'));
    const std::size_t dot = name.find('.');
    if (!base::is_name(name.substr(0, dot)) ||
        (dot != std::string_view::npos && !base::is_name(name.substr(dot + 1)))) {
      continue;
    }
    const double amount = name == item ? 1 : std::strtod(std::string(item.substr(name.size() + 1)).c_str(), nullptr);
    demand[base::lower(name)] += amount > 0 ? amount : 1;
  }
  return demand;
}

}  // namespace updraft::pool
