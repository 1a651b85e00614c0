// Prints Boost.JSON's values with one row on each line, which suits `grep` and `diff`. A real has its shortest digits,
// or is the string "INF", "-INF" or "NaN". Bytes that are not UTF-8 become U+FFFD.
#pragma once

#include <boost/json.hpp>
#include <optional>
#include <ostream>

namespace updraft::cli {

namespace json = boost::json;

enum class Reals : bool { kShortest, kWithPoint };

void print_json(const json::value& value, std::ostream& out, Reals reals = Reals::kShortest);

/// Always with a point or an exponent, so that 2.0 does not pass for 2.
[[nodiscard]] std::string digits_with_point(double number);

/// An array with a row for each item.
template <class Items, class RowOf>
[[nodiscard]] json::array rows_of(const Items& items, const RowOf& row_of) {
  json::array rows;
  for (const auto& item : items) rows.push_back(row_of(item));
  return rows;
}

/// Prints one object whose first fields are arrays that may be too long to hold in memory.
class JsonStream {
 public:
  explicit JsonStream(std::ostream& out) : out_(out) {}

  void start_array(std::string_view key);
  /// Memory for one row, which the next call takes back.
  [[nodiscard]] json::storage_ptr row_memory();
  void add(const json::object& row);
  void finish(const json::object& last_fields);

 private:
  void flush();

  std::ostream& out_;
  std::string text_;
  bool has_array_ = false;
  bool has_row_ = false;
  std::array<unsigned char, 4096> buffer_{};
  std::optional<json::monotonic_resource> memory_;
};

}  // namespace updraft::cli
