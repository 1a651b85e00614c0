#include <iostream>

#include "matchmaker/cli/command_line.hpp"

int main(int argc, char** argv) {
  std::ios::sync_with_stdio(false);
  return updraft::cli::run({argv, static_cast<std::size_t>(argc)}, {std::cout, std::cerr});
}
