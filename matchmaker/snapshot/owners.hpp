// Whose jobs and claimed slots are, for the ledgers of partitions.
#pragma once

#include <array>

#include "matchmaker/snapshot/demand.hpp"
#include "matchmaker/snapshot/pool.hpp"

namespace updraft::snapshot {

inline constexpr std::array kOwnerAttributesOfJobs = {"Owner", "ProjectName", "AcctGroup", "AccountingGroup"};
inline constexpr std::array kOwnerAttributesOfSlots = {"RemoteUser", "ProjectName", "AcctGroup", "AccountingGroup"};

/// What each ad of a list says of its owner, in one of those sets of attributes.
class Owners {
 public:
  Owners(const ads::AdList& list, std::span<const char* const> attributes, classad::World world);

  [[nodiscard]] shares::OwnerTexts operator[](std::uint32_t ad) const;
  [[nodiscard]] shares::Account account_of(std::uint32_t ad, const std::string& submitter) const;

 private:
  std::vector<plan::ValueColumn> columns_;
};

/// By ad.
[[nodiscard]] std::vector<shares::Account> accounts_of(const Demand& demand, classad::World world);

/// `claimed` are slots that somebody is charged for, and `weights` theirs.
[[nodiscard]] shares::Holdings holdings_in(const ads::AdList& claimed, std::span<const double> weights,
                                           classad::World world);

/// A warning if jobs name projects and no claimed slot does, since a startd copies that attribute only when told to.
[[nodiscard]] std::optional<text::Diagnostic> unseen_projects(const Pool& pool, const Demand& demand);

}  // namespace updraft::snapshot
