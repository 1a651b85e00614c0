#pragma once

#include <cstdint>

namespace updraft::cedar {

/// HTCondor's numbers for what one daemon asks of another.
enum class Command : std::uint16_t {
  kQuerySlots = 5,
  kQueryClaims = 10,
  kQuerySubmitters = 12,
  kQueryCollectors = 20,
  kUpdateNegotiator = 49,
  kQueryNegotiators = 50,
  kInvalidateNegotiator = 51,
  kQuerySeveralTables = 54,  ///< Also those with claim ids.
  kSharedPortConnect = 75,
  kUpdateAccounting = 77,
  kQueryAccounting = 78,
  kInvalidateAccounting = 79,

  kNegotiate = 416,
  kNoMoreJobs = 418,
  kJobInfo = 419,
  kReschedule = 421,
  kEndNegotiate = 425,
  kPermissionAndAd = 472,
  kRejectedWithReason = 476,
  kQueryJobs = 516,
  kSendRequestList = 518,

  kSetPriority = 449,
  kGetPriority = 451,
  kResetUsage = 458,
  kSetPriorityFactor = 459,
  kResetAllUsage = 460,
  kGetResourceList = 463,
  kDeleteUser = 482,
  kSetAccumulatedUsage = 494,
  kSetBeginTime = 495,
  kSetLastTime = 496,
  kGetPriorityRollup = 514,
  kSetCeiling = 525,
  kSetFloor = 530,
  kManageCeiling = 532,
  kManageFloor = 533,
  kManagePriorityFactor = 534,

  kReconfigure = 60004,
  kOffGraceful = 60005,
  kOffFast = 60006,
  kChildAlive = 60008,
  kAuthenticate = 60010,
  kReconfigureFully = 60012,
};

[[nodiscard]] constexpr std::int64_t number_of(Command command) { return static_cast<std::int64_t>(command); }

}  // namespace updraft::cedar
