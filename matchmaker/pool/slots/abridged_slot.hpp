#pragma once

#include <array>

#include "host/classad/ad.hpp"

namespace updraft::pool {

/// The slots that need not be fetched whole while preemption is off.
inline constexpr std::string_view kIsAbridged = R"(State == "Claimed" && PartitionableSlot =!= true)";
inline constexpr std::array kAbridgedAttributes = {
    "Name",  "MyType",     "State",        "Activity",   "StartdIpAddr",     "AccountingGroup",
    "Owner", "RemoteUser", "Requirements", "SlotWeight", "ConcurrencyLimits"};

/// What HTCondor's negotiator fetches of a claimed slot while preemption is off: a few attributes, and those that they
/// refer to. It borrows the whole ad.
class AbridgedSlot final : public classad::Ad {
 public:
  explicit AbridgedSlot(const classad::Ad& whole);

  [[nodiscard]] const classad::Expr* find(const classad::Name& name) const override;
  [[nodiscard]] std::vector<classad::Name> names() const override { return names_; }

 private:
  void keep(const classad::Name& name);
  void keep_references(const classad::Expr& expr);

  const classad::Ad& whole_;
  std::vector<classad::Name> names_;
};

}  // namespace updraft::pool
