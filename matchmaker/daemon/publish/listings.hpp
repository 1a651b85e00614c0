// The ads from which HTCondor's tools print what a negotiator knows.
#pragma once

#include <deque>

#include "host/cedar/messages/wire_ad.hpp"
#include "matchmaker/accounting/record.hpp"
#include "matchmaker/daemon/cycle/cycle_report.hpp"
#include "matchmaker/daemon/process/site.hpp"

namespace updraft::daemon {

/// The accountant's records, with what the last cycle knew of groups. It borrows all three.
struct Listing {
  enum class Groups : bool { kApart, kRolledUp };

  /// Whether a name is a submitter's, or that of a group which the configuration still has.
  [[nodiscard]] bool shows(const std::string& name) const;
  [[nodiscard]] cedar::WireAd ad_of(const std::string& name) const;
  /// All records in one ad, each attribute with its record's number.
  [[nodiscard]] cedar::WireAd numbered(Groups groups) const;

  const Site& site;
  const accounting::Records& records;
  const CycleReport& last_cycle;
};

/// The slots that a submitter holds.
[[nodiscard]] cedar::WireAd resource_list(const CycleReport& last_cycle, const std::string& submitter);

/// `cycles` has the latest first.
[[nodiscard]] cedar::WireAd negotiator_ad(const Site& site, const std::string& address, std::int64_t started,
                                          const std::deque<CycleFigures>& cycles);

}  // namespace updraft::daemon
