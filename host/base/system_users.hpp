// Accounts of the operating system.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

namespace updraft::base {

struct SystemUser {
  std::string name;
  uid_t id;
  gid_t group;
};

[[nodiscard]] std::optional<SystemUser> user_with_id(uid_t id);
[[nodiscard]] std::optional<SystemUser> user_named(const std::string& name);

}  // namespace updraft::base
