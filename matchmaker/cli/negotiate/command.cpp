#include "matchmaker/cli/negotiate/report.hpp"
#include "matchmaker/cli/rehearsal.hpp"

namespace updraft::cli {

void run_negotiate(const NegotiateOptions& options, const Console& console) {
  Rehearsal rehearsal(options, console, state::StateFile::Access::kWrite);
  Run& run = rehearsal.run;
  const cycle::Inputs inputs = rehearsal.open_cycle();
  const cycle::Decisions decisions = cycle::negotiate(inputs, run.engine(), [&] { run.end_phase(&Seconds::matrix); });
  rehearsal.records.commit(decisions);
  run.end_phase(&Seconds::negotiate);

  const Report report{
      options,          rehearsal.site,     inputs,       rehearsal.taken.queue, decisions, rehearsal.records.before(),
      rehearsal.moment, run.backend_name(), run.seconds()};
  (options.pool.json ? print_json : print_summary)(report, console.out);
}

}  // namespace updraft::cli
