#pragma once

#include <filesystem>
#include <mutex>

#include "matchmaker/accounting/edits.hpp"
#include "matchmaker/daemon/site.hpp"
#include "matchmaker/shares/ledger.hpp"

namespace updraft::daemon {

/// The daemon's state file. Each call is a transaction of its own, so `updraft userprio` may change it in between.
/// Safe from several threads.
class Books {
 public:
  using Edit = std::function<std::vector<accounting::Change>(accounting::Book&)>;

  /// Makes the state from HTCondor's `Accountantnew.log` if there is none yet. Throws if another daemon keeps it.
  Books(std::string path, const Site& site, Log& log);
  Books(const Books&) = delete;
  Books& operator=(const Books&) = delete;
  ~Books();

  [[nodiscard]] const std::string& path() const { return path_; }

  [[nodiscard]] accounting::Book read();
  [[nodiscard]] shares::Ledgers partition_ledgers();
  /// The changes that `edit` returns go into the history. Nothing changes if it throws.
  void change(const std::string& author, const Edit& edit, const shares::Ledgers* partition_ledgers = nullptr);
  /// Whether somebody else has written the file since we last looked.
  [[nodiscard]] bool was_changed_by_others();

 private:
  [[nodiscard]] std::filesystem::file_time_type written() const;
  void require_file() const;

  std::string path_;
  int lock_;
  std::mutex mutex_;
  std::filesystem::file_time_type last_seen_;
  bool is_changed_by_others_ = false;
};

}  // namespace updraft::daemon
