// Whose jobs and claimed slots are, for the usage histories of partitions.
#pragma once

#include <array>

#include "matchmaker/pool/jobs/demand.hpp"
#include "matchmaker/pool/slots/pool.hpp"

namespace updraft::pool {

inline constexpr std::array kOwnerAttributesOfJobs = {"Owner", "ProjectName", "AcctGroup", "AccountingGroup"};
inline constexpr std::array kOwnerAttributesOfSlots = {"RemoteUser", "ProjectName", "AcctGroup", "AccountingGroup"};

/// What each ad of a list says of its owner, in one of those sets of attributes.
class Owners {
 public:
  Owners(const ads::AdList& list, std::span<const char* const> attributes, classad::EvalGlobals globals);

  [[nodiscard]] shares::OwnerTexts operator[](std::uint32_t ad) const;
  [[nodiscard]] shares::Account account_of(std::uint32_t ad, const std::string& submitter) const;

 private:
  std::vector<plan::ValueColumn> columns_;
};

/// By ad.
[[nodiscard]] std::vector<shares::Account> accounts_of(const Demand& demand, classad::EvalGlobals globals);

/// `claimed` are slots that somebody is charged for, and `weights` theirs.
[[nodiscard]] shares::Holdings holdings_in(const ads::AdList& claimed, std::span<const double> weights,
                                           classad::EvalGlobals globals);

/// A partition without a slot, and an attribute that tells jobs' owners but that no startd copies to its slots.
[[nodiscard]] base::Diagnostics doubts_about_partitions(const Pool& pool, const Demand& demand,
                                                        const policy::Policy& policy);

}  // namespace updraft::pool
