// A job or a slot with an attribute that is malformed or past a limit is left out alone, and named.
#pragma once

#include "host/ads/ad_list.hpp"

namespace updraft::pool {

/// Such as "job 5.0" or "slot slot1@host".
[[nodiscard]] std::string name_of_ad(const ads::AdList& ads, std::uint32_t index);

/// That the ad is left out, and why.
[[nodiscard]] base::Diagnostic warning_of(const ads::AdFault& fault, const ads::AdList& ads);
/// One for each of the first few, and one that counts the rest.
[[nodiscard]] base::Diagnostics warnings_of(std::span<const ads::AdFault> faults, const ads::AdList& ads);

/// Parses each text of the attribute, so that `ads.faults()` has those that are malformed.
void bring_faults_to_light(const ads::AdList& ads, const classad::Name& attribute);

/// Leaves out the ads that have a fault in one of the `attributes` that say what they are.
[[nodiscard]] ads::AdList without_unreadable(const ads::AdList& ads, std::initializer_list<classad::Name> attributes,
                                             base::Diagnostics& warnings);

/// A copy in which the ads with these faults match nothing.
[[nodiscard]] ads::AdList with_unmatchable(const ads::AdList& ads, std::span<const ads::AdFault> faults);

}  // namespace updraft::pool
