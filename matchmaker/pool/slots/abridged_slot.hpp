#pragma once

#include <algorithm>
#include <array>

#include "host/classad/ad.hpp"
#include "host/classad/references.hpp"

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
  explicit AbridgedSlot(const classad::Ad& whole) : whole_(whole) {
    for (const char* name : kAbridgedAttributes) keep(name);
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile.
    for (std::size_t next = 0; next < names_.size(); ++next) {
      for (const auto& [name, scope] : references_in(*whole_.find(names_[next]))) {
        if (scope != classad::Keyword::kTarget) keep(name);
      }
    }
  }

  [[nodiscard]] const classad::Expr* find(const classad::Name& name) const override {
    return std::ranges::find(names_, name) == names_.end() ? nullptr : whole_.find(name);
  }
  [[nodiscard]] std::vector<classad::Name> names() const override { return names_; }

 private:
  void keep(const classad::Name& name) {
    if (find(name) == nullptr && whole_.find(name) != nullptr) names_.push_back(name);
  }

  const classad::Ad& whole_;
  std::vector<classad::Name> names_;
};

}  // namespace updraft::pool
