#include "matchmaker/cycle/job_fates.hpp"

namespace updraft::cycle {

/// A request's jobs are served in order: first by grants, then on the grants' leftovers.
JobFates::JobFates(const snapshot::Queue& queue, const Decisions& decisions) {
  const std::vector<snapshot::Submitter>& submitters = queue.demand.submitters;
  std::vector<std::vector<std::span<const snapshot::QueuedJob>>> left(submitters.size());
  for (std::size_t id = 0; id < submitters.size(); ++id) {
    std::span<const snapshot::QueuedJob> rest = queue.jobs[id];
    for (const snapshot::Request& request : submitters[id].requests)
      left[id].push_back(std::exchange(rest, rest.subspan(request.count)).first(request.count));
  }
  const auto next = [&](SubmitterId id, std::uint32_t request) {
    return StartedJob{std::exchange(left[id][request], left[id][request].subspan(1)).front(),
                      submitters[id].requests[request].schedd};
  };
  for (const Grant& grant : decisions.grants) started.push_back({next(grant.submitter, grant.request)});
  for (std::size_t i = 0; i < started.size(); ++i) {
    for (const std::uint32_t request : decisions.grants[i].also_starts)
      started[i].push_back(next(decisions.grants[i].submitter, request));
  }
  // By ad, and by whether a constraint bars the jobs.
  std::vector<const Rejection*> rejections(2 * std::size_t{queue.demand.ads.size()});
  const auto rejection_of = [&](SubmitterId id, std::uint32_t index) -> const Rejection*& {
    const snapshot::Request& request = submitters[id].requests[index];
    return rejections[2 * std::size_t{request.ad} + (request.bar == snapshot::Bar::kNone ? 0 : 1)];
  };
  for (const Rejection& rejection : decisions.rejections)
    rejection_of(rejection.submitter, rejection.request) = &rejection;
  for (SubmitterId id{}; id < submitters.size(); ++id) {
    for (std::uint32_t request = 0; request < left[id].size(); ++request) {
      if (!left[id][request].empty()) idle.push_back({left[id][request], id, request, rejection_of(id, request)});
    }
  }
}

}  // namespace updraft::cycle
