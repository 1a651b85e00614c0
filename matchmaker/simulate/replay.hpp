#pragma once

#include "host/plan/engine/matrix.hpp"
#include "matchmaker/accounting/record.hpp"
#include "matchmaker/policy/policy.hpp"
#include "matchmaker/shares/usage_history.hpp"
#include "matchmaker/simulate/trace.hpp"

namespace updraft::simulate {

struct Scenario {
  const Trace& trace;
  const ads::AdList& slots;  ///< None is claimed.
  const policy::Policy& policy;

  /// The records to start from. They are taken to be as of the first submission.
  accounting::Records records{};
  shares::UsageHistories histories{};
};

/// What became of one job. Times count from the first submission.
struct Fate {
  std::uint32_t account;
  std::int64_t submitted;
  std::int64_t duration;
  std::optional<std::int64_t> started{};  ///< Nothing if no slot ever took it.
  double cores = 0;
  std::uint32_t partition = 0;
};

struct Replayed {
  std::vector<shares::Account> accounts;
  std::vector<Fate> jobs;         ///< By their times of submission in the trace.
  std::size_t jobs_skipped = 0;   ///< Of universes that no negotiator matches.
  double cores = 0;               ///< Of the pool.
  std::size_t cycles = 0;         ///< That had something to decide.
  std::vector<double> factors{};  ///< By account, its submitter's priority factor.
  base::Diagnostics warnings{};   ///< Of jobs and slots that are left out.
};

/// Is told the fraction of the jobs that have started.
using OnProgress = std::function<void(double)>;

/// Runs the trace through the cycle and the accountant, on a virtual clock, until each job has ended or cannot start.
/// Each job needs a match of its own, or the leftovers of one, and then runs to its end.
[[nodiscard]] Replayed replay(
    Scenario scenario, const plan::Engine& engine, const OnProgress& on_progress = [](double) {});

}  // namespace updraft::simulate
