#include "matchmaker/cli/records.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "matchmaker/cli/format/phrases.hpp"
#include "matchmaker/cli/run.hpp"
#include "matchmaker/cycle/partition_ledgers.hpp"
#include "matchmaker/snapshot/observations.hpp"
#include "matchmaker/state/clock_steps.hpp"

namespace updraft::cli {

using state::StateFile;

void require_state(const std::string& path) {
  if (!std::filesystem::exists(path)) throw text::InputError(text::Diagnostic{{path}, "there is no such state"});
}

Records::Records(const NegotiateOptions& options, const policy::Policy& policy, const Console& console)
    : options_(options), policy_(policy), console_(console) {
  if (!options.userprio.empty()) before_ = read_records(options.userprio, policy, console);
}

void Records::take_from(const live::Onlooker& pool) {
  if (options_.userprio.empty() && options_.state.empty()) before_ = pool.records(policy_.factor_function());
}

void Records::open_state(std::int64_t now, StateFile::Access access) {
  // Usage that has been charged up to a mistyped time cannot be taken back.
  if (constexpr std::int64_t kTwentyYears = 631'152'000; now > static_cast<std::int64_t>(clock_time()) + kTwentyYears) {
    throw text::InputError({{options_.state},
                            fmt::format("the time {} is over 20 years ahead, so the state is left as it is", now),
                            "give --now in seconds since 1970"});
  }
  if (access == StateFile::Access::kRead) require_state(options_.state);
  file_ = std::make_unique<StateFile>(options_.state, access);
  before_ = after_ = file_->book();
  partition_ledgers_ = file_->partition_ledgers();
  if (access == StateFile::Access::kRead) file_.reset();
  constexpr std::int64_t kTolerance = 600;
  const std::int64_t present = static_cast<std::int64_t>(clock_time()) + kTolerance;
  const std::int64_t updated = last_update(before_).value_or(now);
  if (updated > present && now <= present) {
    state::take_present_time(after_, partition_ledgers_, now, INT64_MAX);
    warn(console_, {{options_.state},
                    fmt::format("the state is as of {}, which is yet to come, so it goes on from this cycle's time",
                                date(updated))});
  } else if (updated > now) {
    warn(console_, {{options_.state},
                    fmt::format("the state is as of {}, later than this cycle, so it is neither charged nor decayed",
                                date(updated))});
  }
}

accounting::Ledger Records::open(const snapshot::Pool& pool, const snapshot::Demand& demand, std::int64_t now,
                                 StateFile::Access access, kernels::Backend& backend) {
  if (options_.state.empty()) {
    if (!policy_.partitions.empty() && !before_.empty()) {
      warn(console_, {{"updraft"},
                      "HTCondor's records have no usage by partition, so only their factors, ceilings and floors count",
                      "keep the usage from cycle to cycle with --state"});
    }
    lapse_leases(before_, now);
    return ledger_of(before_);
  }
  open_state(now, access);
  for (accounting::Change& change : lapse_leases(after_, now)) lapsed_.push_back({now, "a cycle", std::move(change)});
  advance(after_, observe(pool.usage, demand, policy_.groups), now, policy_.half_life, policy_.factor_function(),
          backend);
  cycle::advance_ledgers(partition_ledgers_, pool, policy_, now);
  return ledger_of(after_);
}

void Records::commit(const cycle::Decisions& decisions) {
  cycle::keep_standings(partition_ledgers_, policy_, decisions);
  if (!file_) return;
  file_->put(partition_ledgers_);
  std::exchange(file_, nullptr)->commit(after_, lapsed_);
}

}  // namespace updraft::cli
