#include "matchmaker/cycle/decisions.hpp"

#include <array>

namespace updraft::cycle {

const char* name_of(Cause cause) {
  constexpr std::array kNames = {
      "no-match",   "fair-share", "group-quota", "ceiling", "concurrency-limit", "preemption-requirements",
      "constraint", "runaway"};
  return kNames[static_cast<std::size_t>(cause)];
}

std::string Refusal::reason() const {
  switch (cause) {
    case Cause::kSubmitterLimit: return "submitter limit exceeded";
    case Cause::kGroupQuota: return "group quota " + subject + " reached";
    case Cause::kCeiling: return "ceiling reached";
    case Cause::kConcurrencyLimit: return "concurrency limit " + subject + " reached";
    case Cause::kPreemptionRequirements: return "PREEMPTION_REQUIREMENTS == False";
    case Cause::kConstraint: return "left out by " + subject;
    case Cause::kRunaway: return "runaway expression";
    default: return "no match found";
  }
}

}  // namespace updraft::cycle
