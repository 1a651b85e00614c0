#include "matchmaker/cli/negotiate/report.hpp"
#include "matchmaker/cli/offline_cycle.hpp"

namespace updraft::cli {

void run_negotiate(const NegotiateOptions& options, const Console& console) {
  OfflineCycle offline(options, console, store::StateFile::Access::kWrite);
  const driver::Outcome outcome = offline.run_cycle();
  const Report report{options,
                      offline.site,
                      outcome.inputs,
                      offline.taken.queue,
                      outcome.decisions,
                      offline.accounts.before(),
                      offline.moment,
                      offline.run.backend_name(),
                      offline.run.seconds()};
  (options.pool.json ? print_as_json : print_summary)(report, console.out);
}

}  // namespace updraft::cli
