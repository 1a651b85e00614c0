#include "matchmaker/cli/single_cycle_accounts.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <utility>

#include "matchmaker/accounting/store/clock_steps.hpp"
#include "matchmaker/cli/format/phrases.hpp"
#include "matchmaker/cli/run.hpp"

namespace updraft::cli {

using store::StateFile;

void require_state(const std::string& path) {
  if (!std::filesystem::exists(path)) throw base::InputError(base::Diagnostic{{path}, "there is no such state"});
}

SingleCycleAccounts::SingleCycleAccounts(const NegotiateOptions& options, const policy::Policy& policy,
                                         const Console& console)
    : options_(options), policy_(policy), console_(console) {
  if (!options.userprio.empty()) before_ = read_records(options.userprio, policy, console);
}

void SingleCycleAccounts::take_from(const clients::PoolReader& pool) {
  if (options_.userprio.empty() && options_.state.empty()) before_ = pool.records(policy_.factor_function());
}

void SingleCycleAccounts::open(std::int64_t now, StateFile::Access access) {
  now_ = now;
  is_listing = options_.state.empty();
  if (is_listing) {
    records = before_;
    if (policy_.partitions.empty() || records.empty()) return;
    warn(console_, {{"updraft"},
                    "HTCondor's records have no usage by partition, so only their factors, ceilings and floors count",
                    "keep the usage from cycle to cycle with --state"});
    return;
  }
  // Usage that has been charged up to a mistyped time cannot be taken back.
  if (constexpr std::int64_t kTwentyYears = 631'152'000; now > static_cast<std::int64_t>(clock_time()) + kTwentyYears) {
    throw base::InputError({{options_.state},
                            fmt::format("the time {} is over 20 years ahead, so the state is left as it is", now),
                            "give --now in seconds since 1970"});
  }
  if (access == StateFile::Access::kRead) require_state(options_.state);
  file_ = std::make_unique<StateFile>(options_.state, access);
  before_ = records = file_->records();
  histories = file_->histories();
  if (access == StateFile::Access::kRead) file_.reset();
  constexpr std::int64_t kTolerance = 600;
  const std::int64_t present = static_cast<std::int64_t>(clock_time()) + kTolerance;
  const std::int64_t updated = last_update(before_).value_or(now);
  if (updated > present && now <= present) {
    store::take_present_time(records, histories, now, INT64_MAX);
    warn(console_, {{options_.state},
                    fmt::format("the state is as of {}, which is yet to come, so it goes on from this cycle's time",
                                date(updated))});
  } else if (updated > now) {
    warn(console_, {{options_.state},
                    fmt::format("the state is as of {}, later than this cycle, so it is neither charged nor decayed",
                                date(updated))});
  }
}

void SingleCycleAccounts::commit() {
  if (!file_) return;
  const auto history =
      base::mapped(changes, [&](const auto& one) { return store::HistoryEntry{now_, "a cycle", one}; });
  file_->put(histories);
  std::exchange(file_, nullptr)->commit(records, history);
}

}  // namespace updraft::cli
