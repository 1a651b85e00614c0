#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>

struct gzFile_s;  // NOLINT(readability-identifier-naming): it is zlib's.

namespace updraft::base {

/// A file or pipe that the user named. The path "-" is standard input. It holds text, perhaps in gzip. Every failure is
/// an `InputError`.
class InputFile {
 public:
  /// For all but ads and traces.
  static constexpr std::size_t kMaxSmallBytes = std::size_t{64} << 20U;
  static constexpr std::size_t kMaxLargeBytes = (std::size_t{4} << 30U) - 1;

  explicit InputFile(const std::string& path);
  /// Takes over an open descriptor.
  InputFile(int descriptor, std::string name);

  /// What messages call it.
  [[nodiscard]] const std::string& name() const { return name_; }

  /// Empty for a file that can be read only in order, such as a pipe or gzip.
  [[nodiscard]] std::optional<std::size_t> size() const { return size_; }

  /// The first few kilobytes, to tell the format by. They are still to be read.
  [[nodiscard]] std::string_view head() const { return head_; }

  /// Fills `buffer` with the next bytes and counts them. Falls short only at the end.
  std::size_t read(std::span<char> buffer);

  /// The same from `offset`, for a file that has a size. Safe to call from several threads.
  [[nodiscard]] std::size_t read_at(std::size_t offset, std::span<char> buffer) const;

  /// All that `read` has not yet returned. The result has room to grow a little.
  [[nodiscard]] std::string read_all(std::size_t most_bytes = kMaxSmallBytes);

 private:
  [[nodiscard]] std::size_t fill(std::span<char> buffer);

  std::string name_;
  int descriptor_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> stream_;  // It owns the descriptor.
  std::optional<std::size_t> size_;
  std::string head_;
  std::size_t head_read_ = 0;
  bool has_lone_returns_ = false;  // Its lines end in a carriage return alone, which is read as a line feed.
};

/// The first bytes of a file that need not be text, or as many as it has.
[[nodiscard]] std::string first_bytes_of(const std::string& path, std::size_t count);

}  // namespace updraft::base
