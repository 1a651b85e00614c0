#include "matchmaker/accounting/store/sqlite.hpp"

#include <sqlite3.h>

#include <filesystem>

#include "host/base/diagnostic.hpp"
#include "matchmaker/accounting/store/backup.hpp"

namespace updraft::store {

Database::Database(const std::string& path, std::chrono::milliseconds wait)
    : path_(path), handle_(nullptr, sqlite3_close) {
  sqlite3* opened = nullptr;
  // An absolute path cannot be taken for ":memory:" or a URI.
  const int status = sqlite3_open_v2(path.empty() ? ":memory:" : std::filesystem::absolute(path).c_str(), &opened,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, nullptr);
  handle_.reset(opened);
  check(status);
  sqlite3_busy_timeout(handle(), static_cast<int>(wait.count()));
}

std::string Database::content() const {
  sqlite3_int64 size = 0;
  const std::unique_ptr<unsigned char, void (*)(void*)> bytes(sqlite3_serialize(handle(), "main", &size, 0),
                                                              sqlite3_free);
  return bytes ? std::string(bytes.get(), bytes.get() + size) : "";
}

void Database::execute(const std::string& sql) const {
  check(sqlite3_exec(handle(), sql.c_str(), nullptr, nullptr, nullptr));
}

void Database::check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return;
  const std::string cause = sqlite3_errmsg(handle());
  if (status == SQLITE_NOTADB || status == SQLITE_CORRUPT) throw DamagedState(path_, cause);
  if (status == SQLITE_CANTOPEN) throw base::InputError({{path_}, cause});
  throw std::runtime_error(path_ + ": " + cause + "; the state is as it was");
}

Statement::Statement(Database& database, const std::string& sql)
    : database_(database), handle_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* prepared = nullptr;
  database.check(sqlite3_prepare_v2(database.handle(), sql.c_str(), -1, &prepared, nullptr));
  handle_.reset(prepared);
}

void Statement::reset() {
  database_.check(sqlite3_reset(handle_.get()));
  parameter_ = 0;
}

bool Statement::next_row() {
  const int status = sqlite3_step(handle_.get());
  database_.check(status);
  column_ = 0;
  return status == SQLITE_ROW;
}

void Statement::bind(std::int64_t value) { database_.check(sqlite3_bind_int64(handle_.get(), ++parameter_, value)); }
void Statement::bind(double value) { database_.check(sqlite3_bind_double(handle_.get(), ++parameter_, value)); }

void Statement::bind(const std::string& value) {
  database_.check(
      sqlite3_bind_text64(handle_.get(), ++parameter_, value.data(), value.size(), SQLITE_STATIC, SQLITE_UTF8));
}

void Statement::bind(const std::optional<std::int64_t>& value) {
  value ? bind(*value) : database_.check(sqlite3_bind_null(handle_.get(), ++parameter_));
}

void Statement::take(bool& value) { value = sqlite3_column_int(handle_.get(), column_++) != 0; }
void Statement::take(std::int64_t& value) { value = sqlite3_column_int64(handle_.get(), column_++); }
void Statement::take(double& value) { value = sqlite3_column_double(handle_.get(), column_++); }

void Statement::take(std::string& value) {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(handle_.get(), column_));
  value = std::string_view(bytes, static_cast<std::size_t>(sqlite3_column_bytes(handle_.get(), column_++)));
}

void Statement::take(std::optional<std::int64_t>& value) {
  const bool is_null = sqlite3_column_type(handle_.get(), column_) == SQLITE_NULL;
  take(value.emplace());
  if (is_null) value.reset();
}

}  // namespace updraft::store
