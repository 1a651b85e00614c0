// Each JSON value is stored as the text of the same value in the new syntax.
#include <simdjson.h>

#include "host/ads/forms/bracketed.hpp"
#include "host/classad/syntax/unparse.hpp"

namespace updraft::ads {
namespace {

namespace json = simdjson::ondemand;

static_assert(Window::kReadAheadBytes >= simdjson::SIMDJSON_PADDING);

// HTCondor writes the bytes of a job's strings as they are, and simdjson takes only UTF-8. So in an ad with other
// text, each byte from 0x80 up travels as the UTF-8 of the Latin-1 character with its number.
enum class Bytes : bool { kAsWritten, kWidened };

std::string widened(std::string_view ad) {
  std::string wide;
  for (const char c : ad) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= 0x80U) wide += static_cast<char>(0xC0U | byte >> 6U);
    wide += byte >= 0x80U ? static_cast<char>(byte & 0xBFU) : c;
  }
  return wide;
}

std::string narrowed(std::string_view wide) {
  std::string bytes;
  for (std::size_t at = 0; at < wide.size(); ++at) {
    const bool is_pair = (wide[at] == '\xC2' || wide[at] == '\xC3') && at + 1 < wide.size();
    const unsigned high = is_pair && wide[at++] == '\xC3' ? 0x40U : 0U;
    bytes += static_cast<char>(static_cast<unsigned char>(wide[at]) | high);
  }
  return bytes;
}

struct Place {
  Bytes bytes;
  int depth = 0;

  [[nodiscard]] Place inside() const { return {bytes, depth + 1}; }
};

void append(std::string& out, json::value value, Place place);

/// Only the raw token tells an expression, "\/Expr(...)\/", from a string.
void append_string(std::string& out, json::value value, Place place) {
  const std::string_view token = base::trim(value.raw_json_token());
  const bool is_expression = token.starts_with(R"("\/Expr()") && token.ends_with(R"-()\/")-");
  std::string_view content = value.get_string();
  const std::string narrow = place.bytes == Bytes::kWidened ? narrowed(content) : "";
  if (place.bytes == Bytes::kWidened) content = narrow;
  if (content.find('\0') != std::string_view::npos) throw MalformedValue("a string cannot hold the byte 0");
  if (!is_expression) {
    out += classad::unparse(classad::Value::string(content));
    return;
  }
  const std::string_view source = content.substr(6, content.size() - 8);
  out += place.depth == 0 ? std::string(source) : as_item(source);
}

void append_list(std::string& out, json::array items, Place place) {
  out += '{';
  for (bool first = true; auto item : items) {
    if (!std::exchange(first, false)) out += ',';
    append(out, item.value(), place.inside());
  }
  out += '}';
}

void append_ad(std::string& out, json::object fields, Place place) {
  out += '[';
  for (auto field : fields) {
    const std::string_view name = field.unescaped_key();
    out += classad::unparse(classad::Expr{.kind = classad::Expr::Kind::kReference, .name = name}) + '=';
    append(out, field.value(), place.inside());
    out += ';';
  }
  out += ']';
}

void append(std::string& out, json::value value, Place place) {
  check_value_depth(place.depth);
  const std::string_view token = base::trim(value.raw_json_token());
  switch (value.type().value()) {
    case json::json_type::string: append_string(out, value, place); break;
    case json::json_type::array: append_list(out, value.get_array(), place); break;
    case json::json_type::object: append_ad(out, value.get_object(), place); break;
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

void read_json_ad(std::string_view ad, SegmentBuilder& builder, LineCounter& lines, Bytes bytes) {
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
        append(source, value, {bytes});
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
    if (error.error() == simdjson::UTF8_ERROR && bytes == Bytes::kAsWritten) {
      const std::string wide = widened(ad) + std::string(Window::kReadAheadBytes, ' ');
      LineCounter wide_lines(wide.data(), line);
      read_json_ad({wide.data(), wide.size() - Window::kReadAheadBytes}, builder, wide_lines, Bytes::kWidened);
      return;
    }
    builder.report(line, std::string("malformed JSON on or after this line: ") + error.what());
  }
}

}  // namespace

const BracketedForm kJsonForm{"{}", "[]", [](std::string_view ad, SegmentBuilder& builder, LineCounter& lines) {
                                read_json_ad(ad, builder, lines, Bytes::kAsWritten);
                              }};

}  // namespace updraft::ads
