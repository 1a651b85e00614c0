#include "matchmaker/daemon/publish/listings.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>

namespace updraft::daemon {
namespace {

using accounting::Record;
using cedar::WireAd;
using policy::GroupId;

void add_usage(WireAd& ad, const Record& record) {
  ad.set("ResourcesUsed", std::llround(record.in_use.slots)).set("WeightedResourcesUsed", record.in_use.weight);
  ad.set("AccumulatedUsage", record.accumulated.slots).set("WeightedAccumulatedUsage", record.accumulated.weight);
  ad.set("BeginUsageTime", record.usage_began).set("LastUsageTime", record.last_used);
}

void add_group(WireAd& ad, const policy::Group& group, const GroupFigures& figures) {
  ad.set("ConfigQuota", group.configured_quota).set("EffectiveQuota", figures.quota);
  ad.set("SubtreeQuota", figures.subtree_quota).set("Requested", figures.requested);
  ad.set("SurplusPolicy", group.autoregroup ? "regroup" : group.accepts_surplus ? "byquota" : "no");
}

Record rolled_up(const Listing& listing, GroupId id) {
  const policy::Group& group = listing.site.policy.groups[id];
  const auto own = listing.records.find(group.name);
  Record sum = own != listing.records.end() ? own->second : Record();
  for (const GroupId child : group.children) {
    const Record below = rolled_up(listing, child);
    sum.in_use += below.in_use;
    sum.accumulated += below.accumulated;
    sum.usage_began = std::min(sum.usage_began, below.usage_began);
    sum.last_used = std::max(sum.last_used, below.last_used);
  }
  return sum;
}

void add_numbered(WireAd& all, const WireAd& one, std::size_t number) {
  for (const classad::Name& name : one.names()) {
    all.set_expression(fmt::format("{}{}", name.spelling(), number), one.source(name.spelling()));
  }
}

WireAd figures_of(const CycleFigures& cycle, std::int64_t previous_end) {
  std::size_t rejections = 0;
  for (const auto& [cause, count] : cycle.rejections) rejections += count;
  WireAd ad;
  const auto set = [&](const std::string& name, const auto& value) { ad.set("LastNegotiationCycle" + name, value); };
  set("Time", cycle.start);
  set("End", cycle.end);
  set("Duration", cycle.end - cycle.start);
  set("Period", previous_end > 0 ? cycle.end - previous_end : 0);
  set("TotalSlots", cycle.slots);
  set("TrimmedSlots", cycle.candidates);
  set("CandidateSlots", cycle.candidates);
  set("NumSchedulers", cycle.schedds);
  set("ActiveSubmitterCount", cycle.submitters);
  set("NumIdleJobs", cycle.idle_jobs);
  set("NumJobsConsidered", cycle.matches + rejections);
  set("Matches", cycle.matches);
  set("Rejections", rejections);
  set("SubmittersFailed", fmt::to_string(fmt::join(cycle.failed_submitters, ", ")));
  return ad;
}

/// Those of DaemonCore's statistics that sites watch. The duty cycle is the part of the time that cycles take.
void add_own_statistics(WireAd& ad, std::int64_t started, const std::deque<CycleFigures>& cycles) {
  const std::int64_t now = std::time(nullptr);
  const auto percent_of_age = 100.0 / static_cast<double>(std::max<std::int64_t>(now - started, 1));
  std::int64_t image_pages = 0;
  std::int64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> image_pages >> resident_pages;
  const std::int64_t page_kib = ::sysconf(_SC_PAGESIZE) / 1024;
  ad.set("MonitorSelfTime", now).set("MonitorSelfAge", now - started);
  ad.set("MonitorSelfCPUUsage", static_cast<double>(std::clock()) / CLOCKS_PER_SEC * percent_of_age);
  ad.set("MonitorSelfImageSize", image_pages * page_kib).set("MonitorSelfResidentSetSize", resident_pages * page_kib);
  double busy = 0;
  for (const CycleFigures& cycle : cycles) {
    for (const auto& [phase, seconds] : cycle.seconds) busy += seconds;
  }
  const std::int64_t since = cycles.empty() ? started : cycles.back().start;
  ad.set("RecentDaemonCoreDutyCycle",
         std::min(1.0, busy / static_cast<double>(std::max<std::int64_t>(now - since, 1))));
}

}  // namespace

bool Listing::shows(const std::string& name) const {
  const auto record = records.find(name);
  return record != records.end() && (!record->second.is_group || site.policy.groups.find(name));
}

WireAd Listing::ad_of(const std::string& name) const {
  const Record& record = records.at(name);
  const policy::GroupTree& groups = site.policy.groups;
  WireAd ad;
  ad.set("Name", name).set("IsAccountingGroup", record.is_group).set("LastUpdate", record.updated.value_or(0));
  ad.set("Priority", record.effective_priority()).set("PriorityFactor", record.factor);
  ad.set("Ceiling", record.ceiling.value_or(-1)).set("Floor", record.floor);
  add_usage(ad, record);
  const auto served = last_cycle.submitters.find(name);
  const negotiation::Entitlement entitlement =
      served != last_cycle.submitters.end() ? served->second : negotiation::Entitlement();
  ad.set("SubmitterShare", entitlement.share).set("SubmitterLimit", entitlement.weight);
  if (!record.is_group) return ad.set("AccountingGroup", groups[groups.group_of(name)].name);
  const policy::Group& group = groups[groups.find(name).value_or(policy::kRootGroup)];
  const auto figures = last_cycle.groups.find(group.name);
  add_group(ad, group, figures != last_cycle.groups.end() ? figures->second : GroupFigures());
  return ad.set("AccountingGroup", groups[group.parent].name).set("HierWeightedResourcesUsed", record.subtree_in_use);
}

WireAd Listing::numbered(Groups groups) const {
  WireAd all;
  std::size_t count = 0;
  for (GroupId id = 0; id < site.policy.groups.size(); ++id) {
    if (!records.contains(site.policy.groups[id].name)) continue;
    WireAd ad = ad_of(site.policy.groups[id].name);
    if (groups == Groups::kRolledUp) add_usage(ad.set("Priority", 0.0), rolled_up(*this, id));
    add_numbered(all, ad, ++count);
  }
  for (const auto& [name, record] : records) {
    if (!record.is_group) add_numbered(all, ad_of(name), ++count);
  }
  for (const auto& [limit, amount] : last_cycle.concurrency) {
    std::string attribute = "ConcurrencyLimit_" + limit;
    std::ranges::replace(attribute, '.', '_');
    if (base::is_name(attribute)) all.set(attribute, amount);
  }
  return all.set("NumSubmittors", count).set("LastUpdate", last_update(records).value_or(0));
}

WireAd resource_list(const CycleReport& last_cycle, const std::string& submitter) {
  WireAd all;
  const auto held = last_cycle.claimed.find(submitter);
  if (held == last_cycle.claimed.end()) return all;
  for (std::size_t count = 0; const clients::ClaimedSlot& slot : held->second) {
    add_numbered(all, WireAd().set("Name", slot.name).set("StartTime", slot.since), ++count);
  }
  return all;
}

WireAd negotiator_ad(const Site& site, const std::string& address, std::int64_t started,
                     const std::deque<CycleFigures>& cycles) {
  WireAd ad;
  for (const auto& [name, source] : site.settings.own_attributes) ad.set_expression(name, source);
  ad.set("MyType", "Negotiator").set("Name", site.settings.name).set("Machine", site.config.value("FULL_HOSTNAME"));
  ad.set("MyAddress", address).set("NegotiatorIpAddr", address).set("DaemonStartTime", started);
  ad.set("CondorVersion", cedar::kVersion).set("CondorPlatform", "$CondorPlatform: X86_64-Updraft $");
  ad.set("MyCurrentTime", std::time(nullptr)).set("UpdraftVersion", UPDRAFT_RELEASE);
  add_own_statistics(ad, started, cycles);
  for (std::size_t age = 0; age < std::min(cycles.size(), site.settings.cycles_in_ad); ++age) {
    add_numbered(ad, figures_of(cycles[age], age + 1 < cycles.size() ? cycles[age + 1].end : 0), age);
  }
  return ad;
}

}  // namespace updraft::daemon
