#include "tests/support/random_ads.hpp"

#include <vector>

namespace updraft::testing {
namespace {

constexpr std::string_view kNames = "ABCDEFGH";

}  // namespace

RandomAds::RandomAds(std::uint64_t seed) : dice_(seed), oddness_(dice_.pick<std::size_t>({3, 8, 30, 1000})) {}

std::string RandomAds::literal(std::size_t kind) {
  switch (kind) {
    case 0:
    case 1: return std::to_string(static_cast<int>(dice_.below(12)) - 3);
    case 2: return std::to_string(1 + dice_.below(100000));
    case 3: return dice_.pick({"0.5", "2.0", "-1.25", "0.0", "3.0", "1e10", "16777217.0"});
    case 4: return dice_.pick({"true", "true", "false"});
    case 5: return dice_.pick({R"("a")", R"("A")", R"("b")", R"("a,b")", R"("")", R"("12")", R"("B + 1")"});
    case 6:
      return dice_.pick({"9007199254740993", "9007199254740992", "9223372036854775807", "-9223372036854775808", "-1",
                         "4503599627370497", "3037000500", "64"});
    case 7: return dice_.pick({"-0.0", "1e308", "-1e308", "1e999", "-1e999", R"(real("NaN"))", "undefined", "error"});
    default:
      return dice_.pick({"{1, 2}", "{A, 3}", "{}", "[A = 1; B = C]", "{[A = 2], [A = TARGET.B]}", "relTime(90)",
                         "absTime(86400, 0)", "undefined"});
  }
}

std::string RandomAds::reference() {
  const std::string scope = dice_.pick({"", "", "MY.", "TARGET.", "TARGET.", "target."});
  return scope + (dice_.one_in(20) ? "Nowhere" : std::string(1, kNames[dice_.below(kNames.size())]));
}

/// Each '#' becomes an expression, and each '$' a reference.
std::string RandomAds::fill(std::string_view pattern, int depth) {
  std::string text;
  for (const char c : pattern) text += c == '#' ? expression(depth - 1) : c == '$' ? reference() : std::string(1, c);
  return text;
}

std::string RandomAds::exotic(int depth) {
  return fill(dice_.pick({"strcat(#, #)",
                          "stringListMember(#, #)",
                          "regexp(#, #)",
                          "size(#)",
                          "member(#, #)",
                          "max({#, #})",
                          "min({#, #, #})",
                          "sum($)",
                          "$[0]",
                          "$[#]",
                          "$.A",
                          "TARGET[#]",
                          "eval(#)",
                          "int(#)",
                          "real(#)",
                          "floor(#)",
                          "ceiling(#)",
                          "round(#)",
                          "quantize(#, #)",
                          "string(#)",
                          "countMatches(#, $)",
                          "sum(evalInEachContext(#, $))",
                          "[x = #; A = 4].x",
                          "CurrentTime",
                          "TARGET.TARGET.A",
                          "size(TARGET)",
                          "unparse(A)",
                          "unresolved(B)",
                          "random(5)",
                          "nosuch(#)",
                          "split(#)[0]",
                          "pow(#, 2)",
                          R"(eval(strcat("MY.", #)))",
                          "[x = TARGET[F]].x"}),
              depth);
}

std::string RandomAds::expression(int depth) {
  if (depth <= 0 || dice_.one_in(6))
    return dice_.one_in(4) ? literal(dice_.below(dice_.one_in(oddness_) ? 9 : 5)) : reference();
  if (dice_.one_in(std::min<std::size_t>(oddness_ + 2, 12))) return exotic(depth);
  if (dice_.one_in(8))
    return fill(dice_.pick({"(# & #)", "(# | #)", "(# ^ #)", "(# << #)", "(# >> #)", "(# >>> #)", "(~#)"}), depth);
  return fill(dice_.pick({"(# + #)",
                          "(# - #)",
                          "(# * #)",
                          "(# / #)",
                          "(# % #)",
                          "(# < #)",
                          "(# <= #)",
                          "(# > #)",
                          "(# >= #)",
                          "(# == #)",
                          "(# != #)",
                          "(# =?= #)",
                          "(# =!= #)",
                          "(# && #)",
                          "(# || #)",
                          "(# || #)",
                          "(!#)",
                          "(- #)",
                          "(+#)",
                          "(# ?: #)",
                          "(# ? # : #)",
                          "ifThenElse(#, #, #)",
                          "isUndefined(#)",
                          "isError(#)",
                          "isInteger(#)",
                          "isReal(#)",
                          "isBoolean(#)",
                          "(1.0 / #)",
                          "($ =?= undefined || #)"}),
              depth);
}

/// The same shape, as another user would write it.
std::string RandomAds::with_other_literals(std::string text) {
  for (std::size_t i = 1; i + 1 < text.size(); ++i) {
    const bool lone_digit = std::isdigit(text[i]) != 0 && (text[i - 1] == ' ' || text[i - 1] == '(') &&
                            (text[i + 1] == ' ' || text[i + 1] == ')');
    if (lone_digit) text[i] = static_cast<char>('0' + dice_.below(10));
  }
  return text;
}

std::vector<std::string> RandomAds::some(std::string_view pattern, int depth) {
  std::vector<std::string> texts(1 + dice_.below(3));
  for (std::string& text : texts) text = fill(pattern, depth);
  return texts;
}

std::string RandomAds::one_of(const std::vector<std::string>& texts) {
  const std::string& text = texts[dice_.below(texts.size())];
  return dice_.one_in(2) ? text : with_other_literals(text);
}

void RandomAds::add_attribute(char name, std::vector<std::string>& ads) {
  const std::size_t kind = dice_.below(dice_.one_in(oddness_) ? 9 : 7);
  const auto definitions = some("#", 2);
  const auto defined_one_in = dice_.pick<std::size_t>({1, 2, 1000, 1000, 1000, 1000, oddness_});
  const std::string same = dice_.one_in(8) ? literal(kind) : "";
  for (std::string& ad : ads) {
    if (same.empty() && dice_.one_in(oddness_)) continue;
    const std::string value = !same.empty() ? same
                              : dice_.one_in(defined_one_in)
                                  ? one_of(definitions)
                                  : literal(dice_.one_in(2 * oddness_) ? dice_.below(9) : kind);
    ad += name + (" = " + value) + '\n';
  }
}

std::string RandomAds::ads(std::size_t count) {
  const auto requirements = some(dice_.pick({"#", "# && # =!= 3", "# =!= 0 && (# =!= 1 && H =!= 2)", "true"}), 3);
  const auto ranks = some("#", 4);
  std::vector<std::string> texts(count);
  for (const char name : kNames) {
    if (!dice_.one_in(5)) add_attribute(name, texts);
  }
  std::string all;
  for (std::size_t ad = 0; ad < count; ++ad) {
    all += "Name = \"n" + std::to_string(ad % 5) + "\"\n" + texts[ad];
    if (!dice_.one_in(4 * oddness_)) all += "Requirements = " + one_of(requirements) + '\n';
    if (!dice_.one_in(2 * oddness_)) all += "Rank = " + one_of(ranks) + '\n';
    all += '\n';
  }
  return all;
}

}  // namespace updraft::testing
