#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <set>

#include "host/cedar/messages/wire_ad.hpp"

namespace updraft::daemon {

/// The secrets with which schedds claim slots. They go to the schedd that the slot is matched to, and nowhere else.
class ClaimIds {
 public:
  /// The attributes of a private ad that `take_from` needs.
  static constexpr std::string_view kProjection = "Name MyAddress ClaimIdList ClaimId Capability";

  /// True if the slot had other ids before.
  bool take_from(const cedar::WireAd& private_ad);
  void forget(const classad::Ad& slot);

  /// In the order in which they are given out.
  [[nodiscard]] std::span<const std::string> of(const classad::Ad& slot) const;
  /// Those of `public_parts` that a slot still offers. A startd makes a new id when a claim uses one.
  [[nodiscard]] std::set<std::string> still_offered(std::span<const std::string> public_parts) const;

 private:
  boost::unordered_flat_map<std::string, std::vector<std::string>> ids_;  // By name and address.
};

/// A claim id without its secret.
[[nodiscard]] inline std::string_view public_part_of(std::string_view id) { return id.substr(0, id.rfind('#')); }

/// Of an attribute that is a string literal, or else empty.
[[nodiscard]] std::string_view literal_in(const classad::Ad& ad, const classad::Name& attribute);

}  // namespace updraft::daemon
