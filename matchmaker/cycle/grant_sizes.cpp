#include "matchmaker/cycle/grant_sizes.hpp"

#include <utility>

namespace updraft::cycle {

Piece piece_of(const Inputs& inputs, const Grant& grant, std::uint32_t request) {
  return inputs.evaluator().piece(inputs.pool.offers[grant.offer], inputs.job_of(grant.submitter, request),
                                  inputs.pool.ads.ad(grant.offer));
}

double expected_weight(const Inputs& inputs, const Grant& grant) {
  if (!inputs.pool.offers[grant.offer].is_carved_by_startd()) return grant.weight;
  std::uint32_t latest = grant.request;
  double of_latest = piece_of(inputs, grant, latest).weight;
  double weight = of_latest;
  for (const std::uint32_t request : grant.also_starts) {
    if (std::exchange(latest, request) != request) of_latest = piece_of(inputs, grant, request).weight;
    weight += of_latest;
  }
  return weight;
}

}  // namespace updraft::cycle
