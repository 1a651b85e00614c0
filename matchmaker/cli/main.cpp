#include <malloc.h>

#include <iostream>

#include "matchmaker/cli/command_line.hpp"

int main(int argc, char** argv) {
  // Freed columns are used again at once, so giving them back to the kernel would only cost page faults.
  ::mallopt(M_MMAP_THRESHOLD, 32 << 20);   // NOLINT(concurrency-mt-unsafe): there is one thread yet.
  ::mallopt(M_TRIM_THRESHOLD, 256 << 20);  // NOLINT(concurrency-mt-unsafe)
  ::mallopt(M_TOP_PAD, 16 << 20);          // NOLINT(concurrency-mt-unsafe): a heap then grows in few steps.
  std::ios::sync_with_stdio(false);
  return updraft::cli::run({argv, static_cast<std::size_t>(argc)}, {std::cout, std::cerr});
}
