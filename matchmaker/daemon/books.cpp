#include "matchmaker/daemon/books.hpp"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/file.h>
#include <unistd.h>

#include <utility>

#include "matchmaker/accounting/condor_formats.hpp"
#include "matchmaker/state/state_file.hpp"

namespace updraft::daemon {
namespace {

namespace fs = std::filesystem;
using state::StateFile;

/// SQLite's own locks last for a transaction. This one lasts as long as we do.
int lock_beside(const std::string& state) {
  const int lock = ::open((state + ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (lock < 0) {
    throw text::InputError({{state},
                            "cannot write here: " + std::generic_category().message(errno),
                            "give its folder to the user condor, or set UPDRAFT_STATE"});
  }
  if (::flock(lock, LOCK_EX | LOCK_NB) == 0) return lock;
  ::close(lock);
  throw text::InputError({{state}, "another negotiator keeps this state", "start a second one with -local-name"});
}

std::time_t modified(const std::string& path) {
  return std::chrono::system_clock::to_time_t(std::chrono::file_clock::to_sys(fs::last_write_time(path)));
}

void import_into(StateFile& file, const std::string& condor_log, const Site& site, Log& log) {
  std::vector<text::Diagnostic> warnings;
  accounting::Book book = accounting::read_condor_records(condor_log, site.policy.factor_function(), warnings);
  log.warn(warnings);
  const std::int64_t now = std::time(nullptr);
  for (auto& [name, record] : book) {
    if (record.updated > now) record.updated.reset();  // As in HTCondor, it starts from the first cycle.
  }
  const accounting::Change change{"(all)", "records, by importing " + condor_log, "0", std::to_string(book.size())};
  file.commit(book, std::array{state::HistoryEntry{now, "the daemon", change}});
  log.say(
      "IMPORTED {} records from {}, last written {:%F %T}. It is left as it is. This is due only on Updraft's first "
      "start: on a later one, it means that the state was lost.",
      book.size(), condor_log, fmt::localtime(modified(condor_log)));
}

}  // namespace

Books::Books(std::string path, const Site& site, Log& log) : path_(std::move(path)), lock_(lock_beside(path_)) {
  const std::string condor_log = site.config.value("ACCOUNTANT_DATABASE_FILE");
  const bool has_condor_log = fs::exists(condor_log) && !fs::is_empty(condor_log);
  StateFile file(path_, StateFile::Access::kWrite);
  log.say("The state is {}{}.", path_, file.is_new() ? ", and is new" : "");
  if (file.is_new()) {
    has_condor_log ? import_into(file, condor_log, site, log) : file.commit({});
  } else if (has_condor_log && fs::last_write_time(condor_log) > written()) {
    log.say(
        "WARNING: {0} is newer than the state, and is not read. If condor_negotiator has run since, "
        "'updraft userprio --state {1} --import {0}' takes over its records.",
        condor_log, path_);
  }
  last_seen_ = written();
}

Books::~Books() { ::close(lock_); }

fs::file_time_type Books::written() const {
  std::error_code missing;
  return fs::last_write_time(path_, missing);
}

/// Going on with an empty one would drop every ceiling.
void Books::require_file() const {
  if (fs::exists(path_)) return;
  throw text::InputError({{path_}, "the state is gone", "put it back, or restart the negotiator to begin anew"});
}

accounting::Book Books::read() {
  const std::scoped_lock lock(mutex_);
  require_file();
  return StateFile(path_, StateFile::Access::kRead).book();
}

shares::Ledgers Books::partition_ledgers() {
  const std::scoped_lock lock(mutex_);
  require_file();
  return StateFile(path_, StateFile::Access::kRead).partition_ledgers();
}

void Books::change(const std::string& author, const Edit& edit, const shares::Ledgers* partition_ledgers) {
  const std::scoped_lock lock(mutex_);
  require_file();
  StateFile file(path_, StateFile::Access::kWrite);
  is_changed_by_others_ = is_changed_by_others_ || written() != last_seen_;
  accounting::Book book = file.book();
  std::vector<state::HistoryEntry> entries;
  for (accounting::Change& change : edit(book)) entries.push_back({std::time(nullptr), author, std::move(change)});
  if (partition_ledgers != nullptr) file.put(*partition_ledgers);
  file.commit(book, entries);
  last_seen_ = written();
}

bool Books::was_changed_by_others() {
  const std::scoped_lock lock(mutex_);
  const fs::file_time_type before = std::exchange(last_seen_, written());
  return std::exchange(is_changed_by_others_, false) || before != last_seen_;
}

}  // namespace updraft::daemon
