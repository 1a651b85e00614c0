#include "matchmaker/accounting/store/backup.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "host/base/output_file.hpp"

namespace updraft::store {
namespace {

namespace fs = std::filesystem;

std::string remedy_for(const std::string& path) {
  std::error_code unreadable;
  if (!fs::exists(backup_of(path), unreadable))
    return "there is no good copy beside it: put one of your own in its place, or delete it to begin anew";
  return fmt::format("'cp -p {1} {0}' puts the last good copy in its place; to begin anew, delete both", path,
                     backup_of(path));
}

}  // namespace

DamagedState::DamagedState(const std::string& path, const std::string& cause)
    : InputError({{path}, "the state is damaged: " + cause, remedy_for(path)}) {}

void refuse_if_gone(const std::string& path) {
  if (!fs::exists(path) && fs::exists(backup_of(path))) throw DamagedState(path, "it is gone");
}

bool is_backup_due(const std::string& path) {
  constexpr std::chrono::minutes kLongestAge{5};
  std::error_code missing;
  const fs::file_time_type written = fs::last_write_time(backup_of(path), missing);
  return missing || std::chrono::abs(fs::file_time_type::clock::now() - written) > kLongestAge;
}

void write_backup(const std::string& path, std::string_view content) try {
  base::replace_file(backup_of(path), content, path);
} catch (const std::system_error&) {
  return;  // The change itself is stored, and the next one tries again.
}

}  // namespace updraft::store
