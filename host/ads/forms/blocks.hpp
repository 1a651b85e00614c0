// Readers take a file a block at a time, so that their memory does not grow with it.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "host/base/input_file.hpp"

namespace updraft::ads {

/// Fills a buffer with the next bytes, and counts them. It falls short only at the end.
using Fill = std::function<std::size_t(std::span<char>)>;

/// The bytes of a file that has a size, from `first` up to `end`. Each thread may have its own.
[[nodiscard]] Fill range_of(const base::InputFile& file, std::size_t first, std::size_t end);
/// With several threads, another one unpacks the next block, or waits for it, while the caller reads this one.
[[nodiscard]] Fill in_order(base::InputFile& file, std::size_t threads);

/// How many threads can share the reading of a file.
[[nodiscard]] std::size_t parts_for(const base::InputFile& file, std::size_t threads);

/// The part of a text that a reader has in hand.
class Window {
 public:
  /// JSON's parser reads this far past the end of an ad.
  static constexpr std::size_t kReadAheadBytes = 64;

  explicit Window(Fill fill) : fill_(std::move(fill)) {}

  /// It is followed by `kReadAheadBytes` that may be read.
  [[nodiscard]] std::string_view text() const { return {buffer_.data(), size_}; }
  /// Of the window's first byte, among all that have been read.
  [[nodiscard]] std::size_t offset() const { return offset_; }
  [[nodiscard]] bool is_last() const { return is_last_; }

  /// Drops the first `done` bytes, and reads on. False if the rest has reached `SegmentBuilder::kMaxBytesWithoutEnd`.
  [[nodiscard]] bool advance(std::size_t done);

 private:
  Fill fill_;
  std::string buffer_;
  std::size_t size_ = 0;
  std::size_t offset_ = 0;
  bool is_last_ = false;
};

}  // namespace updraft::ads
