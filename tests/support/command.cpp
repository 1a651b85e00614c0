#include "tests/support/command.hpp"

#include <cstdlib>
#include <sstream>

#include "matchmaker/cli/command_line.hpp"

namespace updraft::testing {

Finished updraft(const std::vector<std::string>& arguments) {
  ::setenv("CONDOR_CONFIG", "ONLY_ENV", 1);  // NOLINT(concurrency-mt-unsafe): this machine's pool must not count.
  std::vector<const char*> words{"updraft"};
  for (const std::string& argument : arguments) words.push_back(argument.c_str());
  std::ostringstream out;
  std::ostringstream err;
  const int status = cli::run(words, {out, err});
  return {status, out.str(), err.str()};
}

}  // namespace updraft::testing
