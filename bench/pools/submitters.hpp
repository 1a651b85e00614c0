// Users, their groups and their queue.
#pragma once

#include <functional>

#include "bench/pools/ad.hpp"
#include "bench/pools/writer.hpp"

namespace updraft::bench {

struct Submitter {
  std::string owner;
  std::string group;  ///< May be empty.

  [[nodiscard]] std::string name() const { return group.empty() ? owner : group + '.' + owner; }
};

/// The prefix with 0, with 1, and so on.
[[nodiscard]] std::vector<std::string> numbered(std::string_view prefix, std::size_t count);

/// Configures groups that share their parent's quota equally, and returns their full names. The root's name is empty.
std::vector<std::string> add_groups(Writer& pool, const std::string& parent, std::vector<std::string> names);

/// Each is in one of the groups, if there are any, and has a priority from 500 to 500,000.
std::vector<Submitter> add_submitters(Writer& pool, std::size_t count, const std::vector<std::string>& groups = {});

/// A job's Requirements: its wishes, and then what condor_submit adds to them.
[[nodiscard]] std::string requirements(std::vector<std::string> wishes);

struct Queue {
  std::size_t clusters;
  std::size_t jobs;                                ///< Roughly. A few clusters have most of them.
  std::function<Ad(const Submitter&)> of_cluster;  ///< The first submitters have the most clusters.
  std::function<Ad()> of_job = [] { return Ad(); };
};

/// Idle jobs, which have what a schedd needs besides the attributes that `queue` gives them.
void add_queue(Writer& pool, const std::vector<Submitter>& submitters, const Queue& queue);

}  // namespace updraft::bench
