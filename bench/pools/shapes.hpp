// Seeded pools of many shapes, written as HTCondor's tools would print them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>

namespace updraft::bench {

class Writer;

struct Shape {
  enum class Tries : std::uint8_t {
    kKernels,  ///< Reading and bulk matching, under a plain policy.
    kPolicy,   ///< What a site's policy makes of a cycle. HTCondor's daemons can load these too.
  };

  std::string_view name;
  Tries tries;
  void (*write)(Writer&);
  std::string_view about;
};

/// Equal orders give equal files.
struct Order {
  std::size_t slots = 0;  ///< Dynamic ones count. The jobs, and in most shapes the submitters, grow with them.
  std::uint64_t seed = 1;
  std::size_t now = 1'800'000'000;  ///< When the ads say that they were saved.
};

[[nodiscard]] std::span<const Shape> all_shapes();

/// Throws `std::invalid_argument`, with the names that there are, if there is no such shape.
[[nodiscard]] const Shape& shape_named(std::string_view name);

/// A part of an order, from the command line. Throws `std::invalid_argument` unless it is 1 or more.
[[nodiscard]] std::size_t number_in(std::string_view word, std::string_view what);

/// Writes slots.ads, jobs.ads, userprio.ads and negotiator.conf.
void write_pool(const std::filesystem::path& folder, const Shape& shape, const Order& order);

}  // namespace updraft::bench
