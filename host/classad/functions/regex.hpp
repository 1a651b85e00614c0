#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

namespace updraft::classad {

/// A compiled PCRE2 pattern over bytes, with the groups of its latest match.
class Regex {
 public:
  enum class Outcome : std::uint8_t { kMatch, kNoMatch, kGaveUp };
  enum class Where : bool { kAnywhere, kNonEmptyAtStart };

  /// Null if the pattern is malformed. `options` may hold the letters i, m, s and x.
  /// The result belongs to a cache of the calling thread, since a table's cells share a few patterns.
  static std::shared_ptr<Regex> compile(std::string_view pattern, std::string_view options);

  struct Compiled;
  explicit Regex(std::unique_ptr<Compiled> compiled);
  Regex(const Regex&) = delete;
  Regex& operator=(const Regex&) = delete;
  ~Regex();

  Outcome search(std::string_view subject, std::size_t start = 0, Where where = Where::kAnywhere);

  /// The highest group that took part, plus one.
  [[nodiscard]] std::size_t group_count() const { return group_count_; }
  [[nodiscard]] std::string_view group(std::string_view subject, std::size_t index) const;
  [[nodiscard]] std::size_t match_start() const;
  [[nodiscard]] std::size_t match_end() const;

 private:
  std::unique_ptr<Compiled> compiled_;
  std::size_t group_count_ = 0;
};

}  // namespace updraft::classad
