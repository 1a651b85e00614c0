#pragma once

#include <span>
#include <string>
#include <vector>

#include "bench/pools/shapes.hpp"

namespace updraft::bench {

/// A pool that a benchmark was asked for.
struct PoolSource {
  std::string name;  ///< SHAPE/SLOTS, or the name of the user's folder.
  std::filesystem::path folder;
  const Shape* shape = nullptr;  ///< Of a generated pool.
  std::size_t slots = 0;

  /// Generates its files, unless they are the user's or have been written before.
  [[nodiscard]] const std::filesystem::path& written() const;
};

/// From `--slots=N` for a pool of each shape, `--shape=NAME` or `--shape=all` for others than those that try the
/// kernels,
/// `--pool=FOLDER` for saved files, and `--keep=FOLDER` for a place where the generated ones stay. All but the last may
/// be repeated.
class PoolSources {
 public:
  PoolSources(std::span<char*> arguments, std::size_t usual_slots);
  PoolSources(const PoolSources&) = delete;
  PoolSources& operator=(const PoolSources&) = delete;
  ~PoolSources();

  [[nodiscard]] const std::vector<PoolSource>& all() const { return sources_; }

 private:
  std::filesystem::path temporary_;
  std::vector<PoolSource> sources_;
};

}  // namespace updraft::bench
