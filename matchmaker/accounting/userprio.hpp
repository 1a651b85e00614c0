#pragma once

#include "host/ads/ad_list.hpp"
#include "matchmaker/accounting/ledger.hpp"

namespace updraft::accounting {

/// The submitters in the output of `condor_userprio -long`: an ad each, or one ad with numbered attributes.
/// A record without a name or a priority, or a name with two records, is a `text::InputError`.
[[nodiscard]] Ledger ledger_from_userprio(const ads::AdList& listing);

}  // namespace updraft::accounting
