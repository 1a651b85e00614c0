#include "host/ads/blocks.hpp"

#include <algorithm>
#include <cstring>

#include "host/ads/segment_builder.hpp"

namespace updraft::ads {

Fill range_of(const base::InputFile& file, std::size_t first, std::size_t end) {
  return [&file, position = first, end](std::span<char> buffer) mutable {
    const std::size_t count = file.read_at(position, buffer.first(std::min(buffer.size(), end - position)));
    position += count;
    return count;
  };
}

Fill in_order(base::InputFile& file) {
  return [&file](std::span<char> buffer) { return file.read(buffer); };
}

std::size_t parts_for(const base::InputFile& file, std::size_t threads) {
  constexpr std::size_t kLeastPartBytes = std::size_t{64} << 10U;
  return std::clamp<std::size_t>(file.size().value_or(0) / kLeastPartBytes, 1, threads);
}

bool Window::advance(std::size_t done) {
  constexpr std::size_t kBlockBytes = std::size_t{128} << 10U;  // Stays in the cache between the copy and the scan.
  size_ -= done;
  offset_ += done;
  if (size_ >= SegmentBuilder::kMaxBytesWithoutEnd) return false;
  std::memmove(buffer_.data(), buffer_.data() + done, size_);
  const std::size_t room = std::clamp(2 * size_, kBlockBytes, SegmentBuilder::kMaxBytesWithoutEnd);
  if (buffer_.size() < room + kReadAheadBytes) buffer_.resize(room + kReadAheadBytes);
  size_ += fill_(std::span(buffer_).subspan(size_, room - size_));
  is_last_ = size_ < room;
  return true;
}

}  // namespace updraft::ads
