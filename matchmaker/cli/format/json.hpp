// Prints Boost.JSON's values with one row on each line, which suits `grep` and `diff`. A real has its shortest digits,
// or is the string "INF", "-INF" or "NaN". Bytes that are not UTF-8 become U+FFFD.
#pragma once

#include <boost/json.hpp>
#include <optional>
#include <ostream>

#include "kernels/workers.hpp"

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

inline constexpr std::size_t kRowsPerTask = 512;

/// Some rows of an array, as text.
class JsonRows {
 public:
  /// Memory for one row, which the next call takes back.
  [[nodiscard]] json::storage_ptr row_memory();
  void add(const json::object& row);

  /// Each row follows a comma.
  [[nodiscard]] std::string_view text() const { return text_; }

 private:
  std::string text_;
  std::array<unsigned char, 4096> buffer_{};
  std::optional<json::monotonic_resource> memory_;
};

/// Prints one object whose first fields are arrays that may be too long to hold in memory.
class JsonStream {
 public:
  explicit JsonStream(std::ostream& out) : out_(out) {}

  void start_array(std::string_view key);
  /// Adds the rows that `add_rows(item, rows)` makes of each of so many items, in their order. Threads share the items,
  /// `grain` at a time.
  void add(std::size_t items, std::size_t grain, kernels::Workers& workers,
           const std::function<void(std::size_t, JsonRows&)>& add_rows);
  void finish(const json::object& last_fields);

 private:
  void write(std::string_view text);

  std::ostream& out_;
  std::string unwritten_;  // Nothing is printed before there is a row or an end.
  bool has_array_ = false;
  bool has_row_ = false;
};

}  // namespace updraft::cli
