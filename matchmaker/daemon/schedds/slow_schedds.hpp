#pragma once

#include <map>

#include "matchmaker/daemon/schedds/schedd_link.hpp"

namespace updraft::daemon {

/// Knows how long a cycle should wait for each schedd, and goes on listening to those that a cycle has left behind.
///
/// A schedd that hangs must not hold up the others. But one that is only slow must be waited for, or the quick ones
/// would take all free slots in each cycle.
class SlowSchedds {
 public:
  /// The silence after which a cycle goes on without the schedd. It is none for one that did not answer last time.
  [[nodiscard]] Duration timeout_for(const std::string& address) const;
  /// Whether it has never been heard from.
  [[nodiscard]] bool is_new(const std::string& address) const { return !habits_.contains(address); }
  /// Whether the call of an earlier cycle is still under way.
  [[nodiscard]] bool is_being_called(const std::string& address) const { return calls_.contains(address); }

  /// For a link whose thread has ended.
  void learn_from(const ScheddLink& link);
  /// For one whose thread has not.
  void keep_calling(std::unique_ptr<ScheddLink> link) { calls_[link->address()] = std::move(link); }
  /// Learns from the calls that have ended. True if one of those schedds has answered.
  bool look_at_calls();
  /// Forgets all others.
  void keep_only(const std::set<std::string>& addresses);

 private:
  struct Habit {
    Duration longest_silence{};  ///< Lately.
    bool hangs = false;
  };

  std::map<std::string, Habit> habits_;
  std::map<std::string, std::unique_ptr<ScheddLink>> calls_;
};

}  // namespace updraft::daemon
