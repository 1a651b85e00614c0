#pragma once

#include "matchmaker/cli/site.hpp"
#include "matchmaker/cycle/cycle.hpp"
#include "matchmaker/live/onlooker.hpp"
#include "matchmaker/state/state_file.hpp"

namespace updraft::cli {

/// The records of one cycle: a listing as it is, or the state, which the cycle brings up to date.
class Records {
 public:
  Records(const NegotiateOptions& options, const policy::Policy& policy, const Console& console);

  /// Unless the options name others.
  void take_from(const live::Onlooker& pool);

  /// A writer holds the state's lock from here to `commit`.
  [[nodiscard]] accounting::Ledger open(const snapshot::Pool& pool, const snapshot::Demand& demand, std::int64_t now,
                                        state::StateFile::Access access, kernels::Backend& backend);
  void commit(const cycle::Decisions& decisions);

  [[nodiscard]] const accounting::Book& before() const { return before_; }
  [[nodiscard]] const shares::Ledgers& partition_ledgers() const { return partition_ledgers_; }

 private:
  void open_state(std::int64_t now, state::StateFile::Access access);

  const NegotiateOptions& options_;
  const policy::Policy& policy_;
  const Console& console_;
  std::unique_ptr<state::StateFile> file_;
  accounting::Book before_;
  accounting::Book after_;
  std::vector<state::HistoryEntry> lapsed_;
  shares::Ledgers partition_ledgers_;
};

/// For a command that only reads it. One that is missing is a `text::InputError`.
void require_state(const std::string& path);

}  // namespace updraft::cli
