#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

namespace updraft::base {

/// A place in the user's input. Line 0 means the whole file.
struct Location {
  Location(std::string in_file = "", std::size_t at_line = 0) : file(std::move(in_file)), line(at_line) {}

  std::string file;
  std::size_t line;
};

/// One mistake, or one doubt, about the user's input.
struct Diagnostic {
  Location where;
  std::string cause;
  std::string remedy{};
  std::string excerpt{};                  ///< The text at fault, if it helps to see it.
  std::size_t caret = std::string::npos;  ///< An offset into `excerpt`.
};

using Diagnostics = std::vector<Diagnostic>;

enum class Severity : bool { kWarning, kError };

/// "file:line: error: cause", then the excerpt and the remedy. Safe to print on a terminal.
[[nodiscard]] std::string format(const Diagnostic& diagnostic, Severity severity);

/// The user's input is at fault, as opposed to the program or the machine. The command line exits with 2.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const Diagnostic& diagnostic) : InputError(std::vector{diagnostic}) {}
  explicit InputError(const Diagnostics& diagnostics);
};

}  // namespace updraft::base
