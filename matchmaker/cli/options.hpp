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

/// For the commands that take a pool's ads.
struct PoolOptions {
  std::string slots;
  std::vector<std::string> jobs;
  std::optional<std::int64_t> now;
  std::string backend = "auto";
  std::optional<std::size_t> threads;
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
  std::optional<std::string> reset_usage;
  bool reset_all = false;
  std::optional<std::string> remove;
  std::string import_from;
  std::string export_to;
  bool history = false;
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
};

void run_config(const ConfigOptions& options, const Console& console);
void run_userprio(const UserprioOptions& options, const Console& console);
void run_eval(const EvalOptions& options, const Console& console);
void run_match(const MatchOptions& options, const Console& console);
void run_negotiate(const NegotiateOptions& options, const Console& console);

}  // namespace updraft::cli
