#include "matchmaker/accounting/store/state_store.hpp"

#include <fmt/core.h>

#include <ctime>
#include <utility>

#include "host/base/input_file.hpp"
#include "host/base/output_file.hpp"
#include "matchmaker/accounting/store/backup.hpp"
#include "matchmaker/accounting/store/clock_steps.hpp"

namespace updraft::store {
namespace {

using accounting::Record;
using accounting::Records;

/// Commands wait meanwhile, and what is not written now is written later.
constexpr std::chrono::milliseconds kWaitForLock{500};
/// A clock that is off by less is left to `accounting::advance`.
constexpr std::int64_t kLeastStep = 10;
/// Over a longer time without a cycle, nobody knows what ran, or whether the time has really passed.
constexpr std::int64_t kLongestGap = 86'400;

/// Each field that others have changed since `base` gets their value.
void take_changed_fields(Record& ours, const Record& base, const Record& theirs) {
  const auto take = [&](auto... fields) {
    ((ours.*fields = theirs.*fields != base.*fields ? theirs.*fields : ours.*fields), ...);
  };
  take(&Record::is_group, &Record::real_priority, &Record::factor, &Record::ceiling, &Record::floor, &Record::in_use,
       &Record::subtree_in_use, &Record::uncharged, &Record::accumulated, &Record::usage_began, &Record::last_used,
       &Record::updated, &Record::leases);
}

void take_changes(Records& ours, const Records& base, const Records& theirs) {
  std::erase_if(ours, [&](const auto& entry) { return base.contains(entry.first) && !theirs.contains(entry.first); });
  for (const auto& [name, record] : theirs) {
    const auto before = base.find(name);
    if (before != base.end() && before->second == record) continue;
    take_changed_fields(ours.try_emplace(name, record).first->second, before != base.end() ? before->second : Record(),
                        record);
  }
}

}  // namespace

StateStore::Clocks StateStore::read_clocks() {
  timespec since_boot{};
  ::clock_gettime(CLOCK_BOOTTIME, &since_boot);  // Unlike the steady clock, it goes on while the machine is suspended.
  return {std::time(nullptr), since_boot.tv_sec};
}

StateStore::StateStore(std::string path, Say say, std::function<Clocks()> clocks)
    : path_(std::move(path)), say_(std::move(say)), clocks_(std::move(clocks)) {
  refuse_if_gone(path_);
  StateFile file(path_, StateFile::Access::kWrite);
  is_new_ = file.is_new();
  records_ = stored_ = records_at_start_ = file.records();
  histories_ = histories_at_start_ = file.histories();
  stamp_ = stamp();
}

StateStore::Stamp StateStore::stamp() const {
  std::error_code missing;
  return {std::filesystem::last_write_time(path_, missing), std::filesystem::file_size(path_, missing)};
}

Records StateStore::records() {
  const std::scoped_lock lock(mutex_);
  if (stamp() != stamp_) synchronise();
  return records_;
}

shares::UsageHistories StateStore::histories() {
  const std::scoped_lock lock(mutex_);
  return histories_;
}

std::int64_t StateStore::now() {
  const std::scoped_lock lock(mutex_);
  const Clocks clocks = clocks_();
  const std::int64_t expected = last_clocks_.wall + clocks.steady - last_clocks_.steady;
  return std::abs(clocks.wall - expected) < kLeastStep ? clocks.wall : expected;
}

void StateStore::note_change() {
  if (!unwritten_since_) unwritten_since_ = clocks_().steady;
}

void StateStore::change_in_memory(const std::string& author, const Edit& edit) {
  const std::scoped_lock lock(mutex_);
  if (stamp() != stamp_) synchronise();
  Records edited = records_;
  for (accounting::Change& change : edit(edited)) {
    if (author != kCycle) records_at_start_.erase(change.name);
    unwritten_history_.push_back({clocks_().wall, author, std::move(change)});
  }
  records_ = std::move(edited);
  note_change();
}

void StateStore::write(const shares::UsageHistories* histories) {
  const std::scoped_lock lock(mutex_);
  if (histories != nullptr) histories_ = *histories;
  note_change();
  synchronise();
}

void StateStore::keep_up() {
  const std::scoped_lock lock(mutex_);
  follow_clock();
  if (unwritten_since_ || stamp() != stamp_) synchronise();
}

void StateStore::follow_clock() {
  const Clocks before = std::exchange(last_clocks_, clocks_());
  const std::int64_t now = last_clocks_.wall;
  const std::int64_t passed = last_clocks_.steady - before.steady;
  const std::int64_t step = now - before.wall - (passed >= 0 && passed <= kLongestGap ? passed : 0);
  if (std::abs(step) >= kLeastStep) {
    follow_step(records_, histories_, step);
    take_back_charge_at_start(step);
    note_change();
    say_(fmt::format(
        "WARNING: the clock has jumped {} by {} s. Usage is not charged for that, and leases keep their length.",
        step > 0 ? "ahead" : "back", std::abs(step)));
  }
  const std::int64_t gap = now - last_update(records_).value_or(now);
  if (gap > -kLeastStep && gap <= kLongestGap) return;
  take_present_time(records_, histories_, now, kLongestGap);
  note_change();
  say_(
      fmt::format("WARNING: the accounts were last updated {} s {} the present time. They go on from now, and nothing "
                  "is charged or decayed for that time.",
                  std::abs(gap), gap > 0 ? "before" : "after"));
}

/// A clock that is 20 hours ahead at boot makes the first cycle charge 20 hours, and end leases. When it is put right
/// soon after, the records go back to how the start found them, and the next cycle charges the true time.
void StateStore::take_back_charge_at_start(std::int64_t step) {
  const std::int64_t gap_at_start = start_.wall - last_update(records_at_start_).value_or(start_.wall);
  if (last_clocks_.steady - start_.steady >= std::min({gap_at_start, -step, kLongestGap})) return;
  for (auto& [name, record] : std::exchange(records_at_start_, {})) records_[name] = std::move(record);
  histories_ = std::exchange(histories_at_start_, {});
  take_present_time(records_, histories_, last_clocks_.wall, kLongestGap);
}

void StateStore::synchronise() try {
  try {
    exchange_with_file();
  } catch (const DamagedState& error) {
    const std::string_view cause = error.what();
    if (last_failure_.empty())
      say_(fmt::format("ERROR: {}. Nothing is lost: it is written anew.", cause.substr(0, cause.find('\n'))));
    note_change();
    replace_damaged_file();
    exchange_with_file();
  }
  if (!std::exchange(last_failure_, "").empty()) say_("The state is up to date again.");
} catch (const std::exception& error) {
  stamp_ = unwritten_since_ ? stamp() : stamp_;
  if (std::exchange(last_failure_, error.what()) == error.what()) return;
  say_(
      fmt::format("ERROR: {}. Changes and usage stay in force, and are written as soon as that works. A restart before "
                  "then loses them.",
                  error.what()));
}

void StateStore::exchange_with_file() {
  if (!std::filesystem::exists(path_)) throw DamagedState(path_, "it is gone");
  const Stamp before = stamp();
  StateFile file(path_, unwritten_since_ ? StateFile::Access::kWrite : StateFile::Access::kRead, kWaitForLock);
  if (file.is_new() && !stored_.empty()) throw DamagedState(path_, "it is empty");
  if (file.records() != stored_) {
    take_changes(records_, stored_, file.records());
    records_at_start_.clear();
    stored_ = file.records();
    is_changed_by_others_ = true;
  }
  stamp_ = before;
  if (!unwritten_since_) {
    histories_ = file.histories();
    return;
  }
  file.put(histories_);
  file.commit(records_, unwritten_history_);
  stored_ = records_;
  stamp_ = stamp();
  unwritten_history_.clear();
  unwritten_since_.reset();
}

/// The good copy has the history of changes, which we do not keep in memory.
void StateStore::replace_damaged_file() {
  const std::string backup = backup_of(path_);
  std::error_code missing;
  std::filesystem::create_directories(std::filesystem::path(path_).parent_path(), missing);
  std::filesystem::rename(path_, path_ + ".damaged", missing);
  std::filesystem::remove(path_ + "-journal", missing);
  stored_.clear();
  try {
    const StateFile copy(backup, StateFile::Access::kRead);
    if (!copy.is_new()) {
      base::replace_file(path_, base::first_bytes_of(backup, std::filesystem::file_size(backup)), backup);
      stored_ = copy.records();
      return;
    }
  } catch (const base::InputError&) {
    say_("WARNING: the state's copy is damaged too, so the history of changes starts anew.");
  }
  std::filesystem::rename(backup, backup + ".damaged", missing);
  base::replace_file(path_, "");
}

bool StateStore::was_changed_by_others() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(is_changed_by_others_, false);
}

std::optional<std::int64_t> StateStore::unwritten_for() {
  const std::scoped_lock lock(mutex_);
  return unwritten_since_ ? std::optional(clocks_().steady - *unwritten_since_) : std::nullopt;
}

}  // namespace updraft::store
