// What holds each idle job back. If the cycle recorded a limit, that is the cause. If it only found no slot, a search
// tells whether no slot fits, or where those that fit have gone.
#pragma once

#include "matchmaker/explain/inquiry.hpp"

namespace updraft::explain {

enum class IdleCause : std::uint8_t {
  kMatched,
  kNotIdle,
  kNoSlotFits,
  kSlotsRefuse,
  kSlotsBusy,
  kFairShare,
  kCeiling,
  kGroupQuota,
  kConcurrencyLimit,
  kConstraint,
  kCap
};

/// Such as "slots-busy".
[[nodiscard]] const char* name_of(IdleCause cause);

inline constexpr std::string_view kRunaway = "runaway expression";
inline constexpr std::string_view kMalformed = "malformed or oversized ad";
inline constexpr std::string_view kOffline = "offline";
inline constexpr std::string_view kDraining = "draining";

/// The slots that take no job, whatever it asks for.
struct ClosedSlots {
  explicit ClosedSlots(const ads::AdList& slots);

  [[nodiscard]] kernels::SlotSet all() const { return offline | draining; }

  kernels::SlotSet offline;
  kernels::SlotSet draining;
};

struct Diagnosis {
  IdleCause cause = IdleCause::kNoSlotFits;
  std::string_view subject{};  ///< The group, limit, cap or knob at fault, or one of the words above.

  friend auto operator<=>(const Diagnosis&, const Diagnosis&) = default;
};

/// For each job of each of these, in their order.
[[nodiscard]] std::vector<Diagnosis> diagnoses_of(const Inquiry& inquiry, std::span<const negotiation::IdleJobs> idle);

/// The jobs of one submitter that have one diagnosis.
struct Tally {
  SubmitterId submitter;
  Diagnosis diagnosis;
  std::size_t jobs;
  negotiation::StartedJob example;
};

/// Of all jobs that were idle before the cycle and whose submitter is `wanted`, the largest first.
[[nodiscard]] std::vector<Tally> tallies_of(const Inquiry& inquiry, const std::function<bool(SubmitterId)>& is_wanted);

}  // namespace updraft::explain
