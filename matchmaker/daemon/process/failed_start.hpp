// The master discards a daemon's standard error, so what fails before the log is open would leave no trace.
#pragma once

#include <string_view>

namespace updraft::daemon {

/// Under the master, and unless the log has been open, adds to the `NegotiatorLog` of the working folder, which the
/// master makes `LOG`. Root becomes that folder's owner first, so call it only on the way out.
void log_failed_start(std::string_view message) noexcept;

void note_that_log_is_open();

}  // namespace updraft::daemon
