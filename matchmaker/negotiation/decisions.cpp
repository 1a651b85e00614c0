#include "matchmaker/negotiation/decisions.hpp"

#include <array>

namespace updraft::negotiation {

const char* name_of(Cause cause) {
  constexpr std::array kNames = {
      "no-match",   "fair-share", "group-quota", "ceiling", "concurrency-limit", "preemption-requirements",
      "constraint", "runaway",    "malformed",   "cap"};
  return kNames[static_cast<std::size_t>(cause)];
}

std::string Refusal::reason() const {
  const std::string state = is_only_reserved ? " reserved for this cycle's matches" : " reached";
  switch (cause) {
    case Cause::kSubmitterLimit: return "submitter limit exceeded";
    case Cause::kGroupQuota: return "group quota " + subject + state;
    case Cause::kCeiling: return "ceiling" + state;
    case Cause::kConcurrencyLimit: return "concurrency limit " + subject + " reached";
    case Cause::kPreemptionRequirements: return "PREEMPTION_REQUIREMENTS == False";
    case Cause::kConstraint: return "left out by " + subject;
    case Cause::kRunaway: return "runaway expression";
    case Cause::kMalformed: return "malformed or oversized ad";
    case Cause::kCap: return "fair-share cap " + subject + " reached";
    default: return "no match found";
  }
}

}  // namespace updraft::negotiation
