#pragma once

#include "host/config/config.hpp"

namespace updraft::config {

/// The open `if` blocks of one file.
class Conditions {
 public:
  explicit Conditions(const Config& config) : config_(config) {}

  /// False if the line is not `if`, `elif`, `else` or `endif`. Throws `base::InputError` if it is a malformed one.
  bool take(std::string_view line, const base::Location& where);
  /// Whether the lines that follow count.
  [[nodiscard]] bool active() const { return blocks_.empty() || blocks_.back().active; }
  /// Throws `base::InputError` if a block is still open.
  void finish() const;

 private:
  struct Block {
    base::Location where;
    bool active;
    bool settled;  ///< A branch has been taken, or the whole block is skipped.
    bool in_else = false;
  };

  [[nodiscard]] bool holds(std::string_view condition, const base::Location& where) const;

  const Config& config_;
  std::vector<Block> blocks_;
};

}  // namespace updraft::config
