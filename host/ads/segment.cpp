#include "host/ads/segment.hpp"

#include "host/classad/syntax/parser.hpp"

namespace updraft::ads {

const classad::Expr& Segment::expr(const Column& column, Code code) const {
  const Text& text = column.texts[code];
  Parsing& parsing = parsing_of(column);
  const std::scoped_lock lock(parsing.mutex);
  if (text.parsed != nullptr) return *text.parsed;
  const auto give_up = [&](base::Diagnostic diagnostic) {
    text.parsed = parsing.trees.keep(classad::Expr{.value = classad::Value::error()});
    parsing.faults.push_back({column.name, text.parsed, std::move(diagnostic)});
  };
  try {
    if (text.source.starts_with(kFaultMark)) {
      give_up({location(text.line), std::string(text.source.substr(1))});
    } else {
      text.parsed = &classad::parse(text.source, syntax, parsing.trees);
    }
  } catch (const classad::SyntaxError& error) {
    give_up(classad::describe(error, column.name.spelling(), text.source, location(text.line)));
  }
  return *text.parsed;
}

}  // namespace updraft::ads
