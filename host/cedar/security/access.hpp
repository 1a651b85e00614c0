// The pool's `ALLOW_*` and `DENY_*` knobs.
#pragma once

#include <set>

#include "host/cedar/security/settings.hpp"

namespace updraft::cedar {

/// Who is at the other end, as far as that has been proved.
struct Identity {
  std::string user = "unauthenticated@unmapped";
  std::optional<Method> method{};
  /// A token may be good for some levels only.
  std::optional<std::set<Level>> scope{};
  /// It has shown a key that our `condor_master`, or the collector, gave to us both.
  bool is_family = false;
  /// Since HTCondor 23.10, a caller may have that without saying who it is.
  bool is_encrypted = false;
};

/// Whether `text` fits a pattern with at most one `*`, or with one at each end. Case does not matter.
[[nodiscard]] bool fits_pattern(std::string_view pattern, std::string_view text);

/// Decides as HTCondor does: a denial wins, a level comes with those above it, and one that nobody is allowed is shut.
class AccessRules {
 public:
  /// Looks up the addresses of the hosts that the knobs name.
  explicit AccessRules(const config::Config& config);

  /// May look up the names of `ip`. Safe from several threads.
  [[nodiscard]] bool allow(Level level, const Identity& identity, const std::string& ip) const;

 private:
  struct Entry {
    std::string user;
    std::string host;  ///< A network, or a pattern for addresses or names. After "+", a netgroup.
  };
  class Caller;

  [[nodiscard]] std::vector<Entry> read_entries(const config::Config& config, std::string_view prefix,
                                                Level level) const;
  [[nodiscard]] bool allow(Level level, Caller& caller) const;

  bool uses_dns_;
  std::array<std::vector<Entry>, kLevels.size()> allowed_;
  std::array<std::vector<Entry>, kLevels.size()> denied_;
};

}  // namespace updraft::cedar
