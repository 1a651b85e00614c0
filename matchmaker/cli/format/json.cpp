#include "matchmaker/cli/format/json.hpp"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace updraft::cli {
namespace {

std::string as_utf8(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    std::size_t length = 1;
    while (length <= 4 && !simdjson::validate_utf8(bytes.substr(0, length))) ++length;
    text += length <= 4 ? bytes.substr(0, length) : "\uFFFD";
    bytes.remove_prefix(length <= 4 ? length : 1);
  }
  return text;
}

void append_string(std::string& out, std::string_view text) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, is_plain)) {
    out.append(1, '"').append(text).append(1, '"');
    return;
  }
  thread_local json::serializer serializer;
  const bool is_valid = simdjson::validate_utf8(text);
  const std::string repaired = is_valid ? "" : as_utf8(text);
  serializer.reset(json::string_view(is_valid ? text : repaired));
  std::array<char, 256> buffer;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  while (!serializer.done()) out += serializer.read(buffer.data(), buffer.size());
}

/// Boost would print 2.5 as 2.5E0.
void append_real(std::string& out, double real, Reals reals) {
  if (std::isfinite(real)) {
    out += reals == Reals::kWithPoint ? digits_with_point(real) : fmt::format("{}", real);
  } else {
    append_string(out, std::isnan(real) ? "NaN" : real > 0 ? "INF" : "-INF");
  }
}

void append(std::string& out, const json::value& value, int depth, Reals reals);

void append_fields(std::string& out, const json::object& fields, int depth, Reals reals) {
  for (const char* gap = ""; const json::key_value_pair& field : fields) {
    const bool starts_line = depth == 0 && field.value().is_structured() && *gap != '\0';
    const char* own_gap = std::exchange(gap, ", ");
    append_string(out += starts_line ? ",\n " : own_gap, field.key());
    append(out += ": ", field.value(), depth + 1, reals);
  }
}

void append(std::string& out, const json::value& value, int depth, Reals reals) {
  if (const json::object* fields = value.if_object()) {
    append_fields(out += '{', *fields, depth, reals);
    out += '}';
  } else if (const json::array* items = value.if_array()) {
    out += '[';
    for (const json::value& item : *items) {
      if (&item != items->begin()) out += item.is_object() ? "," : ", ";
      append(out += item.is_object() ? "\n  " : "", item, depth + 1, reals);
    }
    out += ']';
  } else if (value.is_double()) {
    append_real(out, value.get_double(), reals);
  } else if (value.is_string()) {
    append_string(out, value.get_string());
  } else {
    out += json::serialize(value);
  }
}

}  // namespace

std::string digits_with_point(double number) {
  const std::string digits = fmt::format("{}", number);
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

void print_json(const json::value& value, std::ostream& out, Reals reals) {
  std::string text;
  append(text, value, 0, reals);
  out << text << '\n';
}

void JsonStream::start_array(std::string_view key) {
  append_string(unwritten_ += std::exchange(has_array_, true) ? "],\n " : "{", key);
  unwritten_ += ": [";
  has_row_ = false;
}

json::storage_ptr JsonRows::row_memory() {
  // After a mere `release`, its blocks would go on doubling with each long row.
  return &memory_.emplace(buffer_.data(), buffer_.size());
}

void JsonRows::add(const json::object& row) {
  append_fields(text_ += ",\n  {", row, 1, Reals::kShortest);
  text_ += '}';
}

void JsonStream::add(std::size_t items, std::size_t grain, kernels::Workers& workers,
                     const std::function<void(std::size_t, JsonRows&)>& add_rows) {
  const std::size_t at_once = 8 * workers.size() * grain;
  for (std::size_t start = 0; start < items; start += at_once) {
    std::vector<JsonRows> parts(8 * workers.size());
    workers.for_ranges(std::min(at_once, items - start), grain, [&](std::size_t first, std::size_t end) {
      for (std::size_t item = first; item < end; ++item) add_rows(start + item, parts[first / grain]);
    });
    for (const JsonRows& part : parts) {
      if (!part.text().empty()) write(part.text().substr(std::exchange(has_row_, true) ? 0 : 1));
    }
  }
}

void JsonStream::finish(const json::object& last_fields) {
  append_fields(unwritten_ += "],\n ", last_fields, 0, Reals::kShortest);
  write("}\n");
}

void JsonStream::write(std::string_view text) {
  if (!(out_ << std::exchange(unwritten_, {}) << text)) throw std::runtime_error("cannot write the results");
}

}  // namespace updraft::cli
