// HTCondor's own forms of the accountant's records.
#pragma once

#include "host/ads/ad_list.hpp"
#include "host/ads/reader.hpp"
#include "matchmaker/accounting/record.hpp"

namespace updraft::accounting {

/// Reads an `Accountantnew.log`, or either long form of `condor_userprio`. One that is empty, cut off or malformed is a
/// `base::InputError`.
[[nodiscard]] Records read_condor_records(const std::string& path, const FactorFor& factor_for,
                                          base::Diagnostics& warnings, ads::Purpose purpose = ads::Purpose::kLook);

/// The same from the ads of such a listing.
[[nodiscard]] Records records_in(const ads::AdList& listing, const FactorFor& factor_for);

/// An `Accountantnew.log` that `condor_negotiator` starts from. A name with a blank cannot stand in one, and is a
/// `base::InputError`.
[[nodiscard]] std::string as_accountant_log(const Records& records);

}  // namespace updraft::accounting
