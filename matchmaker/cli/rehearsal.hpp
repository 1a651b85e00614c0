#pragma once

#include "matchmaker/cli/records.hpp"
#include "matchmaker/cli/run.hpp"
#include "matchmaker/snapshot/queue.hpp"

namespace updraft::cli {

/// The inputs of `negotiate` and its kin, read and ready for one cycle.
class Rehearsal {
 public:
  Rehearsal(const NegotiateOptions& options, const Console& console,
            state::StateFile::Access access = state::StateFile::Access::kRead);

  /// Brings the records up to the cycle's time. The result borrows from this.
  [[nodiscard]] cycle::Inputs open_cycle();
  [[nodiscard]] classad::World world() const { return {moment.now, &policy.user_maps}; }

  Run run;
  Site site;
  policy::Policy policy = site.policy();
  Records records;
  Moment moment{};
  snapshot::Snapshot taken;

 private:
  state::StateFile::Access access_;
  accounting::Ledger ledger_;
};

}  // namespace updraft::cli
