#include "matchmaker/cli/negotiate/report.hpp"
#include "matchmaker/cli/single_cycle.hpp"

namespace updraft::cli {

void run_negotiate(const NegotiateOptions& options, const Console& console) {
  SingleCycle single(options, console, store::StateFile::Access::kWrite);
  const driver::Outcome outcome = single.run_cycle();
  const Report report{options,
                      single.site,
                      outcome.inputs,
                      single.taken.queue,
                      outcome.decisions,
                      single.accounts.before(),
                      single.moment,
                      single.run.backend_name(),
                      single.run.seconds()};
  (options.pool.json ? print_as_json : print_summary)(report, console.out);
}

}  // namespace updraft::cli
