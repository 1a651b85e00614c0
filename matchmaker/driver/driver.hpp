// The steps before and after a cycle. Files, `--pool`, the daemon, the shadow and the simulator differ only in
// their source of ads, their store of accounts and their sink for matches.
#pragma once

#include "matchmaker/accounting/edits.hpp"
#include "matchmaker/negotiation/negotiate.hpp"

namespace updraft::driver {

/// What one cycle is run on.
struct Source {
  const pool::Pool& pool;
  const pool::Demand& demand;
  const policy::Policy& policy;
  classad::EvalGlobals globals;
};

/// Where the accounts are between cycles.
class AccountStore {
 public:
  using Edit = std::function<std::vector<accounting::Change>(accounting::Records&)>;

  AccountStore() = default;
  AccountStore(const AccountStore&) = delete;
  AccountStore& operator=(const AccountStore&) = delete;
  virtual ~AccountStore() = default;

  virtual void edit(const Edit& edit) = 0;
  /// Makes a cycle's edits last.
  virtual void commit() {}

  shares::UsageHistories histories;
  bool is_listing = false;  ///< Another negotiator keeps these records, so no usage is charged to them.
};

class AccountsInMemory : public AccountStore {
 public:
  void edit(const Edit& edit) override { std::ranges::move(edit(records), std::back_inserter(changes)); }

  accounting::Records records;
  std::vector<accounting::Change> changes;
};

/// What running jobs hold.
struct InUse {
  std::map<std::string, accounting::Usage> by_submitter;
  std::vector<shares::Holdings> by_partition{};
};

[[nodiscard]] InUse in_use_in(const pool::Pool& pool);

/// Acts on a cycle's decisions. If that starts jobs, it returns all that is in use from then on.
using MatchSink = std::function<std::optional<InUse>(const negotiation::Inputs&, const negotiation::Decisions&)>;

enum class Phase : std::uint8_t { kAccounting, kPlan, kNegotiation };

struct Options {
  negotiation::Detail detail = negotiation::Detail::kReasons;
  std::optional<negotiation::Watched> watched{};
  MatchSink sink{};
  std::function<void(Phase)> on_end_of = [](Phase) {};
};

/// It borrows from the source and the store.
struct Outcome {
  std::unique_ptr<accounting::SubmitterPriorities> priorities;
  negotiation::Inputs inputs;
  negotiation::Decisions decisions{};
};

/// Ends the leases that are due, charges the usage up to now, negotiates, gives the sink the matches, and commits.
Outcome run_cycle(const Source& source, AccountStore& store, const plan::Engine& engine, const Options& options = {});

/// Charges the usage up to now, and says what a quick round would match. The caller must `charge` the matches that it
/// makes, and commit.
[[nodiscard]] Outcome plan_quick_round(const Source& source, AccountStore& store, const plan::Engine& engine);

/// The first step of a cycle alone, for a time at which there is nothing to negotiate. `in_use` counts from `now` on.
void charge(AccountStore& store, const InUse& in_use, const pool::Demand& demand, const policy::Policy& policy,
            classad::Epoch now, kernels::Backend& backend);

}  // namespace updraft::driver
