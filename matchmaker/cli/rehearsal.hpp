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

  /// The result borrows from this.
  [[nodiscard]] driver::Outcome run_cycle(driver::Options options = {});
  [[nodiscard]] classad::World world() const { return {moment.now, &policy.user_maps}; }

  Run run;
  Site site;
  policy::Policy policy = site.policy();
  Records records;
  Moment moment{};
  snapshot::Snapshot taken;

 private:
  state::StateFile::Access access_;
};

}  // namespace updraft::cli
