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
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  /// What messages call it.
  [[nodiscard]] const std::string& name() const { return name_; }

  /// Empty for a pipe, which can be read only in order.
  [[nodiscard]] std::optional<std::size_t> size() const { return size_; }

  /// Fills `buffer` with the next bytes and counts them. Falls short only at the end.
  std::size_t read(std::span<char> buffer);

  /// The same from `offset`, for a file that has a size. Safe to call from several threads.
  [[nodiscard]] std::size_t read_at(std::size_t offset, std::span<char> buffer) const;

  /// Appends all that `read` has not yet returned.
  void append_rest(std::string& text);

 private:
  [[nodiscard]] std::size_t fill(std::span<char> buffer, std::optional<std::size_t> offset) const;

  std::string name_;
  int descriptor_;
  std::optional<std::size_t> size_;
};

}  // namespace updraft::text
