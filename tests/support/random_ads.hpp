#pragma once

#include <vector>

#include "tests/support/dice.hpp"

namespace updraft::testing {

/// Writes ads whose expressions use all of the language on a few names, which both sides share. Attributes may be
/// missing, mistyped or circular.
class RandomAds {
 public:
  explicit RandomAds(std::uint64_t seed);

  /// In the long form, each with `Requirements` and most with `Rank`.
  [[nodiscard]] std::string ads(std::size_t count);

 private:
  std::string fill(std::string_view pattern, int depth);
  std::vector<std::string> some(std::string_view pattern, int depth);
  std::string one_of(const std::vector<std::string>& texts);
  void add_attribute(char name, std::vector<std::string>& ads);
  std::string expression(int depth);
  std::string exotic(int depth);
  std::string reference();
  std::string literal(std::size_t kind);
  std::string with_other_literals(std::string text);

  Dice dice_;
  /// One in this many choices is an odd one. Tidy pools reach the routes that need clean columns.
  std::size_t oddness_;
};

}  // namespace updraft::testing
