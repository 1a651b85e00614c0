// Whole rows to and from SQLiteCpp's statements.
#pragma once

#include <SQLiteCpp/SQLiteCpp.h>

#include <optional>

namespace updraft::store {

using SQLite::Database;

class Statement : SQLite::Statement {
 public:
  using SQLite::Statement::Statement;

  /// Runs it with these parameters.
  template <class... Values>
  void run(const Values&... values) {
    reset();
    int parameter = 0;
    (put(++parameter, values), ...);
    exec();
  }

  /// Reads the next row's columns, if there is one.
  template <class... Values>
  bool read(Values&... values) {
    if (!executeStep()) return false;
    int column = 0;
    (take(getColumn(column++), values), ...);
    return true;
  }

 private:
  void put(int parameter, const auto& value) { bind(parameter, value); }
  void put(int parameter, const std::optional<std::int64_t>& value) {
    value ? bind(parameter, *value) : bind(parameter);
  }
  static void take(const SQLite::Column& column, bool& value) { value = column.getInt() != 0; }
  static void take(const SQLite::Column& column, std::int64_t& value) { value = column.getInt64(); }
  static void take(const SQLite::Column& column, double& value) { value = column.getDouble(); }
  static void take(const SQLite::Column& column, std::string& value) { value = column.getString(); }
  static void take(const SQLite::Column& column, std::optional<std::int64_t>& value) {
    value = column.isNull() ? std::nullopt : std::optional(column.getInt64());
  }
};

}  // namespace updraft::store
