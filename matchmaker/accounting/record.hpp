#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "host/base/diagnostic.hpp"
#include "kernels/decay.hpp"
#include "matchmaker/accounting/priorities.hpp"

namespace updraft::accounting {

enum class Field : std::uint8_t { kCeiling, kFloor, kFactor, kRealPriority, kUsage, kUsageBegan, kLastUsed };

/// A ceiling, a floor or a factor that holds for a time. The leased value stands in the record's own field.
struct Lease {
  std::int64_t expires;
  double value_before;  ///< A ceiling of -1 is none.

  friend bool operator==(const Lease&, const Lease&) = default;
};

/// The fields that can be leased, each with HTCondor's name.
inline constexpr std::array kLeasable = {std::pair(Field::kCeiling, "Ceiling"), std::pair(Field::kFloor, "Floor"),
                                         std::pair(Field::kFactor, "PriorityFactor")};

/// All that the accountant keeps of a submitter or a group.
struct Record {
  bool is_group = false;
  double real_priority = kernels::kBestRealPriority;
  double factor = 1;
  std::optional<std::int64_t> ceiling{};
  std::int64_t floor = 0;
  Usage in_use{};             ///< Since `updated`.
  double subtree_in_use = 0;  ///< Of a group, with its subgroups'.
  Usage uncharged{};          ///< Seconds that HTCondor had yet to charge when its log was taken.
  Usage accumulated{};        ///< Seconds since `usage_began`.
  std::int64_t usage_began = 0;
  std::int64_t last_used = 0;
  std::optional<std::int64_t> updated{};  ///< The time that the priority has been decayed to.
  std::map<Field, Lease> leases{};

  [[nodiscard]] double effective_priority() const { return real_priority * factor; }
  friend bool operator==(const Record&, const Record&) = default;
};

/// By the full name, which keeps its case.
using Records = std::map<std::string, Record, std::less<>>;

/// The priority factor that a name gets with its first record.
using FactorFor = std::function<double(std::string_view)>;

[[nodiscard]] SubmitterPriorities priorities_of(const Records& records);

/// The newest time that any record has been decayed to.
[[nodiscard]] std::optional<std::int64_t> last_update(const Records& records);

/// Other names that differ from `name` only in case, in their domain, by a group, or by a slip of the fingers.
[[nodiscard]] std::vector<std::string> near_matches(const Records& records, std::string_view name);

/// A floor above a ceiling, and a limit on a name that has never run anything but is near one that has.
[[nodiscard]] base::Diagnostics likely_mistakes(const Records& records, const std::string& file);

}  // namespace updraft::accounting
