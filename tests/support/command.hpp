#pragma once

#include <string>
#include <vector>

namespace updraft::testing {

struct Finished {
  int status;
  std::string out;
  std::string err;
};

/// Runs `updraft` with these arguments, in this process.
[[nodiscard]] Finished updraft(const std::vector<std::string>& arguments);

}  // namespace updraft::testing
