#include "matchmaker/daemon/schedds.hpp"

#include <algorithm>
#include <unordered_map>

namespace updraft::daemon {
namespace {

/// They mostly wait. With fewer, schedds that hang would use up the time of those behind them.
constexpr std::size_t kMostAtOnce = 200;

/// A schedd that hangs must not hold up each cycle, and one that is only slow must get its turn.
Duration first_wait(const Site& site, std::size_t silent_cycles) {
  constexpr std::size_t kCyclesBetweenFullWaits = 5;
  constexpr std::chrono::seconds kShortWait{2};
  return silent_cycles % kCyclesBetweenFullWaits == 0 ? site.settings.schedd_timeout
                                                      : std::min<Duration>(site.settings.schedd_timeout, kShortWait);
}

}  // namespace

Schedds::Schedds(const Site& site, std::vector<SubmitterAd> submitters, const Silences& silences, Log& log)
    : site_(site), submitters_(std::move(submitters)) {
  for (auto first = submitters_.begin(); first != submitters_.end();) {
    const auto end = std::find_if(first, submitters_.end(), [&](const SubmitterAd& ad) {
      return ad.schedd.text != first->schedd.text || ad.schedd_name != first->schedd_name;
    });
    const Duration wait = first_wait(site, silences.contains(first->schedd.text) ? silences.at(first->schedd.text) : 0);
    verdicts_.emplace_back(links_.emplace_back(site, std::span(first, end), log, wait).submitters().size());
    first = end;
  }
  threads_ = std::make_unique<kernels::Workers>(std::min(kMostAtOnce, links_.size()));
}

void Schedds::take_requests(const std::string& attributes, cedar::Clock::time_point deadline) {
  threads_->for_each(links_.size(), [&](std::size_t schedd) { links_[schedd].take_requests(attributes, deadline); });
}

/// The first request of an autocluster speaks for the rest.
void Schedds::add_seat(const Origin& seat, std::uint32_t first_row, snapshot::Submitter& submitter,
                       std::vector<std::uint32_t>& rows) {
  const auto schedd = static_cast<std::uint32_t>(seat.schedd);
  const bool has_failed = links_[schedd].failed().contains(seat.ad->name);
  for (const std::int64_t priority : seat.ad->job_priorities) {
    submitter.seats.push_back({schedd, seat.ad->demand, seat.ad->has_idle_jobs && !has_failed, priority});
  }
  std::unordered_map<std::int64_t, std::uint32_t> ad_of_autocluster;
  for (const WireRequest& request : links_[schedd].requests_of(seat.submitter)) {
    const std::int64_t key = request.autocluster >= 0 ? request.autocluster : -1 - std::int64_t{request.row};
    const auto [entry, added] = ad_of_autocluster.try_emplace(key, rows.size());
    if (added) rows.push_back(first_row + request.row);
    submitter.requests.push_back(
        {entry->second, request.count, schedd, site_.policy.uses_global_job_priorities ? request.priority : 0,
         request.is_barred ? snapshot::Bar::kJobConstraint : snapshot::Bar::kNone, request.may_follow_unseen});
    origins_.back().push_back({seat.schedd, seat.submitter, seat.ad, &request});
  }
}

snapshot::Demand Schedds::make_demand() {
  snapshot::Demand demand;
  demand.may_have_unseen = true;  // A schedd of HTCondor 25 shows 20 jobs of a user, and does not say if it has more.
  std::map<std::string, std::vector<Origin>> seats_by_name;
  std::vector<std::unique_ptr<ads::Segment>> segments;
  std::vector<std::uint32_t> first_rows{0};
  for (std::size_t schedd = 0; schedd < links_.size(); ++schedd) {
    const std::span<const SubmitterAd> ads = links_[schedd].submitters();
    for (std::size_t index = 0; index < ads.size(); ++index)
      seats_by_name[ads[index].name].push_back({schedd, index, &ads[index], nullptr});
    demand.schedds.push_back(ads.front().schedd_name);
    segments.push_back(links_[schedd].take_ads());
    first_rows.push_back(first_rows.back() + static_cast<std::uint32_t>(segments.back()->size()));
  }
  std::vector<std::uint32_t> rows;
  for (const auto& [name, seats] : seats_by_name) {
    demand.submitters.push_back({name});
    origins_.emplace_back();
    for (const Origin& seat : seats) add_seat(seat, first_rows[seat.schedd], demand.submitters.back(), rows);
  }
  demand.ads = cedar::list_of(std::move(segments)).select(rows);
  return demand;
}

void Schedds::deliver() {
  is_sent_.resize(links_.size());
  threads_->for_each(links_.size(),
                     [&](std::size_t schedd) { is_sent_[schedd] = links_[schedd].deliver(verdicts_[schedd]); });
}

std::set<std::string> Schedds::failed_submitters() const {
  std::set<std::string> names;
  for (const ScheddLink& link : links_) names.insert(link.failed().begin(), link.failed().end());
  return names;
}

Schedds::Silences Schedds::silences_after(Silences before) const {
  Silences after;
  for (const ScheddLink& link : links_) {
    const std::string& address = link.submitters().front().schedd.text;
    if (link.is_unresponsive()) after[address] = before[address] + 1;
  }
  return after;
}

}  // namespace updraft::daemon
