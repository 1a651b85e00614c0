#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

namespace updraft::text {

/// A file or pipe that the user named. The path "-" is standard input. Every failure is an `InputError`.
class InputFile {
 public:
  explicit InputFile(const std::string& path);
  /// Takes over an open descriptor.
  InputFile(int descriptor, std::string name);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  /// What messages call it.
  [[nodiscard]] const std::string& name() const { return name_; }

  /// Empty for a pipe, which can be read only in order.
  [[nodiscard]] std::optional<std::size_t> size() const { return size_; }

  /// The first few kilobytes, to tell the format by. They are still to be read.
  [[nodiscard]] std::string_view head() const { return head_; }

  /// Fills `buffer` with the next bytes and counts them. Falls short only at the end.
  std::size_t read(std::span<char> buffer);

  /// The same from `offset`, for a file that has a size. Safe to call from several threads.
  [[nodiscard]] std::size_t read_at(std::size_t offset, std::span<char> buffer) const;

  /// All that `read` has not yet returned. The result has room to grow a little.
  [[nodiscard]] std::string read_all();

 private:
  [[nodiscard]] std::size_t fill(std::span<char> buffer, std::optional<std::size_t> offset) const;

  std::string name_;
  int descriptor_;
  std::optional<std::size_t> size_;
  std::string head_;
  std::size_t head_read_ = 0;
};

}  // namespace updraft::text
