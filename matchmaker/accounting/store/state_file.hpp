#pragma once

#include <chrono>

#include "matchmaker/accounting/edits.hpp"
#include "matchmaker/accounting/store/sqlite.hpp"
#include "matchmaker/shares/usage_history.hpp"

namespace updraft::store {

/// A change as the history keeps it.
struct HistoryEntry {
  std::int64_t time = 0;
  std::string author;
  accounting::Change change;
};

/// The accountant's records and the history of their changes, in one SQLite file, for the length of one transaction.
///
/// A writer holds the lock from the start, and others wait for it, so no update is lost. Nothing changes before
/// `commit`. A file that is not ours, or has a newer schema, is a `base::InputError` and is not touched. So is a
/// damaged one, as a `DamagedState`.
class StateFile {
 public:
  enum class Access : bool { kRead, kWrite };

  StateFile(const std::string& path, Access access, std::chrono::milliseconds wait = std::chrono::minutes(1));

  [[nodiscard]] bool is_new() const { return was_new_; }
  [[nodiscard]] const accounting::Records& records() const { return records_; }
  [[nodiscard]] std::vector<HistoryEntry> history();

  [[nodiscard]] shares::UsageHistories histories();

  /// They are stored with the next `commit`.
  void put(const shares::UsageHistories& histories);
  /// Stores `records` and adds to the history, all or nothing. It ends the transaction, and keeps the backup recent.
  void commit(const accounting::Records& records, std::span<const HistoryEntry> entries = {});

 private:
  [[nodiscard]] std::int64_t pragma(const std::string& name);
  void check_for_damage();
  void update_schema();

  std::string path_;
  Database database_;
  std::int64_t version_ = 0;
  bool was_new_ = false;
  accounting::Records records_;
};

}  // namespace updraft::store
