#include "tests/support/command.hpp"

#include <sstream>

#include "matchmaker/cli/command_line.hpp"

namespace updraft::testing {

Finished updraft(const std::vector<std::string>& arguments) {
  std::vector<const char*> words{"updraft"};
  for (const std::string& argument : arguments) words.push_back(argument.c_str());
  std::ostringstream out;
  std::ostringstream err;
  const int status = cli::run(words, {out, err});
  return {status, out.str(), err.str()};
}

}  // namespace updraft::testing
