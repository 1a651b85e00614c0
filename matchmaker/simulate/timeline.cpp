#include "matchmaker/simulate/timeline.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "matchmaker/negotiation/group_quotas.hpp"
#include "matchmaker/shares/division.hpp"

namespace updraft::simulate {
namespace {

/// Gives `add` each period that the time from `from` to `until` touches, with the fraction of it that is covered.
template <class Add>
void spread(std::int64_t from, std::int64_t until, std::int64_t length, const Add& add) {
  for (std::int64_t start = from / length * length; start < until; start += length) {
    add(static_cast<std::size_t>(start / length),
        static_cast<double>(std::min(until, start + length) - std::max(from, start)) / static_cast<double>(length));
  }
}

/// At rest, HTCondor's submitters hold shares that go by the inverse root of their factors, within their group's quota.
shares::Tree condor_tree(const Replayed& replayed, const policy::Policy& policy,
                         std::span<const std::uint32_t> accounts) {
  shares::Tree tree{{{"all", 1}}, {}};
  std::map<std::pair<shares::NodeId, std::string>, shares::NodeId> known;
  const auto child = [&](shares::NodeId parent, const std::string& name, double shares) {
    const auto [entry, added] = known.try_emplace({parent, name}, tree.nodes.size());
    if (added) tree.nodes.push_back({name, shares, parent});
    if (added) tree.nodes[parent].children.push_back(entry->second);
    return entry->second;
  };
  const std::vector<negotiation::GroupQuota> quotas = negotiation::assign_quotas(policy, replayed.cores);
  for (const std::uint32_t account : accounts) {
    const std::string& submitter = replayed.accounts[account].submitter;
    const policy::GroupId group = policy.groups.group_of(submitter);
    tree.leaf_of.push_back(child(child(shares::kRoot, policy.groups[group].name, quotas[group].own), submitter,
                                 1 / std::sqrt(replayed.factors[account])));
  }
  return tree;
}

/// `period.target` comes with what each account wanted.
void set_targets(Period& period, const Replayed& replayed, const policy::Policy& policy, const shares::Rules& rules) {
  auto numbers =
      ads::indices_where(replayed.accounts.size(), [&](std::uint32_t account) { return period.target[account] != 0; });
  const auto accounts = base::mapped(numbers, [&](std::uint32_t account) { return &replayed.accounts[account]; });
  const shares::Tree tree = std::holds_alternative<shares::CondorRules>(rules)
                                ? condor_tree(replayed, policy, numbers)
                                : grow_tree(rules, {}, accounts, nullptr);
  std::vector<double> demands(tree.nodes.size());
  for (std::size_t i = 0; i < numbers.size(); ++i) demands[tree.leaf_of[i]] += period.target[numbers[i]];
  const shares::Division division =
      divide(tree, demands, std::reduce(period.delivered.begin(), period.delivered.end()));
  for (std::size_t i = 0; i < numbers.size(); ++i)
    period.target[numbers[i]] *= division.quotas[tree.leaf_of[i]] / demands[tree.leaf_of[i]];
}

}  // namespace

Timeline timeline_of(const Replayed& replayed, const policy::Policy& policy, std::int64_t period_seconds) {
  std::int64_t end = 0;
  for (const Fate& job : replayed.jobs) end = std::max(end, job.started ? *job.started + job.duration : 0);
  const auto periods = static_cast<std::size_t>((end + period_seconds - 1) / period_seconds);
  const std::vector<double> zeros(replayed.accounts.size());
  Timeline timeline{
      period_seconds, std::vector<double>(periods),
      std::vector(std::max<std::size_t>(policy.partitions.size(), 1), std::vector(periods, Period{zeros, zeros}))};
  for (const Fate& job : replayed.jobs) {
    if (!job.started) continue;
    std::vector<Period>& own = timeline.partitions[job.partition];
    spread(job.submitted, *job.started, period_seconds,
           [&](std::size_t period, double part) { timeline.idle_jobs[period] += part; });
    spread(job.submitted, *job.started + job.duration, period_seconds,
           [&](std::size_t period, double part) { own[period].target[job.account] += part * job.cores; });
    spread(*job.started, *job.started + job.duration, period_seconds,
           [&](std::size_t period, double part) { own[period].delivered[job.account] += part * job.cores; });
  }
  for (std::size_t index = 0; index < timeline.partitions.size(); ++index) {
    const shares::Rules rules = policy.partitions.empty() ? shares::Rules() : policy.partitions[index].rules;
    for (Period& period : timeline.partitions[index]) set_targets(period, replayed, policy, rules);
  }
  return timeline;
}

}  // namespace updraft::simulate
