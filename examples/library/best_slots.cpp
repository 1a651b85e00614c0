// Prints the best slot of each job: best_slots SLOTS JOBS
#include <iostream>
#include <updraft/match.hpp>

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  for (const updraft::Match& match : updraft::match(argv[1], argv[2], {/*top=*/1})) {
    std::cout << match.job << ' ' << match.slot << '\n';
  }
}
