#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace updraft::classad {

/// The two spellings of the language. They differ only in strings.
enum class Syntax : std::uint8_t {
  kLong,  ///< As `condor_q -long` and configuration files have it: `\"` is the one escape.
  kNew,   ///< As in `[ a = 1; ]` files and `eval`: C's escapes, and adjacent strings join.
};

class SyntaxError : public std::runtime_error {
 public:
  SyntaxError(std::size_t offset, const std::string& cause, const char* remedy = "")
      : std::runtime_error(cause), offset_(offset), remedy_(remedy) {}

  [[nodiscard]] std::size_t offset() const { return offset_; }
  [[nodiscard]] const char* remedy() const { return remedy_; }

 private:
  std::size_t offset_;
  const char* remedy_;
};

}  // namespace updraft::classad
