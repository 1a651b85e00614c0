// The little of SQLite that the state needs. A failure is a `std::runtime_error` that names the file.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

struct sqlite3;
struct sqlite3_stmt;

namespace updraft::store {

class Database {
 public:
  static constexpr std::chrono::seconds kUsualWait{60};

  /// Makes the file if there is none, or with an empty path keeps none. Closing rolls back what was not committed.
  /// `wait` is for the locks of others.
  explicit Database(const std::string& path, std::chrono::milliseconds wait = kUsualWait);

  /// The bytes that the file has now.
  [[nodiscard]] std::string content() const;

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

}  // namespace updraft::store
