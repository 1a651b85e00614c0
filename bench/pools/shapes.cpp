#include "bench/pools/shapes.hpp"

#include <array>
#include <charconv>

#include "bench/pools/ad.hpp"
#include "bench/pools/recipes.hpp"

namespace updraft::bench {

std::span<const Shape> all_shapes() {
  using enum Shape::Tries;
  static constexpr auto kShapes = std::to_array<Shape>({
      {"grid", kKernels, write_grid, "Large ads, most of them claimed, and a long START"},
      {"campus", kKernels, write_campus, "Free partitionable slots, nested groups, and many clusters"},
      {"fragmented", kKernels, write_fragmented, "Each job is distinct, and ranks by arithmetic across both ads"},
      {"scattered", kKernels, write_scattered, "The same, with distances and prices that no index can serve"},
      {"carved", kPolicy, write_carved, "Free slots with a consumption policy, and 25 jobs for each"},
      {"retries", kPolicy, write_retries, "Each job has its own site list, and avoids the hosts that it failed on"},
      {"preempting", kPolicy, write_preempting, "Claimed static slots, with preemption by rank, priority and quota"},
      {"crowd", kPolicy, write_crowd, "Many submitters and groups, licences, and a START that reads usage"},
      {"gpus", kPolicy, write_gpus, "Properties for each device, classes of job length, owners, limits per user"},
      {"tier2", kPolicy, write_tier2, "Half-full nodes, sorted groups with surplus, and weights that count memory"},
      {"pilots", kPolicy, write_pilots, "Glideins that expire, with lists, patterns and versions on both sides"},
      {"evictions", kPolicy, write_evictions, "Preemption and ranks that read usage, priorities and run times"},
      {"portal", kPolicy, write_portal, "Few users, distinct small jobs with ranks, tags, a consumption policy"},
  });
  return kShapes;
}

const Shape& shape_named(std::string_view name) {
  std::vector<std::string> names;
  for (const Shape& shape : all_shapes()) {
    if (shape.name == name) return shape;
    names.emplace_back(shape.name);
  }
  throw std::invalid_argument(fmt::format("there is no shape '{}', only {}", name, joined(names, ", ")));
}

std::size_t number_in(std::string_view word, std::string_view what) {
  std::size_t number = 0;
  if (std::from_chars(word.begin(), word.end(), number).ptr == word.end() && number > 0) return number;
  throw std::invalid_argument(fmt::format("'{}' is not {}: give a whole number from 1 up", word, what));
}

void write_pool(const std::filesystem::path& folder, const Shape& shape, const Order& order) {
  std::filesystem::create_directories(folder);
  Writer pool(folder, order);
  shape.write(pool);
  pool.close();
}

}  // namespace updraft::bench
