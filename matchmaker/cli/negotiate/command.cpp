#include "matchmaker/cli/negotiate/report.hpp"
#include "matchmaker/cli/rehearsal.hpp"

namespace updraft::cli {

void run_negotiate(const NegotiateOptions& options, const Console& console) {
  Rehearsal rehearsal(options, console, state::StateFile::Access::kWrite);
  const driver::Outcome outcome = rehearsal.run_cycle();
  const Report report{options,
                      rehearsal.site,
                      outcome.inputs,
                      rehearsal.taken.queue,
                      outcome.decisions,
                      rehearsal.records.before(),
                      rehearsal.moment,
                      rehearsal.run.backend_name(),
                      rehearsal.run.seconds()};
  (options.pool.json ? print_as_json : print_summary)(report, console.out);
}

}  // namespace updraft::cli
