#pragma once

#include "host/classad/ad.hpp"

namespace updraft::snapshot {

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

}  // namespace updraft::snapshot
