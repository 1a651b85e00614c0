#pragma once

#include <filesystem>
#include <mutex>

#include "matchmaker/accounting/store/state_file.hpp"

namespace updraft::store {

/// A daemon's state. What it holds in memory is in force, whether or not the file can take it: a full disk or a damaged
/// file loses nothing. `updraft userprio` may change the file meanwhile. Safe from several threads.
class StateStore {
 public:
  using Edit = std::function<std::vector<accounting::Change>(accounting::Records&)>;
  using Say = std::function<void(const std::string&)>;

  /// The wall clock and one that never steps, in seconds.
  struct Clocks {
    std::int64_t wall;
    std::int64_t steady;
  };
  [[nodiscard]] static Clocks read_clocks();

  /// The author of the changes that time alone makes, such as the end of a lease.
  static constexpr const char* kCycle = "a cycle";

  /// Throws if the file is damaged or gone. `say` takes lines for the log.
  StateStore(std::string path, Say say, std::function<Clocks()> clocks = read_clocks);

  [[nodiscard]] const std::string& path() const { return path_; }
  /// Whether there was no state at the start.
  [[nodiscard]] bool is_new() const { return is_new_; }
  [[nodiscard]] accounting::Records records();
  [[nodiscard]] shares::UsageHistories histories();

  /// The time by which the accounts are kept. It steps only in `keep_up`.
  [[nodiscard]] std::int64_t now();

  /// The changes that `edit` returns go into the history. Nothing changes if it throws.
  void change(const std::string& author, const Edit& edit) {
    change_in_memory(author, edit);
    write();
  }
  /// The same in two steps, so that several edits take one write.
  void change_in_memory(const std::string& author, const Edit& edit);
  void write(const shares::UsageHistories* histories = nullptr);

  /// Follows the clock, takes over what others have written, and writes what is not yet stored. Call it often, but not
  /// during a cycle.
  void keep_up();
  /// Whether others have changed a record since the last call.
  [[nodiscard]] bool was_changed_by_others();
  /// For how many seconds some change has not been stored.
  [[nodiscard]] std::optional<std::int64_t> unwritten_for();

 private:
  using Stamp = std::pair<std::filesystem::file_time_type, std::uintmax_t>;

  [[nodiscard]] Stamp stamp() const;
  void follow_clock();
  void take_back_charge_at_start(std::int64_t step);
  void note_change();
  /// It never throws, and says what fails.
  void synchronise();
  void exchange_with_file();
  void replace_damaged_file();

  std::string path_;
  Say say_;
  std::function<Clocks()> clocks_;
  bool is_new_ = false;
  std::mutex mutex_;
  Clocks last_clocks_ = clocks_();
  accounting::Records records_;
  shares::UsageHistories histories_;
  accounting::Records stored_;  // As the file had it when we last looked.
  // What the file held at the start, but for the records that somebody has edited since.
  accounting::Records records_at_start_;
  shares::UsageHistories histories_at_start_;
  Clocks start_ = last_clocks_;
  Stamp stamp_;
  bool is_changed_by_others_ = false;
  std::vector<HistoryEntry> unwritten_history_;
  std::optional<std::int64_t> unwritten_since_;  // On the steady clock.
  std::string last_failure_;
};

}  // namespace updraft::store
