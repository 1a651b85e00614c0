// What the new form and JSON share: each ad stands between brackets, so a file is cut into ads as it is read.
#pragma once

#include <string_view>

#include "host/ads/forms/blocks.hpp"
#include "host/ads/segment_builder.hpp"
#include "kernels/workers.hpp"

namespace updraft::ads {

/// Tells the line of each of a rising series of addresses in a text.
class LineCounter {
 public:
  LineCounter(const char* start, std::uint32_t line) : position_(start), line_(line) {}
  std::uint32_t line_at(const char* position);

 private:
  const char* position_;
  std::uint32_t line_;
};

/// The offset of the first of `stops` that is outside strings, comments and brackets opened since `start`. Failing
/// that, of a closing bracket without a partner, or `npos`.
[[nodiscard]] std::size_t find_at_top_level(std::string_view source, std::size_t start, std::string_view stops);

/// The offset of the first character from `start` that is neither blank nor in a comment or a heading of `condor_q`.
[[nodiscard]] std::size_t skip_filler(std::string_view source, std::size_t start);

struct MalformedValue : std::runtime_error {
  using runtime_error::runtime_error;
};

/// A `MalformedValue` if lists and ads nest too deep within a value of JSON or XML.
void check_value_depth(int depth);

/// An expression as an item of a list or an ad. One that is not whole by itself would change the meaning of its
/// neighbours, and is a `classad::SyntaxError`.
[[nodiscard]] std::string as_item(std::string_view source);

struct BracketedForm {
  std::string_view ad_brackets;
  std::string_view list_brackets;
  /// Reads one ad, brackets included, and reports its faults to the builder.
  void (*read_ad)(std::string_view ad, SegmentBuilder& builder, LineCounter& lines);
};

/// Reads ads that stand alone or in lists, of which a file may have several.
[[nodiscard]] std::vector<Part> read_bracketed(base::InputFile& file, const BracketedForm& form,
                                               kernels::Workers& workers);

/// `{ [ Name = expression; ... ], ... }`
extern const BracketedForm kNewForm;
/// `[ { "Name": value, ... }, ... ]`
extern const BracketedForm kJsonForm;

}  // namespace updraft::ads
