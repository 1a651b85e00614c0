#pragma once

#include <map>
#include <string>
#include <string_view>

namespace updraft::pool {

/// Amounts by the lower-case name of a concurrency limit.
using ConcurrencyDemand = std::map<std::string, double>;

/// Reads a `ConcurrencyLimits` string such as "matlab, db.main:2". Like HTCondor, it skips a malformed name and
/// takes a malformed amount for 1.
[[nodiscard]] ConcurrencyDemand parse_concurrency_limits(std::string_view limits);

}  // namespace updraft::pool
