#include "matchmaker/cycle/decisions.hpp"

namespace updraft::cycle {

std::string Refusal::reason() const {
  switch (cause) {
    case Cause::kSubmitterLimit: return "submitter limit exceeded";
    case Cause::kGroupQuota: return "group quota " + subject + " reached";
    case Cause::kCeiling: return "ceiling reached";
    case Cause::kConcurrencyLimit: return "concurrency limit " + subject + " reached";
    case Cause::kPreemptionRequirements: return "PREEMPTION_REQUIREMENTS == False";
    case Cause::kConstraint: return "left out by " + subject;
    default: return "no match found";
  }
}

}  // namespace updraft::cycle
