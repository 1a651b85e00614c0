#include "matchmaker/daemon/cycle/claim_ids.hpp"

#include <algorithm>

namespace updraft::daemon {
namespace {

std::string key_of(const classad::Ad& ad, const classad::Name& address) {
  return std::string(literal_in(ad, "Name")).append(literal_in(ad, address));
}

}  // namespace

std::string_view literal_in(const classad::Ad& ad, const classad::Name& attribute) {
  const classad::Expr* definition = ad.find(attribute);
  return definition != nullptr ? definition->value.string_or("") : "";
}

Claims::Claims(const clients::AdSource& collector) {
  cedar::WireAd query = clients::query_for("Machine");
  query.set("SendPrivateAttributes", true).set("Projection", "Name MyAddress ClaimIdList ClaimId Capability");
  collector.for_each(cedar::Command::kQueryClaims, query, [&](cedar::Channel& channel) {
    const cedar::WireAd ad = cedar::WireAd::read(channel);
    for (const char* attribute : {"ClaimIdList", "ClaimId", "Capability"}) {
      const std::vector<std::string_view> ids = base::split(literal_in(ad, attribute), " ");
      if (!ids.empty()) ids_.try_emplace(key_of(ad, "MyAddress"), ids.rbegin(), ids.rend());
    }
  });
}

void Claims::drop_if(const std::function<bool(const std::string&)>& is_used) {
  for (auto& [slot, ids] : ids_) std::erase_if(ids, is_used);
}

std::set<std::string> Claims::still_offered(const std::set<std::string>& ids) const {
  std::set<std::string> offered;
  for (const auto& [slot, own] : ids_)
    std::ranges::copy_if(own, std::inserter(offered, offered.end()),
                         [&](const std::string& id) { return ids.contains(id); });
  return offered;
}

bool Claims::has_any(const classad::Ad& slot) const {
  const auto found = ids_.find(key_of(slot, "StartdIpAddr"));
  return found != ids_.end() && !found->second.empty();
}

std::string Claims::take(const classad::Ad& slot) {
  std::vector<std::string>& ids = ids_[key_of(slot, "StartdIpAddr")];
  if (ids.empty()) return "";
  std::string id = std::move(ids.back());
  ids.pop_back();
  return id;
}

}  // namespace updraft::daemon
