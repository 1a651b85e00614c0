#include "matchmaker/cli/command_line.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <filesystem>
#include <ostream>

#include "host/base/ascii.hpp"
#include "host/base/diagnostic.hpp"
#include "matchmaker/daemon/process/failed_start.hpp"

namespace updraft::cli {
namespace {

constexpr int kBadInput = 2;

/// CLI11's own checks print the bounds of a double, and its conversion reads "010" as octal.
CLI::Validator whole_number(std::int64_t least, std::int64_t most) {
  return {[=](std::string& text) {
            text.erase(0, std::min(text.find_first_not_of('0'), text.size() - 1));
            std::int64_t number = 0;
            const bool valid = CLI::detail::lexical_cast(text, number) && number >= least && number <= most;
            return valid ? "" : "must be a whole number from " + std::to_string(least) + " to " + std::to_string(most);
          },
          ""};
}

/// An option that takes a value, which the help calls `value_name`.
template <class Value>
CLI::Option* add(CLI::App& command, const char* names, const char* value_name, Value& value, const std::string& help) {
  return command.add_option(names, value, help)->type_name(value_name);
}

void add_now(CLI::App& command, std::optional<std::int64_t>& now, const std::string& fallback) {
  constexpr std::int64_t kYear9999 = 253'402'300'799;
  add(command, "--now", "EPOCH", now, "The time, in seconds since 1970 (default: " + fallback + ")")
      ->transform(whole_number(0, kYear9999));
}

void add_engine_options(CLI::App& command, EngineOptions& options) {
  add(command, "--backend", "", options.backend, "Where the kernels run (default: auto)")
      ->check(CLI::IsMember({"auto", "cpu", "cuda"}));
  add(command, "--threads", "N", options.threads, "How many threads to use (default: one for each core)")
      ->transform(whole_number(1, 1024));
}

void add_pool_options(CLI::App& command, PoolOptions& options) {
  CLI::Option* slots =
      add(command, "--slots", "FILE", options.slots, "The output of 'condor_status -long' ('-' is standard input)");
  CLI::Option* jobs = add(command, "--jobs", "FILE", options.jobs,
                          "The output of 'condor_q -global -allusers -long', in one file or several");
  add(command, "--pool", "HOST[:PORT]", options.collectors,
      "Read the running pool of this collector instead, and change nothing")
      ->excludes(slots, jobs);
  add_now(command, options.now, "when the ads were saved, or else the clock");
  add_engine_options(command, options.engine);
  command.add_flag("--json", options.json, "Print JSON");
}

void add_reading_options(CLI::App& command, SiteOptions& options) {
  add(command, "--local-name", "NAME", options.local_name,
      "Read the configuration as the negotiator of this local name");
  command.add_flag("--run-config-commands", options.runs_commands,
                   "Run the commands that the configuration takes settings from");
}

void add_site_options(CLI::App& command, SiteOptions& options) {
  add(command, "--config", "FILE", options.config,
      "A configuration file, or the output of 'condor_config_val -dump' (default: where HTCondor looks)");
  add_reading_options(command, options);
}

void add_record_options(CLI::App& command, std::string& userprio, std::string& state) {
  CLI::Option* listing =
      add(command, "--userprio", "FILE", userprio, "The output of 'condor_userprio -allusers -long', taken as it is");
  add(command, "--state", "FILE", state, "Updraft's own record of usage and limits")->excludes(listing);
}

void add_cycle_options(CLI::App& command, NegotiateOptions& options) {
  add_pool_options(command, options.pool);
  add_site_options(command, options.site);
  add_record_options(command, options.userprio, options.state);
  add(command, "--submitters", "FILE", options.submitters,
      "The output of 'condor_status -submitters -long', for what leaves submitters out");
}

void add_config(CLI::App& app, ConfigOptions& options, const Console& console) {
  CLI::App& command = *app.add_subcommand("config", "Print a knob's value, or review the negotiator's configuration");
  add(command, "KNOB", "", options.knob, "Without one: each negotiator knob that the site sets, and likely mistakes");
  add_site_options(command, options.site);
  add_record_options(command, options.userprio, options.state);
  command.footer("Example:\n  updraft config --config pool.conf NEGOTIATOR_PRE_JOB_RANK");
  command.callback([&] { run_config(options, console); });
}

void add_userprio(CLI::App& app, UserprioOptions& options, const Console& console) {
  CLI::App& command = *app.add_subcommand("userprio", "List or change priorities, ceilings and floors");
  add(command, "--state", "FILE", options.state,
      "Updraft's record of usage and limits, made on first use (default: the daemon's)");
  CLI::App& verbs = *command.add_option_group("Verbs", "At most one. Those of condor_userprio take one dash too.")
                         ->require_option(0, 1);
  add(verbs, "--setceil,--setceiling", "NAME N", options.ceiling,
      "The most weight that a submitter may hold; -1 for no limit");
  add(verbs, "--setfloor", "NAME N", options.floor, "The weight up to which a submitter is served first");
  add(verbs, "--setfactor", "NAME N", options.factor, "The priority factor");
  add(verbs, "--setprio", "NAME N", options.priority, "The real priority");
  add(verbs, "--cancelceilinglease", "NAME", options.cancel_ceiling_lease, "End a ceiling's lease now");
  add(verbs, "--cancelfloorlease", "NAME", options.cancel_floor_lease, "End a floor's lease now");
  add(verbs, "--cancelfactorlease", "NAME", options.cancel_factor_lease, "End a factor's lease now");
  add(verbs, "--resetusage", "NAME", options.reset_usage, "Set a total usage to 0");
  verbs.add_flag("--resetall", options.reset_all, "Set all total usage to 0");
  add(verbs, "--delete", "NAME", options.remove, "Remove a record");
  add(verbs, "--import", "FILE", options.import_from,
      "Read an Accountantnew.log, or 'condor_userprio -allusers -long'");
  add(verbs, "--export", "FILE", options.export_to, "Write an Accountantnew.log for condor_negotiator");
  verbs.add_flag("--history", options.history, "List the changes that have been made");
  verbs.add_flag("--shares", options.shares, "Show each partition's tree, as of the last cycle");
  add(command, "--duration", "SECONDS", options.duration, "Lease the new ceiling, floor or factor for so long");
  command.add_flag("--create", options.create, "Make a record for a name that has none");
  command.add_flag("--json", options.json, "Print JSON");
  add_site_options(command, options.site);
  command.footer("Example:\n  updraft userprio --state pool.db -setceil physics.ada@example.org 500");
  command.callback([&] { run_userprio(options, console); });
}

void add_serve(CLI::App& app, ServeOptions& options, const Console& console) {
  CLI::App& command = *app.add_subcommand("serve", "Be a running pool's negotiator");
  add(command, "-c,--config", "FILE", options.site.config, "The pool's configuration (default: where HTCondor looks)");
  add(command, "--local-name", "NAME", options.site.local_name,
      "Be a second negotiator, with its own knobs, state and log");
  add(command, "-n,--name", "NAME", options.name, "In the place of NEGOTIATOR_NAME");
  add(command, "-p,--port", "N", options.port, "Take commands on this port (default: the shared port, or any)")
      ->transform(whole_number(0, UINT16_MAX));
  command.add_flag("-t,--terminal", options.logs_to_terminal, "Log to standard error");
  command.add_flag("-f,--foreground")->description("Stay in the foreground, as it always does");
  add(command, "--pidfile", "FILE", options.pid_file, "Write the process's id there");
  add(command, "-l,--log", "FOLDER", options.log_folder, "In the place of LOG");
  command.set_version_flag("-v,--version", UPDRAFT_VERSION);
  command.add_option("--sock")->group("");  // The master has seen to it.
  for (const char* names : {"-b,--background", "-d,--dynamic", "-q,--quiet"}) {
    command.add_flag_callback(names, [&options, names] { options.ignored.emplace_back(names, 2); })->group("");
  }
  for (const char* names : {"-a,--append", "-r,--runfor"}) {
    command
        .add_option_function<std::string>(
            names, [&options, names](const std::string&) { options.ignored.emplace_back(names, 2); })
        ->group("");
  }
  CLI::Option* shadow =
      command.add_flag("--shadow", options.is_shadow, "Only watch beside the pool's negotiator, and compare");
  add(command, "--pool", "HOST[:PORT]", options.collectors,
      "The collector that a shadow reads (default: COLLECTOR_HOST)")
      ->needs(shadow);
  add(command, "--cycles", "N", options.cycles, "Stop a shadow after so many")
      ->transform(whole_number(1, INT32_MAX))
      ->needs(shadow);
  add_engine_options(command, options.engine);
  command.footer("Example:\n  updraft serve --shadow --pool cm.example.org --cycles 10");
  command.callback([&] { (options.is_shadow ? run_shadow : run_serve)(options, console); });
}

/// The arguments as CLI11 wants them: last first, and with two dashes before the words that HTCondor gives one.
std::vector<std::string> prepared(std::span<const char* const> arguments) {
  std::vector<std::string> words(arguments.rbegin(), arguments.rend() - 1);
  if (std::string_view(arguments.front()).ends_with("_negotiator")) words.emplace_back("serve");
  if (words.empty() || (words.back() != "userprio" && words.back() != "serve")) return words;
  for (std::string& word : words) {
    if (word.size() > 2 && word[0] == '-' && base::starts_name(word[1])) word.insert(0, "-");
  }
  return words;
}

void add_eval(CLI::App& app, EvalOptions& options, const Console& console) {
  CLI::App& command = *app.add_subcommand("eval", "Evaluate a ClassAd expression");
  add(command, "EXPRESSION", "", options.expression, "As it would stand in 'condor_q -long'")->required();
  add(command, "--my", "AD", options.my, "A file with the ad in which to evaluate it");
  add(command, "--target", "AD", options.target, "A file with the other ad");
  add_now(command, options.now, "the clock");
  command.add_flag("--json", options.json, "Print JSON");
  command.footer("Example:\n  updraft eval --my slot.ad --target job.ad -- 'Memory >= TARGET.RequestMemory'");
  command.callback([&] { run_eval(options, console); });
}

void add_match(CLI::App& app, MatchOptions& options, const Console& console) {
  CLI::App& command = *app.add_subcommand("match", "List the slots that each job matches, best first");
  add_pool_options(command, options.pool);
  add(command, "--top", "K", options.top, "Only the best K slots of each job")->transform(whole_number(1, UINT32_MAX));
  command.footer("Example:\n  updraft match --slots slots.ads --jobs jobs.ads --top 3");
  command.callback([&] { run_match(options, console); });
}

void add_negotiate(CLI::App& app, NegotiateOptions& options, const Console& console) {
  CLI::App& command = *app.add_subcommand("negotiate", "Run one negotiation cycle, and say which job gets which slot");
  add_cycle_options(command, options);
  command.add_flag("--matches", options.lists_matches, "List every match in the summary, not only the first");
  command.footer(
      "Example:\n  updraft negotiate --slots slots.ads --jobs jobs.ads --config pool.conf --userprio userprio.ads");
  command.callback([&] { run_negotiate(options, console); });
}

/// `--jobs` takes all the words after it, so a job's id may have ended up there.
void take_job_from_files(ExplainOptions& options) {
  std::vector<std::string>& files = options.cycle.pool.jobs;
  if (!options.job.empty() || files.size() < 2 || files.back().empty() || !base::is_digit(files.back().back()) ||
      std::filesystem::exists(files.back()))
    return;
  options.job = files.back();
  files.pop_back();
}

void add_explain(CLI::App& app, ExplainOptions& options, const Console& console) {
  CLI::App& command = *app.add_subcommand("explain", "Say why a job is idle, and what would change that");
  CLI::Option* job =
      add(command, "JOB", "", options.job, "[SCHEDD#]CLUSTER[.PROC]. Without one: all idle jobs, by cause");
  add(command, "--slot", "NAME", options.slot, "Show the job's match with this slot, clause by clause");
  add(command, "--submitter", "NAME", options.submitter, "This submitter's idle jobs, by cause")->excludes(job);
  add_cycle_options(command, options.cycle);
  command.footer(
      "Example:\n  updraft explain 6.2 --slots slots.ads --jobs jobs.ads --config pool.conf --userprio userprio.ads");
  command.callback([&] {
    take_job_from_files(options);
    if (!options.slot.empty() && options.job.empty()) throw CLI::RequiresError("--slot", "a JOB");
    options.cycle.reads_whole_ads = true;
    run_explain(options, console);
  });
}

void add_autoclusters(CLI::App& app, NegotiateOptions& options, const Console& console) {
  CLI::App& command = *app.add_subcommand("autoclusters", "Say which attributes split the jobs into many requests");
  add_cycle_options(command, options);
  command.footer("Example:\n  updraft autoclusters --slots slots.ads --jobs jobs.ads --config pool.conf");
  command.callback([&] { run_autoclusters(options, console); });
}

void add_simulate(CLI::App& app, SimulateOptions& options, const Console& console) {
  CLI::App& command = *app.add_subcommand("simulate", "Replay past jobs under one policy or several, and compare");
  add(command, "--trace", "FILE", options.trace, "In the Standard Workload Format, or from 'condor_history -long'")
      ->required();
  CLI::Option* cores =
      add(command, "--cores", "N", options.cores, "A pool in which any job may have any of so many cores")
          ->transform(whole_number(1, INT32_MAX));
  add(command, "--slots", "FILE", options.slots, "Or these slots, from 'condor_status -long'")->excludes(cores);
  add(command, "--config", "FILE", options.configs, "A configuration to try (default: where HTCondor looks)");
  add_reading_options(command, options.site);
  add_record_options(command, options.userprio, options.state);
  command.add_flag("--quick-rounds", options.tries_quick_rounds, "Try each configuration with quick rounds too");
  command.add_flag("--reuse-claims", options.reuses_claims, "Let claims run further jobs until CLAIM_WORKLIFE");
  add(command, "--report", "FILE.html", options.report, "Write a page with plots");
  command.add_flag("--json", options.json, "Print JSON");
  command.footer(
      "Example:\n  updraft simulate --trace jobs.swf --cores 288 --config now.conf --config new.conf --report "
      "report.html");
  command.callback([&] { run_simulate(options, console); });
}

}  // namespace

int run(std::span<const char* const> arguments, const Console& console) {
  CLI::App app("Updraft makes the decisions of HTCondor's negotiator, from a pool's own ads.", "updraft");
  EvalOptions eval;
  MatchOptions match;
  NegotiateOptions negotiate;
  UserprioOptions userprio;
  ConfigOptions config;
  ServeOptions serve;
  ExplainOptions explain;
  SimulateOptions simulate;
  app.set_version_flag("--version", UPDRAFT_VERSION);
  app.require_subcommand(0, 1);  // With a least of 1, a misspelt command would not be named.
  add_negotiate(app, negotiate, console);
  add_explain(app, explain, console);
  add_autoclusters(app, negotiate, console);
  add_serve(app, serve, console);
  add_match(app, match, console);
  add_userprio(app, userprio, console);
  add_simulate(app, simulate, console);
  add_config(app, config, console);
  add_eval(app, eval, console);
  const auto fail = [&](const std::exception& error, int status) {
    if (app.got_subcommand("serve")) daemon::log_failed_start(error.what());
    return status;
  };
  try {
    app.parse(prepared(arguments));
    if (app.get_subcommands().empty()) {
      console.err << app.help();
      return kBadInput;
    }
    if (!console.out.flush()) throw std::runtime_error("cannot write the results");
    return 0;
  } catch (const CLI::ParseError& error) {
    return app.exit(error, console.out, console.err) == 0 ? 0 : fail(error, kBadInput);
  } catch (const base::InputError& error) {
    console.err << error.what() << '\n';
    return fail(error, kBadInput);
  } catch (const std::bad_alloc& error) {
    console.err << "updraft: error: there is not enough memory for this input\n";
    return fail(error, 1);
  } catch (const std::exception& error) {
    console.err << "updraft: error: " << base::printable(error.what()) << '\n';
    return fail(error, 1);
  }
}

}  // namespace updraft::cli
