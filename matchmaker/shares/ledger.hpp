// What each account has used of each partition.
#pragma once

#include "matchmaker/shares/rules.hpp"

namespace updraft::shares {

/// It is kept in the forms of all three policies, so that a change of policy finds a history.
struct Usage {
  Amount in_use{};                ///< Since the ledger's last update.
  double mean_weight = 0;         ///< As HTCondor's real priority has it.
  Amount decayed{};               ///< Seconds, as a share tree has them.
  std::vector<double> windows{};  ///< Seconds of weight, the present window first.

  friend bool operator==(const Usage&, const Usage&) = default;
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
struct Standing {
  std::string name;
  std::int64_t depth = 0;
  double configured = 0;  ///< If everybody wanted theirs.
  double entitled = 0;    ///< Now, given past usage and who has jobs.
  double delivered = 0;   ///< Of the usage that is remembered.
  double in_use = 0;      ///< A weight, with the cycle's grants.
  double priority = 0;    ///< Among its siblings. Lower is better.
  Gap gap = Gap::kNone;

  friend bool operator==(const Standing&, const Standing&) = default;
};

struct Ledger {
  std::optional<std::int64_t> updated{};
  double turnover = 0;  ///< The weight that has lately been freed in a second.
  std::map<Account, Usage> accounts{};
  std::vector<Standing> standings{};  ///< Of the last cycle, depth first.

  friend bool operator==(const Ledger&, const Ledger&) = default;
};

/// By the partition's name in lower case.
using Ledgers = std::map<std::string, Ledger>;

/// Charges each account what it has held since the last update, and counts `held` from `now` on. A ledger that is
/// past `now` stays as it is. `half_life` is HTCondor's.
void advance(Ledger& ledger, const Holdings& held, std::int64_t now, const Rules& rules, double half_life);

}  // namespace updraft::shares
