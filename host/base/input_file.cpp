#include "host/base/input_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "host/base/diagnostic.hpp"

namespace updraft::base {
namespace {

[[noreturn]] void fail(const std::string& name) {
  const std::string cause = std::generic_category().message(errno);
  throw InputError({{name}, "cannot read it: " + cause});
}

}  // namespace

InputFile::InputFile(const std::string& path)
    : InputFile(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC),
                path == "-" ? "(standard input)" : path) {}

InputFile::InputFile(int descriptor, std::string name)
    : name_(std::move(name)), descriptor_(descriptor), stream_(::gzdopen(descriptor, "rb"), ::gzclose) {
  if (!stream_) fail(name_);
  struct stat status{};
  const bool whole_file = ::fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
                          ::lseek(descriptor_, 0, SEEK_CUR) == 0;
  constexpr std::size_t kHeadBytes = 4096;
  head_.resize(kHeadBytes);
  head_.resize(fill(head_));
  has_lone_returns_ = head_.find('\n') == std::string::npos && std::ranges::count(head_, '\r') > 1;
  if (has_lone_returns_) std::ranges::replace(head_, '\r', '\n');
  if (whole_file && !has_lone_returns_ && ::gzdirect(stream_.get()) != 0)
    size_ = static_cast<std::size_t>(status.st_size);
  if (head_.find('\0') == std::string::npos) return;
  throw InputError({{name_},
                    "this is not plain text: it may be in UTF-16, or compressed otherwise than by gzip",
                    "convert it to UTF-8, or unpack it; a pipe such as <(xzcat FILE) works too"});
}

std::size_t InputFile::read(std::span<char> buffer) {
  const std::size_t from_head = head_.copy(buffer.data(), buffer.size(), head_read_);
  head_read_ += from_head;
  return from_head + fill(buffer.subspan(from_head));
}

std::size_t InputFile::fill(std::span<char> buffer) {
  const std::size_t count = ::gzfread(buffer.data(), 1, buffer.size(), stream_.get());
  int error = Z_OK;
  ::gzerror(stream_.get(), &error);
  if (error == Z_ERRNO) fail(name_);
  if (error != Z_OK)
    throw InputError(
        {{name_}, error == Z_BUF_ERROR ? "this gzip file is cut off" : "this gzip file is damaged", "save it again"});
  if (has_lone_returns_) std::ranges::replace(buffer.first(count), '\r', '\n');
  return count;
}

std::size_t InputFile::read_at(std::size_t offset, std::span<char> buffer) const {
  std::size_t filled = 0;
  while (filled < buffer.size()) {
    const std::span<char> rest = buffer.subspan(filled);
    const ssize_t count = ::pread(descriptor_, rest.data(), rest.size(), static_cast<off_t>(offset + filled));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) fail(name_);
    if (count > 0) filled += static_cast<std::size_t>(count);
  }
  return filled;
}

std::string InputFile::read_all(std::size_t most_bytes) {
  std::string text;
  constexpr std::size_t kBlock = std::size_t{1} << 16;
  for (std::size_t count = kBlock; std::max(text.size(), size_.value_or(0)) <= most_bytes;) {
    if (count < kBlock) return text;
    const std::size_t start = text.size();
    if (start == 0) text.reserve(size_.value_or(0) + 2 * kBlock);
    text.resize(start + kBlock);
    count = read(std::span(text).subspan(start));
    text.resize(start + count);
  }
  throw InputError(
      {{name_}, "this is larger than " + std::to_string((most_bytes + 1) >> 20U) + " MiB, the limit for its kind"});
}

std::string first_bytes_of(const std::string& path, std::size_t count) {
  std::ifstream file(path, std::ios::binary);
  if (!file) fail(path);
  std::string bytes(count, '\0');
  bytes.resize(static_cast<std::size_t>(file.read(bytes.data(), std::ssize(bytes)).gcount()));
  return bytes;
}

}  // namespace updraft::base
