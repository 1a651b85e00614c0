#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace updraft::ads {

/// Numbers the distinct texts of one attribute, from 1.
using Code = std::uint32_t;
inline constexpr Code kAbsent = 0;

/// Rows that share a code. It ends where the next one starts.
struct Run {
  std::uint32_t first_row;
  Code code;
};

/// The runs of one attribute. Most attributes are never used, so they are packed, mostly in two bytes, until one is.
class Runs {
 public:
  /// Rows must not fall. A run takes the place of one that starts in the same row.
  void add(Run run) {
    pack(run.first_row - last_row_);
    pack(run.code);
    last_row_ = run.first_row;
  }

  /// None may be added after this.
  [[nodiscard]] std::span<const Run> unpacked();

 private:
  enum class Byte : std::uint8_t {};  // Unlike `char`, a store to it cannot change anything else.
  static constexpr std::uint32_t kBase = 128;

  void pack(std::uint32_t number) {
    for (; number >= kBase; number /= kBase) packed_.push_back(static_cast<Byte>(kBase + number % kBase));
    packed_.push_back(static_cast<Byte>(number));
  }

  std::vector<Byte> packed_;
  std::uint32_t last_row_ = 0;
  std::vector<Run> runs_;
};

}  // namespace updraft::ads
