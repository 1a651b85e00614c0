#pragma once

#include <map>
#include <string>
#include <vector>

#include "matchmaker/negotiation/negotiate.hpp"
#include "matchmaker/pool/jobs/queue.hpp"

namespace updraft::testing {

inline constexpr std::int64_t kDay = 86'400;
inline constexpr std::string_view kHeldByZed = R"(State = "Claimed"; RemoteUser = "zed@example.org")";

/// The inputs of a cycle, as texts.
struct PoolTexts {
  std::string slots{};
  std::string jobs{};
  std::string config{};
  std::string userprio{};
  std::string submitters{};
  shares::UsageHistories histories{};

  /// One static core, unless `extra` says otherwise. Attributes are separated by "; ".
  PoolTexts& add_slots(int count, std::string_view extra = "");
  /// A cluster of idle one-core jobs. The submitter may have a group in front.
  PoolTexts& add_jobs(std::string_view submitter, int count, std::string_view extra = "");
  PoolTexts& add_record(std::string_view submitter, double priority, std::string_view extra = "");

  int slot_count = 0;
  int cluster_count = 0;
};

struct Match {
  std::string submitter;  ///< Without "@example.org".
  std::string slot;
  std::string preempts;
  double weight;
  double cores;
  std::size_t also_starts = 0;
  std::string job{};

  friend bool operator==(const Match&, const Match&) = default;
};

struct Outcome {
  std::vector<Match> matches;
  std::map<std::string, double> weights;                           ///< By submitter.
  std::map<std::string, std::map<std::string, std::size_t>> idle;  ///< By submitter and reason.
  std::size_t autoclusters = 0;
  std::size_t reference_pairs = 0;
};

/// HTCondor's defaults, and then this text.
[[nodiscard]] config::Config config_of(std::string_view text);

using CycleVisitor = std::function<void(const negotiation::Inputs&, const pool::Queue&, const negotiation::Decisions&)>;

/// Runs a cycle, and lets `visit` see it while its inputs live.
void with_cycle(const PoolTexts& pool, const plan::Engine& engine, const CycleVisitor& visit);
void with_cycle(const PoolTexts& pool, const CycleVisitor& visit);

[[nodiscard]] Outcome negotiate(const PoolTexts& pool, const plan::Engine& engine);
/// On one thread of the CPU.
[[nodiscard]] Outcome negotiate(const PoolTexts& pool);

}  // namespace updraft::testing
