#include "matchmaker/daemon/schedds/matched_ad.hpp"

#include <fmt/core.h>

#include "matchmaker/negotiation/inputs.hpp"

namespace updraft::daemon {
namespace {

using cedar::WireAd;
using negotiation::Inputs;
using negotiation::Match;

/// A schedd copies these two attributes into the ad of whatever a claim leaves of the slot, and evaluates them there.
/// While the first is true, only jobs of the user that the second names may take it.
void stop_leftovers(WireAd& ad, const std::string& when) {
  const auto own = [&](const char* attribute) {
    return std::string(ad.source(attribute).empty() ? "undefined" : ad.source(attribute));
  };
  const std::string stops = fmt::format("(PartitionableSlot =?= true && UpdraftGrant =!= true && ({}))", when);
  const std::string restriction = own("RestrictToAuthenticatedIdentity");
  ad.set_expression("RestrictToAuthenticatedIdentity", fmt::format("{} ? true : {}", stops, restriction));
  ad.set_expression("AuthenticatedIdentity",
                    fmt::format(R"({} ? "grant is spent" : {})", stops, own("AuthenticatedIdentity")));
  ad.set("UpdraftGrant", true);
}

/// If the job that we name has a match already, the schedd picks any other that fits. So the slot refuses larger ones.
void admit_only(WireAd& ad, double cores) {
  ad.set_expression("UpdraftSlotRequirements", std::string(ad.source("Requirements")));
  ad.set_expression("Requirements", fmt::format("UpdraftSlotRequirements && (TARGET.RequestCpus ?: 1) <= {}", cores));
}

}  // namespace

std::string matched_limits(const Inputs& inputs, const Match& match) {
  const ads::ListedAd job = inputs.job_of(match.submitter, match.request);
  const classad::Expr* limits = job.find("ConcurrencyLimits");
  if (limits == nullptr) return "";
  return base::lower(
      classad::Evaluator(inputs.globals).evaluate(*limits, job, inputs.pool.ads.ad(match.candidate)).string_or(""));
}

WireAd matched_ad(const Inputs& inputs, const Match& match) {
  WireAd ad;
  inputs.pool.ads.for_each_text(match.candidate, [&](const classad::Name& name, std::string_view source) {
    ad.set_expression(name.spelling(), source);
  });
  for (const auto& [name, knob] : inputs.policy.match_expressions) ad.set_expression(name, knob.source);
  if (inputs.policy.forces_slot_weight || ad.source("SlotWeight").empty())
    ad.set_expression("SlotWeight", inputs.policy.slot_weight.source);
  ad.erase("MatchedConcurrencyLimits");
  if (const std::string limits = matched_limits(inputs, match); !limits.empty())
    ad.set("MatchedConcurrencyLimits", limits);

  const policy::GroupTree& groups = inputs.policy.groups;
  ad.erase("RemoteGroup");
  if (groups.has_named_groups())
    ad.set("RemoteGroup", groups[groups.group_of(inputs.demand.submitters[match.submitter].name)].name);
  ad.set("RemoteNegotiatingGroup", groups[match.group.value_or(policy::kRootGroup)].name);
  ad.set("RemoteAutoregroup", groups.any_autoregroup() && !match.group);

  // Of a slot with a consumption policy, the cycle has given out the rest itself.
  const pool::CandidateSlot& candidate = inputs.pool.candidates[match.candidate];
  if (!match.is_limited && !candidate.has_consumption_policy) return ad;
  const double cores = dynamic_size_of(inputs, match, match.request).cores;
  admit_only(ad, cores);
  // More cores than the first job should have left show that the ad was stale, and that the count would be off.
  const double least = match.budget || candidate.has_consumption_policy ? match.cores_to_go_on : 0;
  const bool may_go_on = std::isfinite(least) && std::isfinite(cores);
  stop_leftovers(ad, may_go_on ? fmt::format("Cpus < {} || Cpus > {}", least, candidate.cores - cores) : "true");
  return ad;
}

}  // namespace updraft::daemon
