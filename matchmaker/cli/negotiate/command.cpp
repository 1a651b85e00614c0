#include "matchmaker/cli/negotiate/report.hpp"

namespace updraft::cli {

void run_negotiate(const NegotiateOptions& options, const Console& console) {
  SingleCycle single(options, console, store::StateFile::Access::kWrite);
  const driver::Outcome outcome = single.run_cycle();
  const Report report{options, single, outcome.inputs, outcome.decisions, single.run.engine().workers};
  (options.pool.json ? print_as_json : print_summary)(report, console.out);
}

}  // namespace updraft::cli
