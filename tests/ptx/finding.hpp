// How the stand-in says that the code under test is wrong.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>

namespace updraft::ptx {

/// Aborts. An error code would pass for a device fault, from which the product recovers quietly.
[[noreturn]] inline void report(const std::string& finding) {
  std::fprintf(stderr, "PTX finding: %s\n", finding.c_str());
  std::abort();
}

/// A finding on its way up to the code that knows the kernel, the block and the line, and reports it.
struct Finding : std::runtime_error {
  explicit Finding(const std::string& what, unsigned guilty_lane = 0) : runtime_error(what), lane(guilty_lane) {}

  unsigned lane;
};

}  // namespace updraft::ptx
