#include "host/ads/bracketed.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/classad/parser.hpp"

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

std::vector<std::string_view> cut_into_ads(const std::string& file, std::string_view source,
                                           const BracketedForm& form) {
  const auto fail = [&](std::size_t offset, const std::string& cause, const char* remedy) {
    const std::size_t line = LineCounter(source.data()).line_at(source.data() + offset) + 1;
    const std::string_view rest = source.substr(offset);
    throw text::InputError({{file, line}, cause, remedy, std::string(rest.substr(0, rest.find('\n')))});
  };
  constexpr const char* kCutOff = "the file may be cut off: save it again";
  std::vector<std::string_view> ads;
  std::size_t open_list = kNowhere;
  for (std::size_t at = skip_filler(source, 0); at < source.size(); at = skip_filler(source, at + 1)) {
    if (source[at] == form.ad_brackets[0]) {
      const std::size_t end = find_at_top_level(source, at + 1, "");
      if (end == kNowhere) fail(at, "the ad that starts here never ends", kCutOff);
      if (source[end] != form.ad_brackets[1]) fail(end, "this bracket closes nothing", "");
      ads.push_back(source.substr(at, end + 1 - at));
      at = end;
    } else if (source[at] == form.list_brackets[open_list == kNowhere ? 0 : 1]) {
      open_list = open_list == kNowhere ? at : kNowhere;
    } else if (source[at] != ',') {
      fail(at, fmt::format("expected an ad, which starts with '{}'", form.ad_brackets[0]), "");
    }
  }
  if (open_list != kNowhere) fail(open_list, "the list of ads that starts here never ends", kCutOff);
  return ads;
}

}  // namespace

void check_value_depth(int depth) {
  constexpr int kMaxValueDepth = 100;
  if (depth > kMaxValueDepth) throw MalformedValue(fmt::format("lists and ads nest more than {} deep", kMaxValueDepth));
}

std::string as_item(std::string_view source) {
  text::Arena arena;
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
    } else if (!text::is_blank(rest.front())) {
      return start;
    }
  }
  return source.size();
}

std::vector<Part> read_bracketed(const std::string& file, std::string_view source, const BracketedForm& form,
                                 kernels::Workers& workers) {
  const std::vector<std::string_view> ads = cut_into_ads(file, source, form);
  std::vector<Part> parts(std::min(ads.size(), workers.size()));
  workers.for_each(parts.size(), [&](std::size_t part) {
    const std::size_t first = ads.size() * part / parts.size();
    const std::size_t end = ads.size() * (part + 1) / parts.size();
    SegmentBuilder builder(file, classad::Syntax::kNew);
    LineCounter lines(part == 0 ? source.data() : ads[first].data());
    for (std::size_t ad = first; ad < end && !builder.gave_up(); ++ad) {
      form.read_ad(ads[ad], builder, lines);
      builder.end_ad();
    }
    parts[part] = builder.finish(end < ads.size() ? lines.line_at(ads[end].data()) : 0);
  });
  return parts;
}

}  // namespace updraft::ads
