// What each account has used of each partition.
#pragma once

#include "matchmaker/shares/rules.hpp"

namespace updraft::shares {

/// It is kept in the forms of all three policies, so that a change of policy finds a history.
struct AccountUsage {
  Amount in_use{};                ///< Since the usage history's last update.
  double mean_weight = 0;         ///< As HTCondor's real priority has it.
  Amount decayed{};               ///< Seconds, as a share tree has them.
  std::vector<double> windows{};  ///< Seconds of weight, the present window first.

  friend bool operator==(const AccountUsage&, const AccountUsage&) = default;
};

/// Why a node has less than its configured share, if it has.
enum class Gap : std::uint8_t {
  kNone,
  kNoDemand,
  kJobsFitNothing,
  kCeiling,
  kConcurrencyLimit,
  kSlotsBusy,
  kPastUsage,
  kCap
};

[[nodiscard]] const char* words_for(Gap gap);

/// One node of a partition's tree after a cycle. Shares are fractions of the partition.
struct NodeShare {
  std::string name;
  std::int64_t depth = 0;
  double configured = 0;  ///< If everybody wanted theirs.
  double entitled = 0;    ///< Now, given past usage and who has jobs.
  double delivered = 0;   ///< Of the usage that is remembered.
  double in_use = 0;      ///< A weight, with the cycle's matches.
  double priority = 0;    ///< Among its siblings. Lower is better.
  Gap gap = Gap::kNone;

  friend bool operator==(const NodeShare&, const NodeShare&) = default;
};

struct UsageHistory {
  std::optional<std::int64_t> updated{};
  double turnover = 0;  ///< The weight that has lately been freed in a second.
  std::map<Account, AccountUsage> accounts{};
  std::vector<NodeShare> node_shares{};  ///< Of the last cycle, depth first.

  friend bool operator==(const UsageHistory&, const UsageHistory&) = default;
};

/// By the partition's name in lower case.
using UsageHistories = std::map<std::string, UsageHistory>;

/// Charges each account what it has held since the last update, and counts `held` from `now` on. A usage history that
/// is past `now` stays as it is. `half_life` is HTCondor's.
void advance(UsageHistory& history, const Holdings& held, std::int64_t now, const Rules& rules, double half_life);

}  // namespace updraft::shares
