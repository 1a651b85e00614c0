#include "host/ads/forms/bracketed.hpp"
#include "host/classad/syntax/lexer.hpp"

namespace updraft::ads {
namespace {

/// The name that `written` spells, perhaps between single quotes, or nothing.
std::optional<std::string> name_in(std::string_view written) {
  if (base::is_name(written)) return std::string(written);
  try {
    base::Arena arena;
    classad::Lexer lexer(written, classad::Syntax::kNew, arena);
    const classad::Token name = lexer.next();
    const bool alone = name.kind == classad::Token::Kind::kName && lexer.next().kind == classad::Token::Kind::kEnd;
    return alone ? std::optional(std::string(name.text)) : std::nullopt;
  } catch (const classad::SyntaxError&) {
    return std::nullopt;
  }
}

void read_attribute(std::string_view attribute, SegmentBuilder& builder, LineCounter& lines) {
  const std::size_t equals = find_at_top_level(attribute, 0, "=");
  const auto name = equals == std::string_view::npos ? std::nullopt : name_in(base::trim(attribute.substr(0, equals)));
  const std::string_view source = name ? base::trim(attribute.substr(equals + 1)) : "";
  if (name && !source.empty()) {
    builder.set(builder.column(*name), source, lines.line_at(source.data()));
  } else {
    builder.report(lines.line_at(attribute.data()), "this attribute is not of the form 'Name = value'", "", attribute);
  }
}

void read_new_ad(std::string_view ad, SegmentBuilder& builder, LineCounter& lines) {
  for (std::size_t start = skip_filler(ad, 1); start + 1 < ad.size();) {
    const std::size_t end = std::min(find_at_top_level(ad, start, ";"), ad.size() - 1);
    if (end > start) read_attribute(ad.substr(start, end - start), builder, lines);
    start = skip_filler(ad, end + 1);
  }
}

}  // namespace

const BracketedForm kNewForm{"[]", "{}", read_new_ad};

}  // namespace updraft::ads
