#pragma once

#include <cfloat>

#include "matchmaker/negotiation/allocator/turns.hpp"

namespace updraft::negotiation {

/// What a list of submitters shares.
struct Share {
  std::optional<policy::GroupId> group;
  double quota = DBL_MAX;
};

/// Divides a share among submitters by effective priority, and spins again over what they leave.
class FairShare {
 public:
  FairShare(const Inputs& inputs, const Accounts& accounts, Turns& turns)
      : inputs_(inputs), policy_(inputs.policy), accounts_(accounts), turns_(turns) {}

  /// Those who can take no more leave the list.
  void serve(std::vector<SubmitterEntry>& entries, const Share& share);

  /// By submitter, as of its latest first spin.
  [[nodiscard]] const std::map<SubmitterId, Entitlement>& entitlements() const { return entitlements_; }

 private:
  enum class Spin : std::uint8_t { kFloor, kFirst, kLater };
  class Slices;

  /// True if it changed anything.
  bool spin(std::vector<SubmitterEntry>& entries, const Share& share, Spin kind);
  /// True if the submitter stays in the list.
  bool visit(const SubmitterEntry& entry, TurnTerms terms, Spin kind, double& pie);

  const Inputs& inputs_;
  const policy::Policy& policy_;
  const Accounts& accounts_;
  Turns& turns_;
  std::map<SubmitterId, Entitlement> entitlements_;
};

}  // namespace updraft::negotiation
