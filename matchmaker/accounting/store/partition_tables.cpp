#include "matchmaker/accounting/store/partition_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "host/base/ascii.hpp"

namespace updraft::store {
namespace {

using shares::Account;
using shares::AccountUsage;
using shares::NodeShare;

/// Each gives `use` the fields that stand between a row's first column and its last.
template <class AnyAccount, class AnyUsage, class Use>
auto with_columns(AnyAccount& a, AnyUsage& u, const Use& use) {
  return use(a.submitter, a.user, a.project, a.group, u.in_use.weight, u.in_use.memory, u.mean_weight, u.decayed.weight,
             u.decayed.memory);
}

template <class AnyNodeShare, class Use>
auto with_columns(AnyNodeShare& s, const Use& use) {
  return use(s.name, s.depth, s.configured, s.entitled, s.delivered, s.in_use, s.priority);
}

std::vector<double> numbers_in(std::string_view list) {
  std::vector<double> numbers;
  for (const std::string_view item : base::list_items(list))
    std::from_chars(item.begin(), item.end(), numbers.emplace_back());
  return numbers;
}

}  // namespace

shares::UsageHistories read_histories(Database& database) {
  shares::UsageHistories histories;
  std::string partition;
  Statement times(database, "SELECT * FROM partitions");
  for (shares::UsageHistory history; times.read(partition, history.updated, history.turnover);)
    histories[partition] = history;

  Statement accounts(database, "SELECT * FROM partition_usage");
  Account account;
  std::string windows;
  for (AccountUsage usage;
       with_columns(account, usage, [&](auto&... fields) { return accounts.read(partition, fields..., windows); });) {
    usage.windows = numbers_in(windows);
    histories[partition].accounts.emplace(account, usage);
  }

  Statement node_shares(database, "SELECT * FROM standings ORDER BY rowid");
  std::int64_t gap = 0;
  for (NodeShare node_share;
       with_columns(node_share, [&](auto&... fields) { return node_shares.read(partition, fields..., gap); });) {
    node_share.gap =
        static_cast<shares::Gap>(std::clamp<std::int64_t>(gap, 0, static_cast<std::int64_t>(shares::Gap::kCap)));
    histories[partition].node_shares.push_back(node_share);
  }
  return histories;
}

void write_histories(Database& database, const shares::UsageHistories& histories) {
  database.exec("DELETE FROM partitions; DELETE FROM partition_usage; DELETE FROM standings");
  Statement times(database, "INSERT INTO partitions VALUES (?, ?, ?)");
  Statement accounts(database, "INSERT INTO partition_usage VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  Statement node_shares(database, "INSERT INTO standings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)");
  for (const auto& entry : histories) {
    const std::string& partition = entry.first;
    times.run(partition, entry.second.updated, entry.second.turnover);
    for (const auto& [account, usage] : entry.second.accounts) {
      const std::string windows = fmt::to_string(fmt::join(usage.windows, " "));
      with_columns(account, usage, [&](const auto&... fields) { accounts.run(partition, fields..., windows); });
    }
    for (const NodeShare& node_share : entry.second.node_shares) {
      with_columns(node_share, [&](const auto&... fields) {
        node_shares.run(partition, fields..., static_cast<std::int64_t>(node_share.gap));
      });
    }
  }
}

}  // namespace updraft::store
