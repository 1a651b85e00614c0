// The part of the state that holds the partitions' usage histories.
#pragma once

#include "matchmaker/accounting/store/sqlite.hpp"
#include "matchmaker/shares/usage_history.hpp"

namespace updraft::store {

inline constexpr const char* kPartitionTables = R"(
CREATE TABLE partitions (name TEXT PRIMARY KEY, updated INTEGER, turnover REAL NOT NULL) WITHOUT ROWID;
CREATE TABLE partition_usage (
  partition TEXT NOT NULL, submitter TEXT NOT NULL, user TEXT NOT NULL, project TEXT NOT NULL, user_group TEXT NOT NULL,
  weight_in_use REAL NOT NULL, memory_in_use REAL NOT NULL, mean_weight REAL NOT NULL, weight_seconds REAL NOT NULL,
  memory_seconds REAL NOT NULL, windows TEXT NOT NULL);
CREATE TABLE standings (
  partition TEXT NOT NULL, name TEXT NOT NULL, depth INTEGER NOT NULL, configured REAL NOT NULL, entitled REAL NOT NULL,
  delivered REAL NOT NULL, in_use REAL NOT NULL, priority REAL NOT NULL, gap INTEGER NOT NULL);)";

[[nodiscard]] shares::UsageHistories read_histories(Database& database);
void write_histories(Database& database, const shares::UsageHistories& histories);

}  // namespace updraft::store
