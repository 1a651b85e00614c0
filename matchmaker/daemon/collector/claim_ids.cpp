#include "matchmaker/daemon/collector/claim_ids.hpp"

#include <algorithm>

#include <boost/unordered/unordered_flat_set.hpp>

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

bool ClaimIds::take_from(const cedar::WireAd& private_ad) {
  std::vector<std::string_view> listed;
  for (const char* attribute : {"ClaimIdList", "ClaimId", "Capability"}) {
    if (listed.empty()) listed = base::split(literal_in(private_ad, attribute), " ");
  }
  std::vector<std::string>& ids = ids_[key_of(private_ad, "MyAddress")];
  if (std::ranges::equal(ids, listed)) return false;
  ids.assign(listed.begin(), listed.end());
  return true;
}

void ClaimIds::forget(const classad::Ad& slot) { ids_.erase(key_of(slot, "StartdIpAddr")); }

std::span<const std::string> ClaimIds::of(const classad::Ad& slot) const {
  const auto found = ids_.find(key_of(slot, "StartdIpAddr"));
  return found != ids_.end() ? found->second : std::span<const std::string>();
}

std::set<std::string> ClaimIds::still_offered(std::span<const std::string> public_parts) const {
  std::set<std::string> offered;
  if (public_parts.empty()) return offered;
  const boost::unordered_flat_set<std::string_view> wanted(public_parts.begin(), public_parts.end());
  for (const auto& [slot, own] : ids_) {
    for (const std::string& id : own) {
      if (wanted.contains(public_part_of(id))) offered.emplace(public_part_of(id));
    }
  }
  return offered;
}

}  // namespace updraft::daemon
