#pragma once

#include <set>

#include "host/ads/ad_list.hpp"
#include "matchmaker/policy/policy.hpp"

namespace updraft::pool {

struct PrecedesIgnoringCase {
  bool operator()(const std::string& left, const std::string& right) const {
    return base::compare_ignoring_case(left, right) < 0;
  }
};

using AttributeNames = std::set<std::string, PrecedesIgnoringCase>;

/// The attributes of jobs that a cycle may read, apart from those that the jobs' own expressions refer to. A schedd
/// must tell jobs apart by them, and send them.
///
/// The jobs are not known yet, and one may refer to any attribute of a slot. So, as in HTCondor, all of those count.
[[nodiscard]] AttributeNames job_attributes_for(const ads::AdList& slots, const policy::Policy& policy);

}  // namespace updraft::pool
