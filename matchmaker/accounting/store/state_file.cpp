#include "matchmaker/accounting/store/state_file.hpp"

#include <array>
#include <filesystem>

#include <sqlite3.h>

#include "host/base/input_file.hpp"
#include "matchmaker/accounting/store/backup.hpp"
#include "matchmaker/accounting/store/partition_tables.hpp"

namespace updraft::store {
namespace {

using accounting::Record;

constexpr std::string_view kMark = "Updr";
constexpr std::int64_t kApplicationId = 0x55706472;  // The same, as SQLite takes it.

constexpr const char* kFirstTables = R"(
CREATE TABLE accounts (
  name TEXT PRIMARY KEY, is_group INTEGER NOT NULL, real_priority REAL NOT NULL, factor REAL NOT NULL,
  ceiling INTEGER, floor INTEGER NOT NULL, slots_in_use REAL NOT NULL, weight_in_use REAL NOT NULL,
  subtree_in_use REAL NOT NULL, uncharged_slots REAL NOT NULL, uncharged_weight REAL NOT NULL,
  accumulated_slots REAL NOT NULL, accumulated_weight REAL NOT NULL, usage_began INTEGER NOT NULL,
  last_used INTEGER NOT NULL, updated INTEGER) WITHOUT ROWID;
CREATE TABLE history (
  time INTEGER NOT NULL, author TEXT NOT NULL, name TEXT NOT NULL, what TEXT NOT NULL,
  old TEXT NOT NULL, new TEXT NOT NULL);)";

constexpr const char* kLeaseTable = R"(
CREATE TABLE leases (
  name TEXT NOT NULL, field TEXT NOT NULL, expires INTEGER NOT NULL, value_before REAL NOT NULL,
  PRIMARY KEY (name, field)) WITHOUT ROWID;)";

/// What each version adds to the one before.
constexpr std::array kSchemas = {kFirstTables, kPartitionTables, kLeaseTable};
constexpr std::int64_t kVersionWithPartitions = 2;
constexpr std::int64_t kVersionWithLeases = 3;

/// Gives `use` a record's fields in the order of the table's columns.
template <class AnyRecord, class Use>
auto with_record_columns(AnyRecord& r, const Use& use) {
  return use(r.is_group, r.real_priority, r.factor, r.ceiling, r.floor, r.in_use.slots, r.in_use.weight,
             r.subtree_in_use, r.uncharged.slots, r.uncharged.weight, r.accumulated.slots, r.accumulated.weight,
             r.usage_began, r.last_used, r.updated);
}

void read_leases(Database& database, accounting::Records& records) {
  Statement select(database, "SELECT * FROM leases");
  std::string name;
  std::string leased;
  for (accounting::Lease lease{}; select.read(name, leased, lease.expires, lease.value_before);) {
    const auto record = records.find(name);
    for (const auto& [field, attribute] : accounting::kLeasable) {
      if (record != records.end() && leased == name_of(field)) record->second.leases.emplace(field, lease);
    }
  }
}

void write_leases(Database& database, const accounting::Records& records) {
  database.exec("DELETE FROM leases");
  Statement store(database, "INSERT INTO leases VALUES (?, ?, ?, ?)");
  for (const auto& [name, record] : records) {
    for (const auto& [field, lease] : record.leases)
      store.run(name, std::string(name_of(field)), lease.expires, lease.value_before);
  }
}

/// Looks at the header before SQLite does, since opening somebody else's database can rewrite it.
/// The path that it returns is absolute, so that SQLite cannot take it for ":memory:" or a URI.
std::string ours_or_new(const std::string& path, StateFile::Access access) {
  // A daemon that still runs will write its state anew, and would take a new file for a deletion of all its records.
  if (std::error_code missing; std::filesystem::exists(path + ".lock", missing)) refuse_if_gone(path);
  constexpr std::size_t kMarkOffset = 68;
  std::error_code missing;
  const std::filesystem::file_status status = std::filesystem::status(path, missing);
  if (!exists(status) && path != "-") {
    if (access == StateFile::Access::kRead) return ":memory:";
    std::filesystem::rename(backup_of(path), backup_of(path) + ".old", missing);  // Of a state that was deleted.
    return std::filesystem::absolute(path);
  }
  if (is_regular_file(status)) {
    const std::string head = base::first_bytes_of(path, kMarkOffset + kMark.size());
    if (head.empty() || head.substr(std::min(kMarkOffset, head.size())).starts_with(kMark))
      return std::filesystem::absolute(path);
    if (std::filesystem::exists(backup_of(path), missing)) throw DamagedState(path, "its start is not that of a state");
  }
  throw base::InputError({{path},
                          "this is not a state file of Updraft's, and is left as it is",
                          "name a new file; 'updraft userprio --state NEW --import FILE' reads HTCondor's records"});
}

