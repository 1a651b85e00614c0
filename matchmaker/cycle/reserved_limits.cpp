#include "matchmaker/cycle/reserved_limits.hpp"

#include "matchmaker/cycle/pieces.hpp"

namespace updraft::cycle {
namespace {

/// What grants are charged beyond the jobs that they start.
struct Unused {
  void add(const Grant& grant, double more) {
    weight += more;
    offer = grant.offer;
  }

  double weight = 0;
  std::uint32_t offer = 0;  ///< One of theirs, on which other jobs are weighed.
};

}  // namespace

void mark_reserved_limits(const Inputs& inputs, const Accounts& accounts, std::span<const double> quotas,
                          std::span<const Grant> grants, std::span<Refusal> refusals) {
  std::vector<Unused> of_submitters(inputs.demand.submitters.size());
  std::vector<Unused> of_groups(inputs.policy.groups.size());
  for (const Grant& grant : grants) {
    const double unused = grant.is_limited ? grant.weight - expected_weight(inputs, grant) : 0;
    if (unused <= 0) continue;
    of_submitters[grant.submitter].add(grant, unused);
    of_groups[accounts[grant.submitter].group].add(grant, unused);
  }
  Pieces pieces(inputs);
  const auto has_room = [&](std::uint32_t ad, double room, const Unused& unused) {
    if (unused.weight <= 0) return false;
    const Piece piece =
        pieces.piece(inputs.pool.offers[unused.offer], inputs.demand.ads.ad(ad), inputs.pool.ads.ad(unused.offer));
    return piece.weight <= room + unused.weight;
  };
  for (AccountId id = 0; id < of_submitters.size(); ++id) {
    const policy::GroupId group = accounts[id].group;
    for (const snapshot::Request& request : inputs.demand.submitters[id].requests) {
      Refusal& refusal = refusals[request.ad];
      if (refusal.cause == Cause::kCeiling)
        refusal.is_only_reserved = has_room(request.ad, accounts[id].below_ceiling(), of_submitters[id]);
      if (refusal.cause == Cause::kGroupQuota && !quotas.empty())
        refusal.is_only_reserved = has_room(request.ad, quotas[group] - accounts.group_usage(group), of_groups[group]);
    }
  }
}

}  // namespace updraft::cycle
