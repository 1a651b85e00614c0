// What a cycle asks of each pair, and the attributes that it adds to the ads for that.
#pragma once

#include "host/plan/questions.hpp"
#include "matchmaker/pool/slots/pool.hpp"

namespace updraft::pool {

/// The conditions of `cycle_questions`, after `plan::Matrix::kMatches`. They exist only if some candidate is held.
inline constexpr std::size_t kSlotPrefersJob = 1;
inline constexpr std::size_t kSlotLikesJobAsWell = 2;
inline constexpr std::size_t kPolicyAllowsPreemption = 3;

[[nodiscard]] plan::Questions cycle_questions(const Pool& pool, const policy::Policy& policy);

namespace attribute {

inline constexpr classad::Name kSubmitterUserPrio = "SubmitterUserPrio";
inline constexpr classad::Name kSubmittorPrio = "SubmittorPrio";
inline constexpr classad::Name kSubmitterUsage = "SubmitterUserResourcesInUse";
inline constexpr classad::Name kSubmitterGroup = "SubmitterGroup";
inline constexpr classad::Name kSubmitterGroupQuota = "SubmitterGroupQuota";
inline constexpr classad::Name kSubmitterGroupUsage = "SubmitterGroupResourcesInUse";
inline constexpr classad::Name kNegotiatingGroup = "SubmitterNegotiatingGroup";
inline constexpr classad::Name kAutoregroup = "SubmitterAutoregroup";
inline constexpr std::array kOfJobs = {kSubmitterUserPrio,   kSubmittorPrio,       kSubmitterUsage,   kSubmitterGroup,
                                       kSubmitterGroupQuota, kSubmitterGroupUsage, kNegotiatingGroup, kAutoregroup};

inline constexpr classad::Name kHeld = "UpdraftSlotIsHeld";
inline constexpr classad::Name kRemoteUserPrio = "RemoteUserPrio";
inline constexpr classad::Name kRemoteUserFloor = "RemoteUserFloor";
inline constexpr classad::Name kRemoteUsage = "RemoteUserResourcesInUse";
inline constexpr classad::Name kRemoteGroup = "RemoteGroup";
inline constexpr classad::Name kRemoteGroupQuota = "RemoteGroupQuota";
inline constexpr classad::Name kRemoteGroupUsage = "RemoteGroupResourcesInUse";
inline constexpr std::array kOfSlots = {kHeld,        kRemoteUserPrio,   kRemoteUserFloor, kRemoteUsage,
                                        kRemoteGroup, kRemoteGroupQuota, kRemoteGroupUsage};

}  // namespace attribute
}  // namespace updraft::pool
