#include "matchmaker/daemon/schedds/schedds.hpp"

#include <algorithm>
#include <unordered_map>

#include "host/base/mapped.hpp"
#include "kernels/workers.hpp"

namespace updraft::daemon {

Schedds::Schedds(std::shared_ptr<const Site> site, const std::vector<SubmitterAd>& submitters, SlowSchedds& slow,
                 KnownRequests& known, Log& log)
    : site_(std::move(site)), slow_(slow), known_(known), log_(log) {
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
  slow_.keep_only(addresses);
}

bool Schedds::ask_for_requests(const std::string& attributes, cedar::Clock::time_point deadline,
                               const Choice& is_chosen) {
  for (std::uint32_t schedd = 0; schedd < links_.size(); ++schedd) {
    ScheddLink& link = *links_[schedd];
    const std::span<const SubmitterAd> ads = link.submitters();
    const auto chosen = ads::indices_where(
        ads.size(), [&](std::uint32_t index) { return ads[index].has_idle_jobs() && is_chosen(ads[index]); });
    if (chosen.empty()) continue;
    awaited_[schedd] = chosen;
    if (!slow_.is_being_called(link.address())) link.start_taking_requests(chosen, attributes, deadline);
  }
  return !awaited_.empty();
}

/// Returns the others.
std::vector<std::uint32_t> Schedds::wait_for_the_quick() {
  // Those that hang come last, so that they have had all the time that the others took.
  const auto timeout_for = [&](std::uint32_t schedd) { return slow_.timeout_for(links_[schedd]->address()); };
  auto order = base::mapped(awaited_, [](const auto& entry) { return entry.first; });
  std::ranges::stable_sort(order, std::greater(), timeout_for);
  std::erase_if(order, [&](std::uint32_t schedd) { return links_[schedd]->wait(timeout_for(schedd)); });
  return order;
}

bool Schedds::wait_for_requests() {
  // At our first call, a large schedd sorts all its jobs into autoclusters. That is worth waiting for if nobody else
  // is.
  constexpr std::chrono::seconds kFirstAnswer{15};
  const std::vector<std::uint32_t> silent = wait_for_the_quick();
  const bool holds_up_nobody = silent.size() == links_.size();
  for (const std::uint32_t schedd : silent) {
    std::unique_ptr<ScheddLink>& link = links_[schedd];
    if (holds_up_nobody && link->is_reached() && slow_.is_new(link->address()) && link->wait(kFirstAnswer)) continue;
    const std::vector submitters(link->submitters().begin(), link->submitters().end());
    if (slow_.timeout_for(link->address()) > Duration())
      log_.say("The schedd {} {} is silent. The cycle goes on without it.", submitters.front().schedd_name,
               link->address());
    slow_.keep_calling(std::exchange(link, std::make_unique<ScheddLink>(site_, submitters, log_)));
  }
  bool is_news = false;
  for (const auto& [schedd, chosen] : std::exchange(awaited_, {}))
    is_news = take_answers(*links_[schedd], chosen) || is_news;
  return is_news;
}

bool Schedds::take_answers(ScheddLink& link, std::span<const std::uint32_t> chosen) {
  const cedar::Clock::time_point now = cedar::Clock::now();
  std::vector<RequestList> lists = link.take_lists();
  if (!lists.empty()) {
    slow_.learn_from(link);
    known_.note_cost(link.address(), link.cost(), now);
  }
  lists.resize(chosen.size(), {.has_failed = true});
  bool is_news = false;
  for (std::size_t place = 0; place < chosen.size(); ++place) {
    const SubmitterAd& ad = link.submitters()[chosen[place]];
    asked_.emplace(ad.schedd.text, ad.name);
    if (lists[place].has_failed) unanswered_.insert(ad.name);
    is_news = known_.put(ad, std::move(lists[place]), now) || is_news;
  }
  return is_news;
}

/// The first request of an autocluster speaks for the rest.
void Schedds::add_submitter(const Origin& at_schedd, std::uint32_t first_row, pool::Submitter& submitter,
                            std::vector<std::uint32_t>& rows) {
  const auto schedd = static_cast<std::uint32_t>(at_schedd.schedd);
  const RequestList& list = known_.of(*at_schedd.ad);
  for (const std::int64_t priority : at_schedd.ad->job_priorities) {
    submitter.at_schedds.push_back(
        {schedd, at_schedd.ad->demand, at_schedd.ad->has_idle_jobs() && !list.has_failed, priority});
  }
  std::unordered_map<std::int64_t, std::uint32_t> ad_of_autocluster;
  for (const WireRequest& request : list.requests) {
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
  for (std::size_t schedd = 0; schedd < links_.size(); ++schedd) {
    const std::span<const SubmitterAd> ads = links_[schedd]->submitters();
    for (std::size_t index = 0; index < ads.size(); ++index)
      origins_by_name[ads[index].name].push_back({schedd, index, &ads[index], nullptr});
    demand.schedds.push_back(ads.front().schedd_name);
  }
  ads::Segments segments;
  std::map<const ads::Segment*, std::uint32_t> first_rows;
  std::uint32_t all_rows = 0;
  std::vector<std::uint32_t> rows;
  origins_.clear();
  for (const auto& [name, at_schedds] : origins_by_name) {
    demand.submitters.push_back({name});
    origins_.emplace_back();
    for (const Origin& at_schedd : at_schedds) {
      const std::shared_ptr<const ads::Segment>& segment = known_.of(*at_schedd.ad).ads;
      const auto [first_row, is_new] = first_rows.try_emplace(segment.get(), all_rows);
      if (is_new && segment) all_rows += static_cast<std::uint32_t>(segments.emplace_back(segment)->size());
      add_submitter(at_schedd, first_row->second, demand.submitters.back(), rows);
    }
  }
  demand.ads = ads::AdList(std::move(segments)).select(rows);
  return demand;
}

void Schedds::deliver() {
  constexpr std::size_t kMostAtOnce = 200;  // They mostly wait.
  const auto told = ads::indices_where(links_.size(), [&](std::uint32_t schedd) {
    return !std::ranges::all_of(replies_[schedd], &std::vector<MatchReply>::empty);
  });
  is_sent_.resize(links_.size());
  kernels::Workers(std::min(kMostAtOnce, told.size())).for_each(told.size(), [&](std::size_t index) {
    is_sent_[told[index]] = links_[told[index]]->deliver(replies_[told[index]]);
  });
  for (const std::uint32_t schedd : told)
    known_.note_cost(links_[schedd]->address(), links_[schedd]->cost(), cedar::Clock::now());
}

std::set<std::string> Schedds::failed_submitters() const {
  std::set<std::string> names = unanswered_;
  for (const std::unique_ptr<ScheddLink>& link : links_) names.insert(link->failed().begin(), link->failed().end());
  return names;
}

}  // namespace updraft::daemon
