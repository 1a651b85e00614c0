// Beside each state stands a recent good copy, `PATH.backup`.
#pragma once

#include <string>

#include "host/base/diagnostic.hpp"

namespace updraft::store {

[[nodiscard]] inline std::string backup_of(const std::string& path) { return path + ".backup"; }

/// A state that has been cut, emptied or overwritten. The message says how to recover.
class DamagedState : public base::InputError {
 public:
  DamagedState(const std::string& path, const std::string& cause);
};

/// Throws `DamagedState` if there is a copy but no state.
void refuse_if_gone(const std::string& path);

/// Whether the copy is missing, or some minutes old.
[[nodiscard]] bool is_backup_due(const std::string& path);
/// `content` is that of a sound state. On a full disk the last copy stays.
void write_backup(const std::string& path, std::string_view content);

}  // namespace updraft::store
