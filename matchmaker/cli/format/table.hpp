#pragma once

#include <iosfwd>
#include <string>
#include <vector>

namespace updraft::cli {

/// Text in aligned columns, for a terminal.
class Table {
 public:
  /// A letter for each column: 'l' or 'r', for the side that it is aligned to.
  explicit Table(std::string alignment) : alignment_(std::move(alignment)) {}

  /// Control characters in the cells are spelled out.
  void add(std::vector<std::string> row);
  void print(std::ostream& out) const;
  [[nodiscard]] const std::vector<std::vector<std::string>>& rows() const { return rows_; }

 private:
  std::string alignment_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace updraft::cli
