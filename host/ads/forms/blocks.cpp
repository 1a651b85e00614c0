#include "host/ads/forms/blocks.hpp"

#include <algorithm>
#include <cstring>
#include <future>

#include "host/ads/segment_builder.hpp"

namespace updraft::ads {
namespace {

class ReadAhead {
 public:
  explicit ReadAhead(base::InputFile& file) : file_(file) {}

  std::size_t fill(std::span<char> buffer) {
    std::size_t filled = 0;
    while (filled < buffer.size() && (!rest_.empty() || take_next())) {
      const std::size_t count = rest_.copy(&buffer[filled], buffer.size() - filled);
      rest_.remove_prefix(count);
      filled += count;
    }
    return filled;
  }

 private:
  static constexpr std::size_t kFirstBytes = std::size_t{64} << 10U;  // A small file starts no thread.
  static constexpr std::size_t kBlockBytes = std::size_t{2} << 20U;

  void read_into(std::string& block, std::size_t bytes) {
    block.resize(bytes);
    block.resize(file_.read(block));
    has_ended_ = block.size() < bytes;
  }

  bool take_next() {
    if (next_.valid()) {
      next_.get();
    } else if (has_ended_) {
      return false;
    } else {
      read_into(ahead_, kFirstBytes);
    }
    std::swap(in_hand_, ahead_);
    rest_ = in_hand_;
    if (!has_ended_) next_ = std::async(std::launch::async, [this] { read_into(ahead_, kBlockBytes); });
    return !rest_.empty();
  }

  base::InputFile& file_;
  std::string in_hand_;
  std::string_view rest_;
  std::string ahead_;
  bool has_ended_ = false;
  std::future<void> next_;  // It comes last, since its end waits for the thread.
};

}  // namespace

Fill range_of(const base::InputFile& file, std::size_t first, std::size_t end) {
  return [&file, position = first, end](std::span<char> buffer) mutable {
    const std::size_t count = file.read_at(position, buffer.first(std::min(buffer.size(), end - position)));
    position += count;
    return count;
  };
}

Fill in_order(base::InputFile& file, std::size_t threads) {
  if (threads > 1) return std::bind_front(&ReadAhead::fill, std::make_shared<ReadAhead>(file));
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
