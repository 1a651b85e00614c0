#include "matchmaker/state/partition_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "host/text/ascii.hpp"

namespace updraft::state {
namespace {

using shares::Account;
using shares::Standing;
using shares::Usage;

/// Each gives `use` the fields that stand between a row's first column and its last.
template <class AnyAccount, class AnyUsage, class Use>
auto with_columns(AnyAccount& a, AnyUsage& u, const Use& use) {
  return use(a.submitter, a.user, a.project, a.group, u.in_use.weight, u.in_use.memory, u.mean_weight, u.decayed.weight,
             u.decayed.memory);
}

template <class AnyStanding, class Use>
auto with_columns(AnyStanding& s, const Use& use) {
  return use(s.name, s.depth, s.configured, s.entitled, s.delivered, s.in_use, s.priority);
}

std::vector<double> numbers_in(std::string_view list) {
  std::vector<double> numbers;
  for (const std::string_view item : text::list_items(list))
    std::from_chars(item.begin(), item.end(), numbers.emplace_back());
  return numbers;
}

}  // namespace

shares::Ledgers read_ledgers(Database& database) {
  shares::Ledgers ledgers;
  std::string partition;
  Statement times(database, "SELECT * FROM partitions");
  for (shares::Ledger ledger; times.read(partition, ledger.updated, ledger.turnover);) ledgers[partition] = ledger;

  Statement accounts(database, "SELECT * FROM partition_usage");
  Account account;
  std::string windows;
  for (Usage usage;
       with_columns(account, usage, [&](auto&... fields) { return accounts.read(partition, fields..., windows); });) {
    usage.windows = numbers_in(windows);
    ledgers[partition].accounts.emplace(account, usage);
  }

  Statement standings(database, "SELECT * FROM standings ORDER BY rowid");
  std::int64_t gap = 0;
  for (Standing standing;
       with_columns(standing, [&](auto&... fields) { return standings.read(partition, fields..., gap); });) {
    standing.gap =
        static_cast<shares::Gap>(std::clamp<std::int64_t>(gap, 0, static_cast<std::int64_t>(shares::Gap::kCap)));
    ledgers[partition].standings.push_back(standing);
  }
  return ledgers;
}

void write_ledgers(Database& database, const shares::Ledgers& ledgers) {
  database.execute("DELETE FROM partitions; DELETE FROM partition_usage; DELETE FROM standings");
  Statement times(database, "INSERT INTO partitions VALUES (?, ?, ?)");
  Statement accounts(database, "INSERT INTO partition_usage VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  Statement standings(database, "INSERT INTO standings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)");
  for (const auto& entry : ledgers) {
    const std::string& partition = entry.first;
    times.run(partition, entry.second.updated, entry.second.turnover);
    for (const auto& [account, usage] : entry.second.accounts) {
      const std::string windows = fmt::to_string(fmt::join(usage.windows, " "));
      with_columns(account, usage, [&](const auto&... fields) { accounts.run(partition, fields..., windows); });
    }
    for (const Standing& standing : entry.second.standings) {
      with_columns(standing, [&](const auto&... fields) {
        standings.run(partition, fields..., static_cast<std::int64_t>(standing.gap));
      });
    }
  }
}

}  // namespace updraft::state
