// What the user asked for, and the commands that do it. Each returns nothing and throws on failure.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

namespace updraft::cli {

/// Results go to `out`, and warnings to `err`.
struct Console {
  std::ostream& out;
  std::ostream& err;
};

struct EvalOptions {
  std::string expression;
  std::string my;
  std::string target;
  std::optional<std::int64_t> now;
  bool json = false;
};

struct EngineOptions {
  std::string backend = "auto";
  std::optional<std::size_t> threads;
};

/// For the commands that take a pool's ads.
struct PoolOptions {
  std::string slots;
  std::vector<std::string> jobs;
  std::string collectors;  ///< Of a running pool, in the place of the files.
  std::optional<std::int64_t> now;
  EngineOptions engine;
  bool json = false;
};

struct MatchOptions {
  PoolOptions pool;
  std::optional<std::size_t> top;
};

/// Where a site's configuration is.
struct SiteOptions {
  std::string config;
  std::string local_name;
  bool runs_commands = false;
};

struct ConfigOptions {
  SiteOptions site;
  std::string knob;
  std::string userprio;
  std::string state;
};

/// A name and a number, as `-setceil NAME N` has them.
using NamedNumber = std::optional<std::pair<std::string, std::string>>;

struct UserprioOptions {
  SiteOptions site;
  std::string state;
  NamedNumber ceiling;
  NamedNumber floor;
  NamedNumber factor;
  NamedNumber priority;
  std::optional<std::string> duration;
  std::optional<std::string> cancel_ceiling_lease;
  std::optional<std::string> cancel_floor_lease;
  std::optional<std::string> cancel_factor_lease;
  std::optional<std::string> reset_usage;
  bool reset_all = false;
  std::optional<std::string> remove;
  std::string import_from;
  std::string export_to;
  bool history = false;
  bool shares = false;
  bool create = false;
  bool json = false;
};

struct NegotiateOptions {
  PoolOptions pool;
  SiteOptions site;
  std::string userprio;
  std::string state;
  std::string submitters;
  bool lists_matches = false;
  bool reads_whole_ads = false;  ///< From a running pool, also of slots that a cycle would not hand out.

  /// For people. Empty if there are none.
  [[nodiscard]] std::string source_of_records() const {
    return userprio + state + (userprio.empty() && state.empty() && !pool.collectors.empty() ? "the pool's" : "");
  }
};

struct ExplainOptions {
  NegotiateOptions cycle;
  std::string job;
  std::string slot;
  std::string submitter;
};

struct ServeOptions {
  SiteOptions site;
  EngineOptions engine;
  std::string name;
  std::string pid_file;
  std::string log_folder;
  std::vector<std::string> ignored;  ///< Options of HTCondor's daemons that have no effect here.
  std::uint16_t port = 0;
  bool logs_to_terminal = false;
  bool is_shadow = false;
  std::string collectors;
  std::optional<std::size_t> cycles;
};

struct SimulateOptions {
  std::string trace;
  std::optional<std::int64_t> cores;
  std::string slots;
  std::vector<std::string> configs;
  SiteOptions site;  ///< For each of `configs`.
  std::string userprio;
  std::string state;
  std::string report;
  bool tries_quick_rounds = false;
  bool reuses_claims = false;
  bool json = false;
};

void run_simulate(const SimulateOptions& options, const Console& console);
void run_explain(const ExplainOptions& options, const Console& console);
void run_autoclusters(const NegotiateOptions& options, const Console& console);
void run_serve(const ServeOptions& options, const Console& console);
void run_shadow(const ServeOptions& options, const Console& console);
void run_config(const ConfigOptions& options, const Console& console);
void run_userprio(UserprioOptions options, const Console& console);
void run_eval(const EvalOptions& options, const Console& console);
void run_match(const MatchOptions& options, const Console& console);
void run_negotiate(const NegotiateOptions& options, const Console& console);

}  // namespace updraft::cli
