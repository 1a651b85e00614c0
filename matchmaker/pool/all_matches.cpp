#include "matchmaker/pool/all_matches.hpp"

#include <algorithm>

#include "host/plan/autocluster/autoclusters.hpp"
#include "matchmaker/pool/faults.hpp"
#include "matchmaker/pool/jobs/runaways.hpp"

namespace updraft::pool {

AllMatches::AllMatches(const plan::MatchInputs& match_inputs, kernels::Workers& workers)
    : slots_(match_inputs.slots.copy()), globals_(match_inputs.globals), ids_(job_ids(match_inputs.jobs)) {
  std::vector<std::uint32_t> order = ads::all_indices(match_inputs.jobs.size());
  sort_by_id(match_inputs.jobs, ids_, order);
  std::ranges::sort(ids_);
  if (slots_.empty() || order.empty()) return;
  const ads::AdList jobs = match_inputs.jobs.select(order);
  if (std::ranges::adjacent_find(ids_) != ids_.end()) schedds_ = schedds_of(jobs);
  plan::Autoclusters found = plan::autoclusters({jobs, slots_, globals_}, plan::plain_match(), {}, workers);
  autoclusters_ = std::move(found.classes);
  representatives_ = jobs.select(autoclusters_.firsts());
  for (ads::AdList* list : {&representatives_, &slots_}) {
    const std::vector<ads::AdFault> faults = list->faults();
    std::ranges::move(warnings_of(faults, *list), std::back_inserter(warnings_));
    *list = with_unmatchable(*list, faults);
  }
  std::ranges::move(
      warnings_of(defuse_runaways(representatives_, found.significant, slots_, globals_), representatives_),
      std::back_inserter(warnings_));
}

std::size_t AllMatches::list(std::size_t k, const plan::Engine& engine,
                             const std::function<void(std::span<const JobMatches>)>& take) const {
  if (representatives_.empty()) return 0;
  plan::Matrix matrix({representatives_, slots_, globals_}, plan::plain_match(), engine);
  constexpr std::size_t kPairsInMemory = std::size_t{1} << 20U;
  const std::size_t batch = kPairsInMemory / std::min<std::size_t>(k, slots_.size()) + 1;
  for (std::size_t first = 0; first < ids_.size(); first += batch) {
    const auto clusters = std::span(autoclusters_.class_of()).subspan(first, std::min(batch, ids_.size() - first));
    plan::EquivalenceClasses distinct(clusters.size());
    distinct.refine(clusters, autoclusters_.size());
    std::vector<std::uint32_t> rows = distinct.firsts();
    for (std::uint32_t& row : rows) row = clusters[row];
    const auto picks = plan::best_matches(matrix, rows, k);
    std::vector<JobMatches> jobs;
    for (std::size_t job = first; job < first + clusters.size(); ++job) {
      jobs.push_back({ids_[job],
                      schedds_.distinct.empty() ? std::string_view() : schedds_.distinct[schedds_.numbers[job]],
                      picks[distinct.class_of()[job - first]]});
    }
    take(jobs);
  }
  return matrix.reference_pairs();
}

}  // namespace updraft::pool
