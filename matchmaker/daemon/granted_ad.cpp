#include "matchmaker/daemon/granted_ad.hpp"

#include <fmt/core.h>

#include "matchmaker/cycle/pieces.hpp"

namespace updraft::daemon {
namespace {

using cedar::WireAd;
using cycle::Grant;
using cycle::Inputs;
using cycle::Piece;

const std::vector<snapshot::Request>& requests_of(const Inputs& inputs, const Grant& grant) {
  return inputs.demand.submitters[grant.submitter].requests;
}

/// Weighs a submitter's requests as pieces of one granted slot.
class Scale {
 public:
  Scale(const Inputs& inputs, const Grant& grant) : inputs_(inputs), grant_(grant), pieces_(inputs) {}

  Piece piece(std::size_t request) {
    return pieces_.piece(inputs_.pool.offers[grant_.offer],
                         inputs_.demand.ads.ad(requests_of(inputs_, grant_)[request].ad),
                         inputs_.pool.ads.ad(grant_.offer));
  }

 private:
  const Inputs& inputs_;
  const Grant& grant_;
  cycle::Pieces pieces_;
};

/// When the schedd must leave the rest of a slot alone, as an expression in the ad of that rest.
///
/// The schedd tests this before it picks a job. So the largest and the heaviest job that it might pick must still fit.
std::string budget_is_spent(const Inputs& inputs, const Grant& grant, double budget) {
  if (inputs.policy.job_constraint) return "true";  // The schedd has jobs that we have not seen.
  Scale scale(inputs, grant);
  const Piece first = scale.piece(grant.request);
  const double rest = inputs.pool.offers[grant.offer].cores - first.cores;
  double largest = 1;
  double cores_left = rest;
  const std::vector<snapshot::Request>& requests = requests_of(inputs, grant);
  for (std::size_t index = 0; index < requests.size(); ++index) {
    const Piece piece = requests[index].schedd == requests[grant.request].schedd ? scale.piece(index) : first;
    if (piece.cores > rest) continue;
    if (piece.cores < 1) return "true";  // It would take weight and leave the cores as they are.
    largest = std::max(largest, piece.cores);
    cores_left = std::min(cores_left, piece.cores_within(budget - first.weight));
  }
  // More cores than the first job should have left show that the ad was stale, and that the count would be off.
  return fmt::format("Cpus > {} || Cpus < {}", rest, rest - cores_left + largest);
}

/// A schedd copies these two attributes into the ad of whatever a claim leaves of the slot. While the first is true,
/// only jobs of the user that the second names may take it.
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

/// If the job that we name has a match already, the schedd picks any other that fits, so no larger one may.
void admit_only(WireAd& ad, double cores) {
  ad.set_expression("UpdraftSlotRequirements", std::string(ad.source("Requirements")));
  ad.set_expression("Requirements", fmt::format("UpdraftSlotRequirements && (TARGET.RequestCpus ?: 1) <= {}", cores));
}

}  // namespace

std::string matched_limits(const Inputs& inputs, const Grant& grant) {
  const ads::ListedAd job = inputs.demand.ads.ad(requests_of(inputs, grant)[grant.request].ad);
  const classad::Expr* limits = job.find("ConcurrencyLimits");
  if (limits == nullptr) return "";
  return text::lower(
      classad::Evaluator(inputs.world).evaluate(*limits, job, inputs.pool.ads.ad(grant.offer)).string_or(""));
}

double expected_weight(const Inputs& inputs, const Grant& grant) {
  const snapshot::Offer& offer = inputs.pool.offers[grant.offer];
  if (!offer.is_partitionable || offer.has_consumption_policy) return grant.weight;
  Scale scale(inputs, grant);
  double weight = scale.piece(grant.request).weight;
  for (const std::uint32_t request : grant.also_starts) weight += scale.piece(request).weight;
  return weight;
}

WireAd granted_ad(const Inputs& inputs, const Grant& grant) {
  WireAd ad;
  inputs.pool.ads.for_each_text(grant.offer, [&](const classad::Name& name, std::string_view source) {
    ad.set_expression(name.spelling(), source);
  });
  for (const auto& [name, knob] : inputs.policy.match_expressions) ad.set_expression(name, knob.source);
  if (ad.source("SlotWeight").empty()) ad.set_expression("SlotWeight", inputs.policy.slot_weight.source);
  ad.erase("MatchedConcurrencyLimits");
  if (const std::string limits = matched_limits(inputs, grant); !limits.empty())
    ad.set("MatchedConcurrencyLimits", limits);

  const policy::GroupTree& groups = inputs.policy.groups;
  ad.erase("RemoteGroup");
  if (groups.has_named_groups())
    ad.set("RemoteGroup", groups[groups.group_of(inputs.demand.submitters[grant.submitter].name)].name);
  ad.set("RemoteNegotiatingGroup", groups[grant.group.value_or(policy::kRootGroup)].name);
  ad.set("RemoteAutoregroup", groups.any_regroups() && !grant.group);

  if (inputs.pool.offers[grant.offer].has_consumption_policy) {
    stop_leftovers(ad, "true");  // The cycle has given out the rest itself.
  } else if (grant.budget) {
    stop_leftovers(ad, budget_is_spent(inputs, grant, *grant.budget));
  } else {
    return ad;
  }
  admit_only(ad, Scale(inputs, grant).piece(grant.request).cores);
  return ad;
}

}  // namespace updraft::daemon
