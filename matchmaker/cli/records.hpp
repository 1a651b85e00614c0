#pragma once

#include "matchmaker/cli/site.hpp"
#include "matchmaker/driver/driver.hpp"
#include "matchmaker/live/onlooker.hpp"
#include "matchmaker/state/state_file.hpp"

namespace updraft::cli {

/// The records of one cycle: a listing as it is, or the state, which the cycle brings up to date.
class Records final : public driver::AccountsInMemory {
 public:
  Records(const NegotiateOptions& options, const policy::Policy& policy, const Console& console);

  /// Unless the options name others.
  void take_from(const live::Onlooker& pool);

  /// A writer holds the state's lock from here to `commit`.
  void open(std::int64_t now, state::StateFile::Access access);
  void commit() override;

  [[nodiscard]] const accounting::Book& before() const { return before_; }

 private:
  const NegotiateOptions& options_;
  const policy::Policy& policy_;
  const Console& console_;
  std::unique_ptr<state::StateFile> file_;
  accounting::Book before_;
  std::int64_t now_ = 0;
};

/// For a command that only reads it. One that is missing is a `text::InputError`.
void require_state(const std::string& path);

}  // namespace updraft::cli
