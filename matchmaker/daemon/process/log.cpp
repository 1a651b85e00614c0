#include "matchmaker/daemon/process/log.hpp"

#include <fmt/chrono.h>

#include <filesystem>
#include <iostream>

#include "host/base/ascii.hpp"

namespace updraft::daemon {

void Log::move_to(LogFile file) {
  std::ofstream stream;
  if (!file.path.empty()) {
    stream.open(file.path, std::ios::app);
    if (!stream)
      throw base::InputError({{file.path}, "cannot write this log", "check LOG and NEGOTIATOR_LOG, or start with -t"});
  }
  const std::scoped_lock lock(mutex_);
  file_ = std::move(file);
  stream_ = std::move(stream);
  said_.clear();
}

void Log::write(std::string_view message) {
  constexpr std::size_t kLongestMessage = 4096;
  const auto now = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
  const std::scoped_lock lock(mutex_);
  const std::string line =
      fmt::format("{:%m/%d/%y %H:%M:%S}{} {}\n", fmt::localtime(std::chrono::system_clock::to_time_t(now)),
                  file_.has_milliseconds ? fmt::format(".{:03}", now.time_since_epoch().count() % 1000) : "",
                  base::printable(message.substr(0, kLongestMessage)));
  if (file_.path.empty()) {
    std::cerr << line;
    return;
  }
  stream_.clear();  // A disk that was full may have room again.
  stream_ << line << std::flush;
  if (file_.most_bytes == 0 || stream_.tellp() < static_cast<std::streamoff>(file_.most_bytes)) return;
  std::error_code ignored;
  std::filesystem::rename(file_.path, file_.path + ".old", ignored);
  stream_ = std::ofstream(file_.path, std::ios::app);
}

void Log::once(const std::string& warning) {
  constexpr std::size_t kMostKept = 1000;
  {
    const std::scoped_lock lock(mutex_);
    if (said_.size() >= kMostKept) said_.clear();
    if (!said_.insert(warning).second) return;
  }
  say("WARNING: {}", warning);
}

void Log::warn(std::span<const base::Diagnostic> warnings) {
  for (const base::Diagnostic& warning : warnings) {
    const std::string lines = base::format(warning, base::Severity::kWarning);
    for (const std::string_view line : base::split(lines, "\n")) write(line);
  }
}

void Log::error(std::string_view lines) {
  for (const std::string_view line : base::split(lines, "\n")) say("ERROR: {}", line);
}

}  // namespace updraft::daemon
