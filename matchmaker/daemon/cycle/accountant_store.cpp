#include "matchmaker/daemon/cycle/accountant_store.hpp"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/file.h>
#include <unistd.h>

#include "matchmaker/accounting/formats/condor_formats.hpp"

namespace updraft::daemon {
namespace {

namespace fs = std::filesystem;

std::time_t modified(const std::string& path) {
  return std::chrono::system_clock::to_time_t(std::chrono::file_clock::to_sys(fs::last_write_time(path)));
}

void import_into(store::StateStore& store, const std::string& condor_log, const Site& site, Log& log) {
  base::Diagnostics warnings;
  const accounting::Records imported =
      accounting::read_condor_records(condor_log, site.policy.factor_function(), warnings);
  log.warn(warnings);
  store.change("the daemon", [&](accounting::Records& records) {
    records = imported;
    return std::vector{
        accounting::Change{"(all)", "records, by importing " + condor_log, "0", std::to_string(records.size())}};
  });
  log.say(
      "IMPORTED {} records from {}, last written {:%F %T}. It is left as it is. This is due only on Updraft's first "
      "start: on a later one, it means that the state was lost.",
      imported.size(), condor_log, fmt::localtime(modified(condor_log)));
}

}  // namespace

StateLock::StateLock(const std::string& state)
    : descriptor_(::open((state + ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR)) {
  if (descriptor_ < 0) {
    throw base::InputError({{state},
                            "cannot write here: " + std::generic_category().message(errno),
                            "give its folder to the user condor, or set UPDRAFT_STATE"});
  }
  if (::flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return;
  ::close(descriptor_);
  throw base::InputError({{state}, "another negotiator keeps this state", "start a second one with -local-name"});
}

StateLock::~StateLock() { ::close(descriptor_); }

AccountantStore::AccountantStore(const std::string& path, const Site& site, Log& log)
    : StateLock(path), StateStore(path, [&log](const std::string& line) { log.say("{}", line); }) {
  const std::string condor_log = site.config.value("ACCOUNTANT_DATABASE_FILE");
  const bool has_condor_log = fs::exists(condor_log) && !fs::is_empty(condor_log);
  log.say("The state is {}{}.", path, is_new() ? ", and is new" : "");
  if (is_new() && has_condor_log) {
    import_into(*this, condor_log, site, log);
  } else if (is_new()) {
    change("the daemon", [](const accounting::Records&) { return std::vector<accounting::Change>(); });
  } else if (has_condor_log && fs::last_write_time(condor_log) > fs::last_write_time(path)) {
    log.say(
        "WARNING: {0} is newer than the state, and is not read. If condor_negotiator has run since, "
        "'updraft userprio --state {1} --import {0}' takes over its records.",
        condor_log, path);
  }
}

}  // namespace updraft::daemon
