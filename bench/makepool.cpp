// Writes one generated pool to a folder.
#include <fmt/core.h>

#include <iostream>
#include <vector>

#include "bench/pools/shapes.hpp"

namespace updraft::bench {
namespace {

constexpr std::string_view kUsage = R"(Usage: updraft_makepool SHAPE SLOTS FOLDER [SEED [EPOCH]]
       updraft_makepool --list

Writes slots.ads, jobs.ads, userprio.ads and negotiator.conf. The same arguments give the same files.
EPOCH is when the ads say that they were saved. Give $(date +%s) if daemons are to load them, since those read the clock.
)";

Order order_in(const std::vector<std::string_view>& words) {
  Order order = {number_in(words[1], "a number of slots")};
  if (words.size() > 3) order.seed = number_in(words[3], "a seed");
  if (words.size() > 4) order.now = number_in(words[4], "a time");
  if (order.now < 1'000'000) throw std::invalid_argument("EPOCH is too early: give the seconds since 1970");
  return order;
}

int make_pool(const std::vector<std::string_view>& words) {
  const std::string_view option = words.size() == 1 ? words[0] : "";
  if (option == "--list") {
    for (const Shape& shape : all_shapes()) fmt::print("{:11} {}\n", shape.name, shape.about);
  } else if (option == "--help") {
    std::cout << kUsage;
  } else if (words.size() >= 3 && words.size() <= 5) {
    write_pool(words[2], shape_named(words[0]), order_in(words));
  } else {
    std::cerr << kUsage;
    return 2;
  }
  return 0;
}

}  // namespace
}  // namespace updraft::bench

int main(int argc, char** argv) try {
  return updraft::bench::make_pool({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::cerr << "updraft_makepool: " << error.what() << '\n';
  return 1;
}
