#include "matchmaker/negotiation/job_fates.hpp"

namespace updraft::negotiation {

/// A request's jobs are served in order: first by matches, then on the matches' leftovers.
JobFates::JobFates(const pool::Queue& queue, const Decisions& decisions) {
  const std::vector<pool::Submitter>& submitters = queue.demand.submitters;
  std::vector<std::vector<std::span<const pool::QueuedJob>>> left(submitters.size());
  for (std::size_t id = 0; id < submitters.size(); ++id) {
    std::span<const pool::QueuedJob> rest = queue.jobs[id];
    for (const pool::Request& request : submitters[id].requests)
      left[id].push_back(std::exchange(rest, rest.subspan(request.count)).first(request.count));
  }
  const auto next = [&](SubmitterId id, std::uint32_t request) {
    return StartedJob{std::exchange(left[id][request], left[id][request].subspan(1)).front(),
                      submitters[id].requests[request].schedd};
  };
  for (const Match& match : decisions.matches) started.push_back({next(match.submitter, match.request)});
  for (std::size_t i = 0; i < started.size(); ++i) {
    for (const std::uint32_t request : decisions.matches[i].also_starts)
      started[i].push_back(next(decisions.matches[i].submitter, request));
  }
  // By ad, and by whether a constraint excludes the jobs.
  std::vector<const Rejection*> rejections(2 * std::size_t{queue.demand.ads.size()});
  const auto rejection_of = [&](SubmitterId id, std::uint32_t index) -> const Rejection*& {
    const pool::Request& request = submitters[id].requests[index];
    return rejections[2 * std::size_t{request.ad} + (request.exclusion == pool::Exclusion::kNone ? 0 : 1)];
  };
  for (const Rejection& rejection : decisions.rejections)
    rejection_of(rejection.submitter, rejection.request) = &rejection;
  for (SubmitterId id{}; id < submitters.size(); ++id) {
    for (std::uint32_t request = 0; request < left[id].size(); ++request) {
      if (!left[id][request].empty()) idle.push_back({left[id][request], id, request, rejection_of(id, request)});
    }
  }
}

}  // namespace updraft::negotiation
