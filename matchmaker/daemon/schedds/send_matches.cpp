#include "matchmaker/daemon/schedds/send_matches.hpp"

#include "matchmaker/daemon/schedds/matched_ad.hpp"

namespace updraft::daemon {
namespace {

std::string request_in_log(const Schedds::Origin& origin) {
  return fmt::format("{} {} {}", origin.request->first_job.text(), origin.ad->name, origin.ad->schedd.text);
}

std::string slot_in_log(const classad::Ad& slot) {
  const std::string_view user = literal_in(slot, "RemoteUser");
  const std::string_view group = literal_in(slot, "AccountingGroup");
  return fmt::format("preempting {}{} {} {}", user.empty() ? "none" : user,
                     group.empty() ? "" : fmt::format(" (AccountingGroup={})", group), literal_in(slot, "StartdIpAddr"),
                     literal_in(slot, "Name"));
}

/// IPv4 as bit 0 and IPv6 as bit 1, of all that an address such as `<1.2.3.4:5?addrs=1.2.3.4-5+[--1]-5>` lists.
unsigned ip_versions_of(std::string_view address) {
  constexpr std::string_view kList = "addrs=";
  const std::size_t start = address.find(kList);
  if (start == std::string_view::npos) return address.starts_with("<[") ? 2U : 1U;
  address = address.substr(start + kList.size());
  unsigned versions = 0;
  for (const std::string_view one : base::split(address.substr(0, address.find_first_of("&>")), "+"))
    versions |= one.starts_with('[') ? 2U : 1U;
  return versions;
}

void warn_if_unreachable(const classad::Ad& slot, const SubmitterAd& submitter, Log& log) {
  if ((ip_versions_of(literal_in(slot, "StartdIpAddr")) & ip_versions_of(submitter.schedd.text)) != 0) return;
  log.once(fmt::format("the schedd {} is given slots with which it has no IP version in common, and cannot claim them",
                       submitter.schedd_name));
}

}  // namespace

std::vector<negotiation::Match> deliver(const negotiation::Inputs& inputs, const negotiation::Decisions& decisions,
                                        FetchedPool& fetched, OpenMatches& open, Log& log, Log* match_log) {
  Schedds& schedds = *fetched.schedds;
  const auto origin_of = [&](const auto& decision) { return schedds.origin_of(decision.submitter, decision.request); };
  const auto say = [&](const std::string& line) {
    log.say("      {}", line);
    if (match_log != nullptr) match_log->say("      {}", line);
  };
  std::vector<negotiation::Match> sent;
  std::vector<std::pair<negotiation::Match, std::string>> tried;
  std::set<std::string_view> taken;
  for (const negotiation::Match& match : decisions.matches) {
    const std::span<const std::string> ids = fetched.claim_ids->of(inputs.pool.ads.ad(match.candidate));
    const auto claim_id =
        std::ranges::find_if(ids, [&](const std::string& id) { return !open.is_given(id) && taken.insert(id).second; });
    if (claim_id == ids.end()) {
      say(fmt::format("Put off {}: {} has no more claim ids (NUM_CLAIMS)", request_in_log(origin_of(match)),
                      inputs.pool.candidates[match.candidate].name));
      continue;
    }
    schedds.add(origin_of(match), {origin_of(match).request, *claim_id, [&] { return matched_ad(inputs, match); }});
    warn_if_unreachable(inputs.pool.ads.ad(match.candidate), *origin_of(match).ad, log);
    sent.push_back(match);
    tried.emplace_back(match, *claim_id);
  }
  // Jobs that the constraint excludes may be another negotiator's.
  std::vector<negotiation::Rejection> rejections = decisions.rejections;
  std::erase_if(rejections,
                [&](const negotiation::Rejection& rejection) { return origin_of(rejection).request->is_excluded; });
  for (const negotiation::Rejection& rejection : rejections) {
    schedds.add(origin_of(rejection), {.request = origin_of(rejection).request, .reason = rejection.refusal.reason()});
  }
  open.add(inputs, tried, cedar::Clock::now());
  schedds.deliver();

  std::erase_if(sent, [&](const negotiation::Match& match) { return !schedds.was_delivered(origin_of(match)); });
  for (const negotiation::Match& match : sent) {
    say(fmt::format("Matched {} {}", request_in_log(origin_of(match)),
                    slot_in_log(inputs.pool.ads.ad(match.candidate))));
  }
  for (const negotiation::Rejection& rejection : rejections) {
    say(fmt::format("Rejected {}: {}", request_in_log(origin_of(rejection)), rejection.refusal.reason()));
  }
  return sent;
}

}  // namespace updraft::daemon
