#include "host/ads/segment.hpp"

#include "host/classad/parser.hpp"

namespace updraft::ads {

const classad::Expr& Segment::expr(const Column& column, Code code) const {
  const Text& text = column.texts[code];
  const std::scoped_lock lock(parsing);
  try {
    const auto parse = forgives_malformed ? classad::parse_or_error : classad::parse;
    if (text.parsed == nullptr) text.parsed = &parse(text.source, syntax, arena);
  } catch (const classad::SyntaxError& error) {
    throw text::InputError(classad::describe(error, column.name.spelling(), text.source, location(text.line)));
  }
  return *text.parsed;
}

}  // namespace updraft::ads
