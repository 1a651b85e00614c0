// How a schedd is asked for its resource requests.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "host/base/mapped.hpp"
#include "host/cedar/error.hpp"
#include "matchmaker/daemon/schedds/schedd_link.hpp"

namespace updraft::daemon {
namespace {

using cedar::Channel;
using cedar::Clock;
using cedar::Command;

constexpr std::int64_t kNoAutocluster = -1;
constexpr std::int64_t kMostRequests = 500'000;  // Of one schedd in one cycle.

std::optional<std::int64_t> integer_in(cedar::AdStream& ads, std::string_view attribute) {
  const std::string_view source = ads.latest(attribute);
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(source.begin(), source.end(), number);
  return error == std::errc() && end == source.end() ? std::optional(number) : std::nullopt;
}

WireRequest latest_request(cedar::AdStream& ads) {
  const std::optional<std::int64_t> cluster = integer_in(ads, "ClusterId");
  const std::optional<std::int64_t> proc = integer_in(ads, "ProcId");
  if (!cluster || !proc) throw cedar::WireError("it sent a request without a job's id");
  const std::int64_t count =
      std::clamp<std::int64_t>(integer_in(ads, "_condor_RESOURCE_COUNT").value_or(1), 1, INT32_MAX);
  return {{*cluster, *proc},
          integer_in(ads, "AutoClusterId").value_or(kNoAutocluster),
          integer_in(ads, "JobPrio").value_or(0),
          static_cast<std::uint32_t>(count),
          ads.size() - 1};
}

}  // namespace

std::vector<WireRequest> in_queue_order(std::vector<WireRequest> all, std::span<const WireRequest> admitted) {
  // The constraint's attributes are significant, so it admits whole autoclusters.
  std::map<std::int64_t, std::uint64_t> listed;
  for (const WireRequest& request : admitted) listed[request.autocluster] = 0;
  if (listed.contains(kNoAutocluster)) all.clear();
  for (WireRequest& request : all) {
    request.is_excluded = !listed.contains(request.autocluster);
    if (!request.is_excluded) listed[request.autocluster] += request.count;
  }
  for (WireRequest request : admitted) {
    const auto known = static_cast<std::uint32_t>(std::min<std::uint64_t>(request.count, listed[request.autocluster]));
    listed[request.autocluster] -= known;
    request.count -= known;
    request.may_follow_unseen = true;
    if (request.count > 0) all.push_back(request);
  }
  return all;
}

std::vector<WireRequest> ScheddLink::read_requests(Channel& channel, cedar::AdStream& ads) {
  const std::int64_t most = std::max<std::int64_t>(1, kMostRequests - ads.size());
  channel.put(Command::kSendRequestList).put(most).send();
  std::vector<WireRequest> requests;
  for (bool goes_on = true; goes_on && std::ssize(requests) < most; channel.finish_reading()) {
    const std::int64_t reply = channel.get_integer();
    note_answer();
    goes_on = reply == number_of(Command::kJobInfo);
    if (!goes_on && reply != number_of(Command::kNoMoreJobs))
      throw cedar::WireError(fmt::format("it answered {} in the place of a request", reply));
    if (!goes_on) continue;
    ads.read(channel);
    requests.push_back(latest_request(ads));
  }
  if (!requests.empty()) channel.put(Command::kEndNegotiate).send();  // An empty list has ended the round.
  return requests;
}

void ScheddLink::take_requests(std::span<const std::uint32_t> indices, Clock::time_point deadline) {
  start_phase(deadline);
  cedar::AdStream ads(submitters_.front().schedd_name);
  const auto list_of = [&](const SubmitterAd& submitter, Jobs jobs) {
    RequestList list;
    list.has_failed =
        !hold_round(submitter, jobs, [&](Channel& channel) { list.requests = read_requests(channel, ads); });
    return list;
  };
  lists_ = base::mapped(indices, [&](std::uint32_t index) {
    RequestList admitted = list_of(submitters_[index], Jobs::kAdmitted);
    if (!site_->policy.job_constraint || admitted.requests.empty()) return admitted;
    RequestList all = list_of(submitters_[index], Jobs::kAll);
    all.requests = in_queue_order(std::move(all.requests), admitted.requests);
    return all;
  });
  const std::shared_ptr<const ads::Segment> segment = ads.finish();
  for (RequestList& list : lists_) {
    // Slots matched to a schedd that has stopped answering would only lie idle.
    if (is_given_up_) list.requests.clear();
    if (!list.requests.empty()) list.ads = segment;
  }
}

}  // namespace updraft::daemon
