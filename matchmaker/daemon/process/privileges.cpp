#include "matchmaker/daemon/process/privileges.hpp"

#include <fcntl.h>
#include <grp.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <boost/json.hpp>
#include <charconv>
#include <filesystem>

#include "host/base/system_users.hpp"
#include "host/cedar/error.hpp"

namespace updraft::daemon {
namespace {

namespace json = boost::json;

void check(int status, const std::string& what) {
  if (status < 0) throw std::system_error(errno, std::generic_category(), what);
}

base::SystemUser condor_user(const config::Config& config) {
  const auto variable = config.environment().find("CONDOR_IDS");
  const std::string ids = variable != config.environment().end() ? variable->second : config.value("CONDOR_IDS");
  base::SystemUser user = base::user_named("condor").value_or(base::SystemUser());
  if (!ids.empty()) {
    user = {};
    const char* dot = std::from_chars(ids.data(), ids.data() + ids.size(), user.id).ptr;
    if (*dot != '.' || *std::from_chars(dot + 1, ids.data() + ids.size(), user.group).ptr != '\0') user.id = 0;
    user.name = base::user_with_id(user.id).value_or(base::SystemUser()).name;
  }
  if (user.id != 0) return user;
  throw base::InputError({{"updraft"},
                          "the daemon does not stay root, and there is no other user for it",
                          "add the user condor, or set CONDOR_IDS to UID.GID"});
}

/// Only a folder that is new changes hands, and through a descriptor, since its parent may belong to that user.
void make_folder(const std::filesystem::path& folder, uid_t owner, gid_t group) {
  if (::mkdir(folder.c_str(), S_IRWXU | S_IRGRP | S_IXGRP | S_IROTH | S_IXOTH) != 0) return;
  const int made = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  check(made, folder);
  check(::fchown(made, owner, group), folder);
  ::close(made);
}

[[noreturn]] void keep_keys(int link, const cedar::CredentialFiles& files) noexcept {
  for (char request = 0; ::read(link, &request, 1) == 1;) {
    const auto [keys, tokens] = files.read();
    const std::string bytes = json::serialize(json::array{json::value_from(keys), json::value_from(tokens)});
    const std::size_t size = bytes.size();
    ::send(link, &size, sizeof(size), MSG_NOSIGNAL);
    ::send(link, bytes.data(), size, MSG_NOSIGNAL);
  }
  ::_exit(0);
}

}  // namespace

void settle_as_condor(const config::Config& config, const std::string& state_path) {
  const std::filesystem::path folder = std::filesystem::path(state_path).parent_path();
  if (::geteuid() != 0) {
    make_folder(folder, ::geteuid(), ::getegid());
    return;
  }
  const base::SystemUser user = condor_user(config);
  make_folder(folder, user.id, user.group);
  check(user.name.empty() ? ::setgroups(0, nullptr) : ::initgroups(user.name.c_str(), user.group),
        "cannot set the groups");
  check(::setresgid(user.group, user.group, user.group), "cannot give up root's group");
  check(::setresuid(user.id, user.id, user.id), "cannot give up root");
}

KeyKeeper::KeyKeeper(const config::Config& config)
    : has_own_tokens_(::geteuid() != 0), files_(config, has_own_tokens_) {
  if (::geteuid() != 0) return;
  std::array<int, 2> ends{};
  check(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
  const pid_t child = ::fork();
  check(child, "fork");
  if (child == 0) {
    ::dup2(ends[1], STDIN_FILENO);
    ::closefrom(STDIN_FILENO + 1);
    keep_keys(STDIN_FILENO, files_);
  }
  ::close(ends[1]);
  link_ = ends[0];
}

KeyKeeper::~KeyKeeper() {
  if (link_ >= 0) ::close(link_);
}

cedar::Credentials KeyKeeper::read() {
  if (link_ < 0) return files_.read();
  const std::scoped_lock lock(mutex_);
  const auto receive = [&](void* into, std::size_t count) {
    if (::recv(link_, into, count, MSG_WAITALL) != static_cast<ssize_t>(count)) {
      throw cedar::WireError("the process that reads our keys is gone; restart the negotiator");
    }
  };
  std::size_t size = 0;
  ::send(link_, "?", 1, MSG_NOSIGNAL);
  receive(&size, sizeof(size));
  std::string bytes(size, '\0');
  receive(bytes.data(), size);
  json::parse_options any_bytes;
  any_bytes.allow_invalid_utf8 = true;
  const json::value both = json::parse(bytes, {}, any_bytes);
  return {json::value_to<std::map<std::string, std::string>>(both.at(0)),
          json::value_to<std::vector<std::string>>(both.at(1))};
}

}  // namespace updraft::daemon
