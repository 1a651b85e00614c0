#include "host/config/command.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <system_error>

#include "host/base/ascii.hpp"
#include "host/base/input_file.hpp"

namespace updraft::config {

std::string output_of(const std::string& command, const base::Location& named_at) {
  const std::vector<std::string_view> pieces = base::split(command, base::kBlanks);
  std::vector<std::string> words(pieces.begin(), pieces.end());
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();

  std::array<int, 2> pipe{};
  if (::pipe2(pipe.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  ::posix_spawn_file_actions_adddup2(&actions, pipe[1], STDOUT_FILENO);
  pid_t child = 0;
  const bool started =
      !words.empty() && ::posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ) == 0;
  ::posix_spawn_file_actions_destroy(&actions);
  ::close(pipe[1]);

  std::string output = base::InputFile(pipe[0], command).read_all();
  int status = 0;
  if (started && ::waitpid(child, &status, 0) == child && status == 0) return output;
  throw base::InputError({named_at, "the command '" + command + (started ? "' failed" : "' cannot be started")});
}

}  // namespace updraft::config
