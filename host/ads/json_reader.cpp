// Each JSON value is stored as the text of the same value in the new syntax.
#include <simdjson.h>

#include "host/ads/bracketed.hpp"
#include "host/classad/unparse.hpp"

namespace updraft::ads {
namespace {

namespace json = simdjson::ondemand;

static_assert(Window::kReadAheadBytes >= simdjson::SIMDJSON_PADDING);

void append(std::string& out, json::value value, int depth);

/// Only the raw token tells an expression, "\/Expr(...)\/", from a string.
void append_string(std::string& out, json::value value, int depth) {
  const std::string_view token = text::trim(value.raw_json_token());
  const bool is_expression = token.starts_with(R"("\/Expr()") && token.ends_with(R"-()\/")-");
  const std::string_view content = value.get_string();
  if (content.find('\0') != std::string_view::npos) throw MalformedValue("a string cannot hold the byte 0");
  if (!is_expression) {
    out += classad::unparse(classad::Value::string(content));
    return;
  }
  const std::string_view source = content.substr(6, content.size() - 8);
  out += depth == 0 ? std::string(source) : as_item(source);
}

void append_list(std::string& out, json::array items, int depth) {
  out += '{';
  for (bool first = true; auto item : items) {
    if (!std::exchange(first, false)) out += ',';
    append(out, item.value(), depth + 1);
  }
  out += '}';
}

void append_ad(std::string& out, json::object fields, int depth) {
  out += '[';
  for (auto field : fields) {
    const std::string_view name = field.unescaped_key();
    out += classad::unparse(classad::Expr{.kind = classad::Expr::Kind::kReference, .name = name}) + '=';
    append(out, field.value(), depth + 1);
    out += ';';
  }
  out += ']';
}

void append(std::string& out, json::value value, int depth) {
  check_value_depth(depth);
  const std::string_view token = text::trim(value.raw_json_token());
  switch (value.type().value()) {
    case json::json_type::string: append_string(out, value, depth); break;
    case json::json_type::array: append_list(out, value.get_array(), depth); break;
    case json::json_type::object: append_ad(out, value.get_object(), depth); break;
    case json::json_type::boolean: out += value.get_bool().value() ? "true" : "false"; break;
    case json::json_type::number:
      static_cast<void>(value.get_double().value());  // Validates it. The token keeps 2 apart from 2.0.
      out += token;
      break;
    case json::json_type::null:
      if (token != "null") throw simdjson::simdjson_error(simdjson::N_ATOM_ERROR);
      out += "undefined";
  }
}

void read_json_ad(std::string_view ad, SegmentBuilder& builder, LineCounter& lines) {
  thread_local json::parser parser;
  std::uint32_t line = lines.line_at(ad.data());
  try {
    json::document document = parser.iterate(ad.data(), ad.size(), ad.size() + Window::kReadAheadBytes);
    std::string source;
    for (auto field : document.get_object()) {
      const std::string_view name = field.unescaped_key();
      json::value value = field.value();
      line = lines.line_at(value.raw_json_token().data());
      source.clear();
      try {
        append(source, value, 0);
      } catch (const std::runtime_error& error) {  // Not one of JSON's own, so the rest of the ad can be read.
        builder.set_malformed(builder.column(name), error.what(), line);
        continue;
      }
      if (source.starts_with(R"("/Expr()") && classad::Name(name) == "Requirements") {
        builder.report(
            line,
            R"(another tool has saved this file again, and its expressions have become strings: "\/Expr" lost its backslash)",
            "use the file as HTCondor wrote it");
      }
      builder.set(builder.column(name), source, line);
    }
  } catch (const simdjson::simdjson_error& error) {
    builder.report(line, std::string("malformed JSON on or after this line: ") + error.what());
  }
}

}  // namespace

const BracketedForm kJsonForm{"{}", "[]", read_json_ad};

}  // namespace updraft::ads
