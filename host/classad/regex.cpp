#include "host/classad/regex.hpp"

#include <pcre2.h>

#include <algorithm>
#include <unordered_map>

#include "host/base/ascii.hpp"
#include "host/classad/limits.hpp"

namespace updraft::classad {

struct Regex::Compiled {
  std::unique_ptr<pcre2_code, decltype(&pcre2_code_free)> code;
  std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match;
  std::size_t pattern_bytes;

  [[nodiscard]] const PCRE2_SIZE* offsets() const { return pcre2_get_ovector_pointer(match.get()); }
};

namespace {

/// Finds flags and a pattern without copying that.
struct ByPattern {
  using is_transparent = void;  // NOLINT(readability-identifier-naming): the standard library looks for it.
  using Key = std::pair<std::uint32_t, std::string_view>;

  std::size_t operator()(const Key& key) const { return std::hash<std::string_view>()(key.second) + key.first; }
  bool operator()(const Key& left, const Key& right) const { return left == right; }
};

PCRE2_SPTR bytes(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data()); }

std::shared_ptr<Regex> compile_anew(std::string_view pattern, std::uint32_t flags) {
  int error = 0;
  PCRE2_SIZE offset = 0;
  pcre2_code* code = pcre2_compile(bytes(pattern), pattern.size(), flags, &error, &offset, nullptr);
  if (code == nullptr) return nullptr;
  return std::make_shared<Regex>(std::make_unique<Regex::Compiled>(
      Regex::Compiled{{code, pcre2_code_free},
                      {pcre2_match_data_create_from_pattern(code, nullptr), pcre2_match_data_free},
                      pattern.size()}));
}

}  // namespace

std::shared_ptr<Regex> Regex::compile(std::string_view pattern, std::string_view options) {
  constexpr std::size_t kCacheSize = 256;
  thread_local std::unordered_map<std::pair<std::uint32_t, std::string>, std::shared_ptr<Regex>, ByPattern, ByPattern>
      cache;
  const auto flag = [&](char letter, std::uint32_t bit) { return options.find(letter) != std::string::npos ? bit : 0; };
  const std::uint32_t flags =
      flag('i', PCRE2_CASELESS) | flag('m', PCRE2_MULTILINE) | flag('s', PCRE2_DOTALL) | flag('x', PCRE2_EXTENDED);
  if (const auto known = cache.find(std::pair(flags, pattern)); known != cache.end()) return known->second;
  if (cache.size() > kCacheSize) cache.clear();
  return cache[{flags, std::string(pattern)}] = compile_anew(pattern, flags);
}

Regex::Regex(std::unique_ptr<Compiled> compiled) : compiled_(std::move(compiled)) {}
Regex::~Regex() = default;

Regex::Outcome Regex::search(std::string_view subject) {
  std::int64_t steps_left = kMaxEvaluationSteps;
  return search(subject, steps_left);
}

Regex::Outcome Regex::search(std::string_view subject, std::int64_t& steps_left, std::size_t start, Where where) {
  thread_local const std::unique_ptr<pcre2_match_context, decltype(&pcre2_match_context_free)> kContext(
      pcre2_match_context_create(nullptr), pcre2_match_context_free);
  pcre2_set_heap_limit(kContext.get(), kMaxEvaluationBytes >> 10U);
  const std::uint32_t flags = where == Where::kAnywhere ? 0 : PCRE2_NOTEMPTY_ATSTART | PCRE2_ANCHORED;
  const auto match_within = [&](std::size_t backtracks) {
    pcre2_set_match_limit(kContext.get(), static_cast<std::uint32_t>(std::min<std::size_t>(backtracks, UINT32_MAX)));
    return pcre2_match(compiled_->code.get(), bytes(subject), subject.size(), start, flags, compiled_->match.get(),
                       kContext.get());
  };
  // PCRE2 counts anew at each place in the subject, and does not tell its count. So there are two limits.
  int status = match_within(kUsualBacktracks + 4 * subject.size() + compiled_->pattern_bytes);
  if (status == PCRE2_ERROR_MATCHLIMIT) {
    steps_left -= kStepsOfMoreBacktracks;
    if (steps_left >= 0) status = match_within(kMaxBacktracks);
  }
  if (status < 0) return status == PCRE2_ERROR_NOMATCH ? Outcome::kNoMatch : Outcome::kGaveUp;
  group_count_ = static_cast<std::size_t>(status);
  return Outcome::kMatch;
}

bool Regex::append_replacement(std::string& out, std::string_view replacement, std::string_view subject) const {
  bool all_found = true;
  for (std::size_t i = 0; i < replacement.size(); ++i) {
    const bool names_group = replacement[i] == '\\' && i + 1 < replacement.size() && base::is_digit(replacement[i + 1]);
    const std::size_t group = names_group ? static_cast<std::size_t>(replacement[i + 1] - '0') : SIZE_MAX;
    if (group >= group_count_) {
      all_found = all_found && !names_group;
      out += replacement[i];
      continue;
    }
    const PCRE2_SIZE* range = compiled_->offsets() + 2 * group;
    if (range[0] != PCRE2_UNSET) out += subject.substr(range[0], range[1] - range[0]);
    ++i;
  }
  return all_found;
}

std::size_t Regex::match_start() const { return compiled_->offsets()[0]; }
std::size_t Regex::match_end() const { return compiled_->offsets()[1]; }

}  // namespace updraft::classad
