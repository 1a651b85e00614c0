#include "host/ads/xml_reader.hpp"

#include <fmt/core.h>

#include <pugixml.hpp>

#include "host/ads/bracketed.hpp"
#include "host/classad/unparse.hpp"

namespace updraft::ads {
namespace {

bool is(pugi::xml_node node, std::string_view tag) { return node.name() == tag; }

pugi::xml_node value_in(pugi::xml_node attribute) {
  return attribute.find_child([](pugi::xml_node child) { return child.type() == pugi::node_element; });
}

/// HTCondor leaves the backslashes of the new syntax in, but for those before quotes.
std::string in_quotes(std::string_view content) {
  std::string literal = "\"";
  for (bool is_escaped = false; const char c : content) {
    if (c == '"' && !is_escaped) literal += '\\';
    literal += c;
    is_escaped = c == '\\' && !is_escaped;
  }
  return literal + ((literal.size() - 1 - literal.find_last_not_of('\\')) % 2 == 1 ? "\\\"" : "\"");
}

std::string source_of(pugi::xml_node value, int depth);

std::string source_of_compound(pugi::xml_node value, int depth) {
  check_value_depth(depth + 1);
  std::string items;
  for (const pugi::xml_node child : value.children()) {
    if (child.type() != pugi::node_element) continue;
    const classad::Expr name{.kind = classad::Expr::Kind::kReference, .name = child.attribute("n").value()};
    items += is(value, "l") ? fmt::format("{}{}", items.empty() ? "" : ",", source_of(child, depth + 1))
                            : fmt::format("{}={};", unparse(name), source_of(value_in(child), depth + 1));
  }
  return is(value, "l") ? fmt::format("{{{}}}", items) : fmt::format("[{}]", items);
}

std::string source_of(pugi::xml_node value, int depth) {
  const std::string_view content = value.child_value();
  const std::string_view word = text::trim(content);
  if (is(value, "s")) return in_quotes(content);
  if (is(value, "l") || is(value, "c")) return source_of_compound(value, depth);
  if (is(value, "b")) return value.attribute("v").as_bool() ? "true" : "false";
  if (is(value, "un") || is(value, "er")) return is(value, "un") ? "undefined" : "error";
  if (is(value, "at") || is(value, "rt"))
    return fmt::format("{}Time({})", is(value, "at") ? "abs" : "rel", in_quotes(word));
  if (is(value, "r") && word.find('N') != std::string_view::npos) return fmt::format("real({})", in_quotes(word));
  if (word.empty() || !(is(value, "i") || is(value, "r") || is(value, "e")))
    throw MalformedValue("this attribute has no value that HTCondor writes");
  const std::string source = is(value, "r") && word.find_first_of(".eE") == std::string_view::npos
                                 ? std::string(word) + ".0"
                                 : std::string(word);
  return depth == 0 ? source : as_item(source);
}

/// A heading has the schedd's address in angle brackets.
std::string with_blank_remarks(std::string_view source) {
  std::string kept;
  while (!source.empty()) {
    const std::string_view line = text::take_line(source);
    is_remark(text::trim(line)) ? kept.append(line.size(), ' ') : kept.append(line);
    kept += '\n';
  }
  return kept;
}

}  // namespace

Part read_xml(const std::string& file, std::string_view source) {
  std::string buffer = with_blank_remarks(source);
  pugi::xml_document document;
  const pugi::xml_parse_result parsed = document.load_buffer_inplace(
      buffer.data(), buffer.size(),
      pugi::parse_cdata | pugi::parse_escapes | pugi::parse_ws_pcdata_single | pugi::parse_fragment,
      pugi::encoding_utf8);
  LineCounter lines(source.data());
  const auto line_at = [&](std::ptrdiff_t offset) {
    return lines.line_at(source.data() + std::clamp<std::ptrdiff_t>(offset, 0, std::ssize(source)));
  };
  if (!parsed)
    throw text::InputError({{file, line_at(parsed.offset) + std::size_t{1}},
                            fmt::format("malformed XML: {}", parsed.description()),
                            "the file may be cut off: save it again"});
  if (document.child("classads").empty())
    throw text::InputError({{file}, "this XML has no <classads>", "save ads with -long or -xml"});
  SegmentBuilder builder(file, classad::Syntax::kNew);
  for (const pugi::xml_node list : document.children("classads")) {
    for (const pugi::xml_node ad : list.children("c")) {
      for (const pugi::xml_node attribute : ad.children("a")) {
        const std::uint32_t line = line_at(attribute.offset_debug());
        try {
          builder.set(builder.column(attribute.attribute("n").value()), source_of(value_in(attribute), 0), line);
        } catch (const std::runtime_error& error) {
          builder.report(line, error.what());
        }
      }
      builder.end_ad();
    }
  }
  return builder.finish(0);
}

}  // namespace updraft::ads
