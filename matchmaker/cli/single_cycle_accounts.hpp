#pragma once

#include "matchmaker/accounting/store/state_file.hpp"
#include "matchmaker/cli/configuration.hpp"
#include "matchmaker/clients/pool_reader.hpp"
#include "matchmaker/driver/driver.hpp"

namespace updraft::cli {

/// The records of one cycle: a listing as it is, or the state, which the cycle brings up to date.
class SingleCycleAccounts final : public driver::AccountsInMemory {
 public:
  SingleCycleAccounts(const NegotiateOptions& options, const policy::Policy& policy, const Console& console);

  /// Unless the options name others.
  void take_from(const clients::PoolReader& pool);

  /// A writer holds the state's lock from here to `commit`.
  void open(std::int64_t now, store::StateFile::Access access);
  void commit() override;

  [[nodiscard]] const accounting::Records& before() const { return before_; }

 private:
  const NegotiateOptions& options_;
  const policy::Policy& policy_;
  const Console& console_;
  std::unique_ptr<store::StateFile> file_;
  accounting::Records before_;
  std::int64_t now_ = 0;
};

/// For a command that only reads it. One that is missing is a `base::InputError`.
void require_state(const std::string& path);

}  // namespace updraft::cli
