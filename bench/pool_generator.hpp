// Seeded pools of four shapes, written as HTCondor's tools would print them.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string_view>

namespace updraft::bench {

enum class Shape : std::uint8_t {
  kGrid,        ///< Large ads, most of them claimed, and a long START. Reading is most of the work.
  kCampus,      ///< Free partitionable slots, nested groups, and many clusters with short Requirements.
  kFragmented,  ///< Each job is its own autocluster, and ranks slots by arithmetic across both ads.
  kScattered,   ///< The same, with clauses and ranks of distance and cost that no index over slots can serve.
};

inline constexpr std::array kShapes = {Shape::kGrid, Shape::kCampus, Shape::kFragmented, Shape::kScattered};

[[nodiscard]] std::string_view name_of(Shape shape);

/// Writes slots.ads, jobs.ads, userprio.ads and negotiator.conf, with five jobs for each slot.
void write_pool(const std::filesystem::path& folder, Shape shape, std::size_t slots, std::uint64_t seed);

}  // namespace updraft::bench
