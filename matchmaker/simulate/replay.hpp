#pragma once

#include "host/plan/engine/matrix.hpp"
#include "matchmaker/accounting/record.hpp"
#include "matchmaker/policy/pace.hpp"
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

  std::optional<policy::Pace> quick_rounds{};
  /// In seconds, as `CLAIM_WORKLIFE` has it: with 0 no claim is reused, and below 0 a claim never gets too old.
  std::int64_t claim_worklife = 0;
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
  std::size_t quick_rounds = 0;   ///< Likewise.
  std::vector<double> factors{};  ///< By account, its submitter's priority factor.
  base::Diagnostics warnings{};   ///< Of jobs and slots that are left out.
};

/// Is told the fraction of the jobs that have started.
using OnProgress = std::function<void(double)>;

/// Runs the trace through the cycle and the accountant, on a virtual clock, until each job has ended or cannot start.
/// A job that has started runs to its end.
[[nodiscard]] Replayed replay(
    Scenario scenario, const plan::Engine& engine, const OnProgress& on_progress = [](double) {});

}  // namespace updraft::simulate
