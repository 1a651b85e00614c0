#include "matchmaker/daemon/schedds/schedds.hpp"

#include <algorithm>
#include <unordered_map>

#include "kernels/workers.hpp"

namespace updraft::daemon {

Schedds::Schedds(std::shared_ptr<const Site> site, const std::vector<SubmitterAd>& submitters, SlowSchedds& slow,
                 Log& log)
    : site_(std::move(site)), slow_(slow), log_(log) {
  std::set<std::string> addresses;
  for (auto first = submitters.begin(); first != submitters.end();) {
    const auto end = std::find_if(first, submitters.end(), [&](const SubmitterAd& ad) {
      return ad.schedd.text != first->schedd.text || ad.schedd_name != first->schedd_name;
    });
    links_.push_back(std::make_unique<ScheddLink>(site_, std::vector(first, end), log));
    replies_.emplace_back(links_.back()->submitters().size());
    addresses.insert(first->schedd.text);
    first = end;
  }
  slow_.look_at_calls();
  slow_.keep_only(addresses);
}

void Schedds::ask_for_requests(const std::string& attributes, cedar::Clock::time_point deadline) {
  for (const std::unique_ptr<ScheddLink>& link : links_) {
    if (!slow_.is_being_called(link->address())) link->start_taking_requests(attributes, deadline);
  }
}

void Schedds::wait_for_requests() {
  // Those that hang come last, so that they have had all the time that the others took.
  std::vector<std::uint32_t> order = ads::all_indices(links_.size());
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::uint32_t schedd) { return slow_.timeout_for(links_[schedd]->address()); });
  for (const std::uint32_t schedd : order) {
    std::unique_ptr<ScheddLink>& link = links_[schedd];
    const Duration timeout = slow_.timeout_for(link->address());
    if (link->wait(timeout)) {
      if (!slow_.is_being_called(link->address())) slow_.learn_from(*link);
      continue;
    }
    const std::vector submitters(link->submitters().begin(), link->submitters().end());
    if (timeout > Duration())
      log_.say("The schedd {} {} is silent. The cycle goes on without it.", submitters.front().schedd_name,
               link->address());
    slow_.keep_calling(std::exchange(link, std::make_unique<ScheddLink>(site_, submitters, log_)));
  }
}

/// The first request of an autocluster speaks for the rest.
void Schedds::add_submitter(const Origin& at_schedd, std::uint32_t first_row, pool::Submitter& submitter,
                            std::vector<std::uint32_t>& rows) {
  const auto schedd = static_cast<std::uint32_t>(at_schedd.schedd);
  const bool has_failed = links_[schedd]->failed().contains(at_schedd.ad->name);
  for (const std::int64_t priority : at_schedd.ad->job_priorities) {
    submitter.at_schedds.push_back(
        {schedd, at_schedd.ad->demand, at_schedd.ad->has_idle_jobs && !has_failed, priority});
  }
  std::unordered_map<std::int64_t, std::uint32_t> ad_of_autocluster;
  for (const WireRequest& request : links_[schedd]->requests_of(at_schedd.submitter)) {
    const std::int64_t key = request.autocluster >= 0 ? request.autocluster : -1 - std::int64_t{request.row};
    const auto [entry, added] = ad_of_autocluster.try_emplace(key, rows.size());
    if (added) rows.push_back(first_row + request.row);
    submitter.requests.push_back({AutoclusterId(entry->second), request.count, schedd,
                                  site_->policy.uses_global_job_priorities ? request.priority : 0,
                                  request.is_excluded ? pool::Exclusion::kJobConstraint : pool::Exclusion::kNone,
                                  request.may_follow_unseen});
    origins_.back().push_back({at_schedd.schedd, at_schedd.submitter, at_schedd.ad, &request});
  }
}

pool::Demand Schedds::make_demand() {
  pool::Demand demand;
  demand.may_have_unseen = true;  // A schedd of HTCondor 25 shows 20 jobs of a user, and does not say if it has more.
  std::map<std::string, std::vector<Origin>> origins_by_name;
  ads::Segments segments;
  std::vector<std::uint32_t> first_rows{0};
  for (std::size_t schedd = 0; schedd < links_.size(); ++schedd) {
    const std::span<const SubmitterAd> ads = links_[schedd]->submitters();
    for (std::size_t index = 0; index < ads.size(); ++index)
      origins_by_name[ads[index].name].push_back({schedd, index, &ads[index], nullptr});
    demand.schedds.push_back(ads.front().schedd_name);
    segments.push_back(links_[schedd]->take_ads());
    first_rows.push_back(first_rows.back() + static_cast<std::uint32_t>(segments.back()->size()));
  }
  std::vector<std::uint32_t> rows;
  for (const auto& [name, at_schedds] : origins_by_name) {
    demand.submitters.push_back({name});
    origins_.emplace_back();
    for (const Origin& at_schedd : at_schedds)
      add_submitter(at_schedd, first_rows[at_schedd.schedd], demand.submitters.back(), rows);
  }
  demand.ads = ads::AdList(std::move(segments)).select(rows);
  return demand;
}

void Schedds::deliver() {
  is_sent_.resize(links_.size());
  constexpr std::size_t kMostAtOnce = 200;  // They mostly wait.
  kernels::Workers(std::min(kMostAtOnce, links_.size())).for_each(links_.size(), [&](std::size_t schedd) {
    is_sent_[schedd] = links_[schedd]->deliver(replies_[schedd]);
  });
}

std::set<std::string> Schedds::failed_submitters() const {
  std::set<std::string> names;
  for (const std::unique_ptr<ScheddLink>& link : links_) names.insert(link->failed().begin(), link->failed().end());
  return names;
}

}  // namespace updraft::daemon
