#include "matchmaker/daemon/collector/submitter_ads.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "host/cedar/error.hpp"
#include "matchmaker/daemon/collector/pulse.hpp"
#include "matchmaker/policy/review.hpp"

namespace updraft::daemon {
namespace {

using cedar::WireAd;

std::vector<std::int64_t> job_priorities_in(const WireAd& ad, const policy::Policy& policy) {
  if (!policy.uses_global_job_priorities) return {0};
  std::set<std::int64_t, std::greater<>> priorities;
  const std::string listed = ad.string("JobPrioArray");
  for (const std::string_view item : base::list_items(listed)) {
    std::int64_t priority = 0;
    std::from_chars(item.begin(), item.end(), priority);
    priorities.insert(priority);
  }
  if (priorities.empty()) return {INT32_MIN};
  return {priorities.begin(), priorities.end()};
}

double jobs_in(const WireAd& ad, const std::string& state, bool is_weighted) {
  const double count = ad.number(state + "Jobs").value_or(0);
  return std::clamp<double>(is_weighted ? ad.number("Weighted" + state + "Jobs").value_or(count) : count, 0, INT32_MAX);
}

/// Throws `cedar::WireError` for one that cannot be served.
SubmitterAd submitter_in(const WireAd& ad, const Site& site, config::Version version) {
  const std::string name = ad.string("Name");
  if (name.starts_with("DedicatedScheduler@")) throw cedar::WireError("parallel jobs are not supported, and stay idle");
  if (name.empty() ||
      std::ranges::any_of(name, [](char c) { return static_cast<unsigned char>(c) <= ' ' || c == '\x7F'; })) {
    throw cedar::WireError("its name is not valid");
  }
  const bool is_weighted = site.policy.uses_weighted_demand;
  const bool takes_capability = policy::Knobs(site.config).boolean("SEC_ENABLE_MATCH_PASSWORD_AUTHENTICATION");
  return {site.policy.submitter_name(name),
          name,
          ad.string("SubmitterTag"),
          ad.string("ScheddName"),
          cedar::Address::parse(ad.string("ScheddIpAddr")),
          takes_capability ? ad.string("Capability") : "",
          jobs_in(ad, "Idle", is_weighted) + jobs_in(ad, "Running", is_weighted),
          jobs_in(ad, "Idle", false),
          job_priorities_in(ad, site.policy),
          ad.number("UpdateSequenceNumber").value_or(0),
          version >= policy::kHidesNewJobs};
}

}  // namespace

std::vector<SubmitterAd> fetch_submitters(const clients::AdSource& collector, const Site& site, Log& log,
                                          Occasion occasion) {
  const auto& constraint = site.policy.submitter_constraint;
  WireAd query = clients::query_for("Submitter", constraint ? constraint->source : "true");
  query.set("SendPrivateAttributes", true);
  query.set("Projection",
            "Name ScheddName ScheddIpAddr SubmitterTag Capability CondorVersion JobPrioArray IdleJobs RunningJobs "
            "WeightedIdleJobs WeightedRunningJobs SkipMatchmaking UpdateSequenceNumber");
  std::vector<SubmitterAd> submitters;
  for (const WireAd& ad : collector.ads(cedar::Command::kQuerySubmitters, query)) {
    if (jobs_in(ad, "Idle", false) + jobs_in(ad, "Running", false) == 0) continue;
    if (ad.number("SkipMatchmaking").value_or(0) != 0) {
      if (occasion == Occasion::kCycle)
        log.say("Skipping submitter {} for this negotiation cycle (SkipMatchmaking=true)", ad.string("Name"));
      continue;
    }
    const config::Version version = note_version("the schedd " + ad.string("ScheddName"), ad, log);
    try {
      submitters.push_back(submitter_in(ad, site, version));
    } catch (const cedar::WireError& error) {
      log.once(fmt::format("the submitter {} is left out: {}", ad.string("Name"), error.what()));
    }
  }
  const auto place = [](const SubmitterAd& ad) { return std::tie(ad.schedd_name, ad.schedd.text, ad.name); };
  std::ranges::sort(submitters, {}, place);
  submitters.erase(std::ranges::unique(submitters, {}, place).begin(), submitters.end());
  return submitters;
}

}  // namespace updraft::daemon
