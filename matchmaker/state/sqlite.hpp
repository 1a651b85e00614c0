// The little of SQLite that the state needs. A failure is a `std::runtime_error` that names the file.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

struct sqlite3;
struct sqlite3_stmt;

namespace updraft::state {

class Database {
 public:
  /// Makes the file if there is none. Closing rolls back what was not committed.
  explicit Database(const std::string& path);

  void execute(const std::string& sql) const;
  /// Throws unless `status` is one of success.
  void check(int status) const;
  [[nodiscard]] sqlite3* handle() const { return handle_.get(); }

 private:
  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

class Statement {
 public:
  Statement(Database& database, const std::string& sql);

  /// Runs it with these parameters.
  template <class... Values>
  void run(const Values&... values) {
    reset();
    (bind(values), ...);
    next_row();
  }

  /// Reads the next row's columns, if there is one.
  template <class... Values>
  bool read(Values&... values) {
    if (!next_row()) return false;
    (take(values), ...);
    return true;
  }

 private:
  void reset();
  bool next_row();
  void bind(bool value) { bind(std::int64_t{value ? 1 : 0}); }
  void bind(std::int64_t value);
  void bind(double value);
  void bind(const std::string& value);
  void bind(const std::optional<std::int64_t>& value);
  void take(bool& value);
  void take(std::int64_t& value);
  void take(double& value);
  void take(std::string& value);
  void take(std::optional<std::int64_t>& value);

  Database& database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
  int parameter_ = 0;
  int column_ = 0;
};

}  // namespace updraft::state
