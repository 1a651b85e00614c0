#pragma once

#include <fmt/core.h>

#include <fstream>
#include <mutex>
#include <set>
#include <span>

#include "host/base/diagnostic.hpp"

namespace updraft::daemon {

struct LogFile {
  std::string path;            ///< Empty for standard error.
  std::size_t most_bytes = 0;  ///< Past which it becomes `PATH.old`. 0 for no bound.
  bool has_milliseconds = false;
};

/// A log in the form of HTCondor's. Control characters in a message are spelled out. Safe from several threads.
class Log {
 public:
  /// A file that cannot be opened is a `base::InputError`.
  explicit Log(LogFile file) { move_to(std::move(file)); }

  /// Also lets `once` say everything again.
  void move_to(LogFile file);

  template <class... Arguments>
  void say(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    write(fmt::format(format, std::forward<Arguments>(arguments)...));
  }
  /// A warning that every cycle would repeat.
  void once(const std::string& warning);
  void warn(std::span<const base::Diagnostic> warnings);
  /// Each of its lines.
  void error(std::string_view lines);

 private:
  void write(std::string_view message);

  std::mutex mutex_;
  LogFile file_;
  std::ofstream stream_;
  std::set<std::string> said_;
};

}  // namespace updraft::daemon
