#include "matchmaker/daemon/process/failed_start.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "host/config/reader.hpp"
#include "matchmaker/daemon/process/inheritance.hpp"
#include "matchmaker/daemon/process/log.hpp"

namespace updraft::daemon {
namespace {

bool& has_log_been_open() {
  static bool answer = false;
  return answer;
}

}  // namespace

void log_failed_start(std::string_view message) noexcept try {
  struct stat folder{};
  if (has_log_been_open() || !Inheritance(config::process_environment()).is_from_master || ::stat(".", &folder) != 0)
    return;
  if (::geteuid() == 0 && (::setgid(folder.st_gid) != 0 || ::setuid(folder.st_uid) != 0)) return;
  Log({"NegotiatorLog"}).error(message);
} catch (const std::exception&) {
  return;  // There is nowhere left to say so.
}

void note_that_log_is_open() { has_log_been_open() = true; }

}  // namespace updraft::daemon
