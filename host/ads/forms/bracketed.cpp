#include "host/ads/forms/bracketed.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/classad/syntax/parser.hpp"

namespace updraft::ads {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

/// The offset of the last character of the string or comment that starts at `start`, which may be neither.
std::size_t end_of_quoted(std::string_view source, std::size_t start) {
  const char first = source[start];
  if (first == '"' || first == '\'') {
    for (std::size_t i = start + 1; i < source.size(); i += source[i] == '\\' ? 2U : 1U) {
      if (source[i] == first) return i;
    }
    return source.size();
  }
  if (source.substr(start).starts_with("//")) return std::min(source.find('\n', start), source.size());
  if (source.substr(start).starts_with("/*")) return std::min(source.find("*/", start + 2), source.size()) + 1;
  return start;
}

/// Goes through a file's ads from its start, and reads those that begin within a range of its bytes.
class AdCutter {
 public:
  AdCutter(const std::string& file, const BracketedForm& form, Fill fill)
      : file_(file), form_(form), window_(std::move(fill)), builder_(file, classad::Syntax::kNew) {}

  Part read(std::size_t first, std::size_t end) {
    read_on();
    at_ = window_.text().size() - base::without_byte_order_mark(window_.text()).size();
    while (!builder_.gave_up()) {
      const std::string_view ad = next_ad();
      const std::size_t start = window_.offset() + at_ - ad.size();
      if (ad.empty() || start >= end) break;
      if (start < first) continue;
      form_.read_ad(ad, builder_, lines_);
      builder_.end_ad();
    }
    return builder_.finish(0);
  }

 private:
  static constexpr const char* kCutOff = "the file may be cut off: save it again";

  /// Empty at the end of the file.
  std::string_view next_ad() {
    constexpr std::size_t kLongestStartOfFiller = 32;  // With less in hand, a heading could not be told.
    while (!builder_.gave_up()) {
      const std::string_view source = window_.text();
      const std::size_t start = skip_filler(source, at_);
      const bool is_ad = start < source.size() && source[start] == form_.ad_brackets[0];
      const std::size_t last = is_ad ? find_at_top_level(source, start + 1, "") : start;
      if (!window_.is_last() && (last == kNowhere || start + kLongestStartOfFiller > source.size())) {
        read_on();
        continue;
      }
      if (start == source.size()) break;
      if (last == kNowhere) fail(start, "the ad that starts here never ends", kCutOff);
      if (is_ad && source[last] != form_.ad_brackets[1]) fail(last, "this bracket closes nothing", "");
      at_ = last + 1;
      if (is_ad) return source.substr(start, at_ - start);
      pass_punctuation(start);
    }
    if (open_list_ && !builder_.gave_up())
      throw base::InputError(
          {{file_, *open_list_ + std::size_t{1}}, "the list of ads that starts here never ends", kCutOff});
    return {};
  }

  void pass_punctuation(std::size_t offset) {
    const char mark = window_.text()[offset];
    if (mark == form_.list_brackets[open_list_ ? 1 : 0]) {
      open_list_ = open_list_ ? std::nullopt : std::optional(line_at(offset));
    } else if (mark != ',') {
      fail(offset, fmt::format("expected an ad, which starts with '{}'", form_.ad_brackets[0]), "");
    }
  }

  void read_on() {
    const std::uint32_t line = line_at(at_);
    if (!window_.advance(std::exchange(at_, 0))) builder_.refuse_as_endless(line);
    lines_ = {window_.text().data(), line};
  }

  std::uint32_t line_at(std::size_t offset) { return lines_.line_at(window_.text().data() + offset); }

  [[noreturn]] void fail(std::size_t offset, const std::string& cause, const char* remedy) {
    const std::string_view rest = window_.text().substr(offset);
    throw base::InputError(
        {{file_, line_at(offset) + std::size_t{1}}, cause, remedy, std::string(rest.substr(0, rest.find('\n')))});
  }

  const std::string& file_;
  const BracketedForm& form_;
  Window window_;
  SegmentBuilder builder_;
  LineCounter lines_{window_.text().data(), 0};
  std::size_t at_ = 0;                      // In the window.
  std::optional<std::uint32_t> open_list_;  // The line where it starts.
};

}  // namespace

void check_value_depth(int depth) {
  constexpr int kMaxValueDepth = 100;
  if (depth > kMaxValueDepth) throw MalformedValue(fmt::format("lists and ads nest more than {} deep", kMaxValueDepth));
}

std::string as_item(std::string_view source) {
  base::Arena arena;
  static_cast<void>(classad::parse(source, classad::Syntax::kNew, arena));
  return std::string(source) + (source.find("//") != kNowhere ? "\n" : "");
}

std::uint32_t LineCounter::line_at(const char* position) {
  line_ += static_cast<std::uint32_t>(std::count(position_, position, '\n'));
  position_ = position;
  return line_;
}

std::size_t find_at_top_level(std::string_view source, std::size_t start, std::string_view stops) {
  std::size_t depth = 0;
  for (std::size_t i = start; i < source.size(); ++i) {
    const char c = source[i];
    if (c == '"' || c == '\'' || c == '/') {
      i = end_of_quoted(source, i);
    } else if (c == '[' || c == '{' || c == '(') {
      ++depth;
    } else if (c == ']' || c == '}' || c == ')') {
      if (depth-- == 0) return i;
    } else if (depth == 0 && std::ranges::find(stops, c) != stops.end()) {
      return i;
    }
  }
  return kNowhere;
}

std::size_t skip_filler(std::string_view source, std::size_t start) {
  for (; start < source.size(); ++start) {
    const std::string_view rest = source.substr(start);
    if (rest.starts_with("//") || rest.starts_with("/*")) {
      start = end_of_quoted(source, start);
    } else if (is_remark(rest) || rest.starts_with('#')) {
      start = std::min(source.find('\n', start), source.size());
    } else if (!base::is_blank(rest.front())) {
      return start;
    }
  }
  return source.size();
}

/// An ad's start cannot be told from the middle of a file, so each thread skims the ads that come before its own.
std::vector<Part> read_bracketed(base::InputFile& file, const BracketedForm& form, kernels::Workers& workers) {
  const std::size_t size = file.size().value_or(SIZE_MAX);
  std::vector<Part> parts(parts_for(file, workers.size()));
  workers.for_each(parts.size(), [&](std::size_t part) {
    const std::size_t length = size / parts.size();
    AdCutter cutter(file.name(), form, file.size() ? range_of(file, 0, size) : in_order(file, workers.size()));
    parts[part] = cutter.read(part * length, part + 1 < parts.size() ? (part + 1) * length : SIZE_MAX);
  });
  return parts;
}

}  // namespace updraft::ads
