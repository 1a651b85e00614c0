// How a partition is shared.
#pragma once

#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "matchmaker/shares/account.hpp"

namespace updraft::shares {

/// As the rest of HTCondor's knobs say.
struct CondorRules {};

/// Grid Engine's share tree.
struct TreeRules {
  struct Node {
    std::string name;
    bool is_project = false;
    double shares = 0;
    std::vector<Node> children{};
  };

  /// Of usage, the part that is left after a second, for a half-life in minutes. 0 is for ever, and less is not at all.
  [[nodiscard]] static double retention_for(double minutes);

  Node root;
  Amount usage_weights{1, 0};
  Amount retention{retention_for(168 * 60), retention_for(168 * 60)};
  double compensation_factor = 5;
};

/// Maui's fair-share targets.
struct TargetRules {
  struct Target {
    enum class Bound : std::uint8_t { kNone, kFloor, kCeiling };

    double percent;
    Bound bound = Bound::kNone;
  };

  /// The targets of one kind of credential.
  struct Level {
    std::string Account::* credential;
    std::map<std::string, Target> targets{};
    std::optional<Target> of_others{};
  };

  /// A target with `^` or `%`: it adds no priority, and keeps jobs from starting above it.
  struct Cap {
    std::string Account::* credential;
    std::string name;  ///< Empty for each that has no `FSTARGET` of its own.
    double most;
    bool is_percent;   ///< Of all usage. Otherwise it is in seconds of weight.
    std::string text;  ///< As `maui.cfg` has it.
  };

  std::vector<Cap> caps;
  std::vector<Level> levels;  ///< From the top of the tree down.
  std::int64_t window_seconds = 43'200;
  std::size_t windows = 8;
  double window_decay = 1;

  /// The usage in an account's windows, with the older ones decayed.
  [[nodiscard]] double remembered(std::span<const double> usage) const {
    return std::accumulate(usage.rbegin(), usage.rend(), 0.0,
                           [&](double older, double window) { return window + older * window_decay; });
  }
};

using Rules = std::variant<CondorRules, TreeRules, TargetRules>;

}  // namespace updraft::shares
