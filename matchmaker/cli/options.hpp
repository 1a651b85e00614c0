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

struct NegotiateOptions {
  PoolOptions pool;
  std::string config;
  std::string userprio;
  bool lists_matches = false;
};

void run_eval(const EvalOptions& options, const Console& console);
void run_match(const MatchOptions& options, const Console& console);
void run_negotiate(const NegotiateOptions& options, const Console& console);

}  // namespace updraft::cli
