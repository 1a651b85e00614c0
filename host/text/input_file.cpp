#include "host/text/input_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "host/text/diagnostic.hpp"

namespace updraft::text {
namespace {

[[noreturn]] void fail(const std::string& name) {
  const std::string cause = std::generic_category().message(errno);
  throw InputError({{name}, "cannot read it: " + cause});
}

}  // namespace

InputFile::InputFile(const std::string& path)
    : InputFile(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC),
                path == "-" ? "(standard input)" : path) {
  constexpr std::size_t kHeadBytes = 4096;
  head_.resize(kHeadBytes);
  head_.resize(fill(head_, std::nullopt));
}

InputFile::InputFile(int descriptor, std::string name) : name_(std::move(name)), descriptor_(descriptor) {
  if (descriptor_ < 0) fail(name_);
  struct stat status{};
  const bool whole_file = ::fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
                          ::lseek(descriptor_, 0, SEEK_CUR) == 0;
  if (whole_file) size_ = static_cast<std::size_t>(status.st_size);
}

InputFile::~InputFile() { ::close(descriptor_); }

std::size_t InputFile::read(std::span<char> buffer) {
  const std::size_t from_head = head_.copy(buffer.data(), buffer.size(), head_read_);
  head_read_ += from_head;
  return from_head + fill(buffer.subspan(from_head), std::nullopt);
}

std::size_t InputFile::read_at(std::size_t offset, std::span<char> buffer) const { return fill(buffer, offset); }

std::size_t InputFile::fill(std::span<char> buffer, std::optional<std::size_t> offset) const {
  std::size_t filled = 0;
  while (filled < buffer.size()) {
    const std::span<char> rest = buffer.subspan(filled);
    const ssize_t count = offset ? ::pread(descriptor_, rest.data(), rest.size(), static_cast<off_t>(*offset + filled))
                                 : ::read(descriptor_, rest.data(), rest.size());
    if (count == 0) break;
    if (count < 0 && errno != EINTR) fail(name_);
    if (count > 0) filled += static_cast<std::size_t>(count);
  }
  return filled;
}

std::string InputFile::read_all() {
  std::string text;
  constexpr std::size_t kBlock = std::size_t{1} << 16;
  text.reserve(size_.value_or(0) + 2 * kBlock);
  for (std::size_t count = kBlock; count == kBlock;) {
    const std::size_t start = text.size();
    text.resize(start + kBlock);
    count = read(std::span(text).subspan(start));
    text.resize(start + count);
  }
  return text;
}

}  // namespace updraft::text
