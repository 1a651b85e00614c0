#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "host/base/system_users.hpp"
#include "host/cedar/security/methods.hpp"

namespace updraft::cedar {
namespace {

constexpr std::int64_t kDone = 0;
constexpr std::int64_t kFailed = -1;
constexpr mode_t kOwnerOnly = 0700;

/// A server must not have us make folders of its choosing.
bool is_challenge(const std::filesystem::path& path) {
  return path.is_absolute() && path == path.lexically_normal() && path.filename().string().starts_with("FS_");
}

/// Takes the folder away again, also if the server hangs up.
class Folder {
 public:
  explicit Folder(std::string path)
      : path_(std::move(path)), is_made_(is_challenge(path_) && ::mkdir(path_.c_str(), kOwnerOnly) == 0) {}
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() {
    if (is_made_) ::rmdir(path_.c_str());
  }

  [[nodiscard]] bool is_made() const { return is_made_; }

 private:
  std::string path_;
  bool is_made_;
};

std::optional<std::string> owner_of(const std::string& folder) {
  struct stat status{};
  const bool is_new_folder = ::lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
                             (status.st_mode & ALLPERMS) == kOwnerOnly && status.st_nlink <= 2;
  const std::optional<base::SystemUser> user = is_new_folder ? base::user_with_id(status.st_uid) : std::nullopt;
  return user ? std::optional(user->name) : std::nullopt;
}

}  // namespace

// A name that ends in '_' is completed with the address that the client called, so that one server cannot pass on the
// challenge of another. Servers before HTCondor 25.14 refuse an address that has the name at a shared port.

Outcome make_folder_for(Channel& channel, const Counterpart& server) {
  const std::string path(channel.get_string());
  channel.finish_reading();
  std::string suffix;
  if (path.ends_with('_')) {
    const std::string name = server.version >= config::Version{25, 14, 0} ? server.address.shared_port_name : "";
    suffix = fmt::format("{}:{}{}{}", channel.socket().far().ip, channel.socket().far().port,
                         name.empty() ? "" : "?sock=", name);
  }
  const Folder folder(suffix.find('/') == std::string::npos ? path + suffix : "");
  channel.put(folder.is_made() ? kDone : kFailed);
  if (!suffix.empty()) channel.put(suffix);
  channel.send();
  const std::int64_t verdict = channel.get_integer();
  channel.finish_reading();
  if (verdict == kDone) return Proved();
  return Failure{folder.is_made() ? "the server does not see our folder" : "we cannot make the server's folder"};
}

Outcome ask_for_folder(Channel& channel, const Security& security) {
  const Endpoint& here = channel.socket().near();
  const std::string path =
      fmt::format("{}/FS_{}_{}_{}_", security.challenge_folder, here.ip, here.port, to_hex(random_bytes(8)));
  channel.put(path).send();
  const std::int64_t answer = channel.get_integer();
  const std::string suffix(channel.has_more() ? channel.get_string() : "");
  channel.finish_reading();
  const std::string port = fmt::format(":{}", here.port);
  const bool called_us = suffix.empty() || (suffix.find('/') == std::string::npos &&
                                            std::string_view(suffix).substr(0, suffix.find('?')).ends_with(port));
  const std::optional<std::string> owner = answer == kDone && called_us ? owner_of(path + suffix) : std::nullopt;
  channel.put(owner ? kDone : kFailed).send();
  if (!owner) return Failure{"the caller made no folder on this machine"};
  return Proved{
      {security.user_for(Method::kFileSystem, *owner == "root" ? security.root_is : *owner), Method::kFileSystem}};
}

}  // namespace updraft::cedar
