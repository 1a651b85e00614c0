#include "host/base/system_users.hpp"

#include <pwd.h>

#include <array>

namespace updraft::base {
namespace {

template <class LookUp, class Key>
std::optional<SystemUser> find_user(LookUp look_up, Key key) {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 16'384> buffer{};
  look_up(key, &entry, buffer.data(), buffer.size(), &found);
  return found != nullptr ? std::optional(SystemUser{entry.pw_name, entry.pw_uid, entry.pw_gid}) : std::nullopt;
}

}  // namespace

std::optional<SystemUser> user_with_id(uid_t id) { return find_user(::getpwuid_r, id); }
std::optional<SystemUser> user_named(const std::string& name) { return find_user(::getpwnam_r, name.c_str()); }

}  // namespace updraft::base