[[noreturn]] void fail(const std::string& path, const SQLite::Exception& error) {
  const int code = error.getErrorCode();
  if (code == SQLITE_NOTADB || code == SQLITE_CORRUPT) throw DamagedState(path, error.what());
  if (code == SQLITE_CANTOPEN) throw base::InputError({{path}, error.what()});
  throw std::runtime_error(path + ": " + error.what() + "; the state is as it was");
}

}  // namespace

StateFile::StateFile(const std::string& path, Access access, std::chrono::milliseconds wait) try
    : path_(path),
      database_(ours_or_new(path, access), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE,
                static_cast<int>(wait.count())) {
  database_.exec(access == Access::kWrite ? "BEGIN IMMEDIATE" : "BEGIN");
  version_ = pragma("user_version");
  if (version_ < 0 || version_ > std::ssize(kSchemas)) {
    throw base::InputError(
        {{path}, "this state has schema " + std::to_string(version_) + ", from a newer Updraft, and is left as it is"});
  }
  was_new_ = version_ == 0;
  check_for_damage();
  if (is_new()) return;
  Statement select(database_, "SELECT * FROM accounts");
  std::string name;
  for (Record record; with_record_columns(record, [&](auto&... fields) { return select.read(name, fields...); });)
    records_.emplace(name, record);
  if (version_ >= kVersionWithLeases) read_leases(database_, records_);
} catch (const SQLite::Exception& error) {
  fail(path, error);
}

/// SQLite reads the missing end of a file as zeros, and an empty file as a new one.
void StateFile::check_for_damage() {
  std::error_code missing;
  const std::uintmax_t size = std::filesystem::file_size(path_, missing);
  if (missing) return;
  if (is_new()) {
    if (std::filesystem::exists(backup_of(path_), missing)) throw DamagedState(path_, "it is empty");
    return;
  }
  const auto whole_size = static_cast<std::uintmax_t>(pragma("page_count") * pragma("page_size"));
  if (size < whole_size) throw DamagedState(path_, "it lacks its last " + std::to_string(whole_size - size) + " bytes");
  if (database_.execAndGet("PRAGMA integrity_check(1)").getString() != "ok")
    throw DamagedState(path_, "it fails SQLite's check of integrity");
}

std::int64_t StateFile::pragma(const std::string& name) { return database_.execAndGet("PRAGMA " + name).getInt64(); }

std::vector<HistoryEntry> StateFile::history() try {
  std::vector<HistoryEntry> entries;
  if (is_new()) return entries;
  Statement select(database_, "SELECT * FROM history ORDER BY rowid");
  for (HistoryEntry e; select.read(e.time, e.author, e.change.name, e.change.what, e.change.from, e.change.to);)
    entries.push_back(e);
  return entries;
} catch (const SQLite::Exception& error) {
  fail(path_, error);
}

shares::UsageHistories StateFile::histories() try {
  return version_ >= kVersionWithPartitions ? read_histories(database_) : shares::UsageHistories();
} catch (const SQLite::Exception& error) {
  fail(path_, error);
}

void StateFile::update_schema() {
  for (; version_ < std::ssize(kSchemas); ++version_) {
    database_.exec("PRAGMA application_id = " + std::to_string(kApplicationId) + "; PRAGMA user_version = " +
                   std::to_string(version_ + 1) + ';' + kSchemas[static_cast<std::size_t>(version_)]);
  }
}

void StateFile::put(const shares::UsageHistories& histories) try {
  update_schema();
  write_histories(database_, histories);
} catch (const SQLite::Exception& error) {
  fail(path_, error);
}

void StateFile::commit(const accounting::Records& records, std::span<const HistoryEntry> entries) try {
  update_schema();
  Statement remove(database_, "DELETE FROM accounts WHERE name = ?");
  for (const auto& [name, record] : records_) {
    if (!records.contains(name)) remove.run(name);
  }
  Statement store(database_, "INSERT OR REPLACE INTO accounts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  for (const auto& entry : records) {
    if (const auto old = records_.find(entry.first); old != records_.end() && old->second == entry.second) continue;
    with_record_columns(entry.second, [&](const auto&... fields) { store.run(entry.first, fields...); });
  }
  write_leases(database_, records);
  Statement note(database_, "INSERT INTO history VALUES (?, ?, ?, ?, ?, ?)");
  for (const HistoryEntry& e : entries)
    note.run(e.time, e.author, e.change.name, e.change.what, e.change.from, e.change.to);
  database_.exec("COMMIT");
  if (entries.empty() && !is_backup_due(path_)) return;
  sqlite3_int64 size = 0;
  const std::unique_ptr<void, void (*)(void*)> bytes(sqlite3_serialize(database_.getHandle(), "main", &size, 0),
                                                     sqlite3_free);
  if (bytes) write_backup(path_, {static_cast<const char*>(bytes.get()), static_cast<std::size_t>(size)});
} catch (const SQLite::Exception& error) {
  fail(path_, error);
}

}  // namespace updraft::store
