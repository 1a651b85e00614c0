#pragma once

#include "matchmaker/cli/run.hpp"
#include "matchmaker/cli/single_cycle_accounts.hpp"
#include "matchmaker/pool/jobs/queue.hpp"

namespace updraft::cli {

/// The inputs of `negotiate` and its kin, read and ready for one cycle.
class SingleCycle {
 public:
  SingleCycle(const NegotiateOptions& options, const Console& console,
              store::StateFile::Access access = store::StateFile::Access::kRead);

  /// The result borrows from this.
  [[nodiscard]] driver::Outcome run_cycle(driver::Options options = {});
  [[nodiscard]] classad::EvalGlobals globals() const { return {moment.now, &policy.user_maps}; }

  Run run;
  Configuration site;
  policy::Policy policy = site.policy();
  SingleCycleAccounts accounts;
  Moment moment{};
  pool::Snapshot taken;

 private:
  store::StateFile::Access access_;
};

}  // namespace updraft::cli
