#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace updraft::classad {

/// The site's tables for the function `userMap`.
class UserMaps {
 public:
  struct Rule {
    std::string key;
    bool is_pattern;
    std::string result;  ///< May refer to a pattern's groups as `\1` and so on.
  };

  /// Earlier rules win. The method is "*" in the maps that `userMap` usually reads.
  void add(std::string_view map, std::string_view method, Rule rule);

  /// `map` may end in ".METHOD". Both ignore case.
  [[nodiscard]] std::optional<std::string> look_up(std::string_view map, std::string_view key) const;

 private:
  struct Rules {
    std::vector<Rule> all;
    std::vector<std::size_t> patterns;
    std::map<std::string, std::size_t, std::less<>> plain;
  };

  std::map<std::string, Rules> rules_;
};

}  // namespace updraft::classad
