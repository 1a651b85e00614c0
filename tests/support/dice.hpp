#pragma once

#include <initializer_list>
#include <random>
#include <string>

namespace updraft::testing {

/// Seeded choices that come out the same with every standard library.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  /// From 0 to `count - 1`.
  std::size_t below(std::size_t count) { return engine_() % count; }
  bool one_in(std::size_t count) { return below(count) == 0; }

  template <class T>
  T pick(std::initializer_list<T> options) {
    return std::data(options)[below(options.size())];
  }

  template <class Items>
  void shuffle(Items& items) {
    for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[below(i)]);
  }

 private:
  std::mt19937_64 engine_;
};

/// How many seeds a property test tries: `usual`, times `UPDRAFT_TEST_EFFORT` if that is set.
[[nodiscard]] inline std::uint64_t seeds(std::uint64_t usual) {
  const char* effort = std::getenv("UPDRAFT_TEST_EFFORT");  // NOLINT(concurrency-mt-unsafe): nothing sets it.
  return usual * (effort != nullptr ? std::stoull(effort) : 1);
}

}  // namespace updraft::testing
