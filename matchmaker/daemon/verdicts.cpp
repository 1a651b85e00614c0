#include "matchmaker/daemon/verdicts.hpp"

#include "matchmaker/daemon/granted_ad.hpp"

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

}  // namespace

Delivery deliver(const cycle::Inputs& inputs, const cycle::Decisions& decisions, Gathered& gathered,
                 std::initializer_list<Log*> logs) {
  Schedds& schedds = *gathered.schedds;
  const auto origin_of = [&](const auto& decision) { return schedds.origin_of(decision.submitter, decision.request); };
  const auto say = [&](const std::string& line) {
    for (Log* log : logs) {
      if (log != nullptr) log->say("      {}", line);
    }
  };
  Delivery delivery;
  for (const cycle::Grant& grant : decisions.grants) {
    const std::string claim_id = gathered.claims.take(inputs.pool.ads.ad(grant.offer));
    if (claim_id.empty()) {
      say(fmt::format("Put off {}: {} has no more claim ids (NUM_CLAIMS)", request_in_log(origin_of(grant)),
                      inputs.pool.offers[grant.offer].name));
      continue;
    }
    schedds.add(origin_of(grant), {origin_of(grant).request, claim_id, [&] { return granted_ad(inputs, grant); }});
    delivery.sent.push_back(grant);
    delivery.claim_ids.insert(claim_id);
  }
  for (const cycle::Rejection& rejection : decisions.rejections) {
    schedds.add(origin_of(rejection), {.request = origin_of(rejection).request, .reason = rejection.refusal.reason()});
  }
  schedds.deliver();

  std::erase_if(delivery.sent, [&](const cycle::Grant& grant) { return !schedds.was_delivered(origin_of(grant)); });
  for (const cycle::Grant& grant : delivery.sent) {
    say(fmt::format("Matched {} {}", request_in_log(origin_of(grant)), slot_in_log(inputs.pool.ads.ad(grant.offer))));
  }
  for (const cycle::Rejection& rejection : decisions.rejections) {
    say(fmt::format("Rejected {}: {}", request_in_log(origin_of(rejection)), rejection.refusal.reason()));
  }
  return delivery;
}

}  // namespace updraft::daemon
