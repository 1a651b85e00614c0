#pragma once

#include "matchmaker/accounting/store/state_store.hpp"
#include "matchmaker/daemon/process/log.hpp"
#include "matchmaker/daemon/process/site.hpp"

namespace updraft::daemon {

/// Keeps a second daemon from a state for as long as it lives. SQLite's own locks last only for a transaction.
class StateLock {
 public:
  explicit StateLock(const std::string& state);
  StateLock(const StateLock&) = delete;
  StateLock& operator=(const StateLock&) = delete;
  ~StateLock();

 private:
  int descriptor_;
};

/// The daemon's state, which starts from HTCondor's `Accountantnew.log` if there is none yet.
class AccountantStore : StateLock, public store::StateStore {
 public:
  /// Throws if another daemon keeps the state.
  AccountantStore(const std::string& path, const Site& site, Log& log);
};

}  // namespace updraft::daemon
