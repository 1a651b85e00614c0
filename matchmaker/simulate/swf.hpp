// The Standard Workload Format of the Parallel Workloads Archive.
#pragma once

#include "host/ads/ad_list.hpp"
#include "host/base/input_file.hpp"
#include "matchmaker/simulate/trace.hpp"

namespace updraft::simulate {

/// By a file's first lines.
[[nodiscard]] bool is_swf(std::string_view head);

/// A job's ad for each record. Users and groups are named by their numbers.
[[nodiscard]] ads::AdList read_swf(base::InputFile& file, std::vector<Dependency>& dependencies);

}  // namespace updraft::simulate
