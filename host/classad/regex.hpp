#pragma once

#include <cstdint>
#include <memory>
#include <string>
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

  /// Much backtracking is taken off `steps_left`. It gives up without those, or past a limit of its own.
  Outcome search(std::string_view subject, std::int64_t& steps_left, std::size_t start = 0,
                 Where where = Where::kAnywhere);
  /// With the steps of one evaluation.
  Outcome search(std::string_view subject);

  /// Appends `replacement` with its `\1` and the like filled in. A group that the match lacks stays as it is written,
  /// and makes the result false.
  bool append_replacement(std::string& out, std::string_view replacement, std::string_view subject) const;
  [[nodiscard]] std::size_t match_start() const;
  [[nodiscard]] std::size_t match_end() const;

 private:
  std::unique_ptr<Compiled> compiled_;
  std::size_t group_count_ = 0;
};

}  // namespace updraft::classad
