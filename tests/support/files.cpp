#include "tests/support/files.hpp"

#include <unistd.h>

#include <fstream>

#include "host/ads/reader.hpp"
#include "host/base/input_file.hpp"

namespace updraft::testing {

TempFile::TempFile(std::string_view content) : path_(std::filesystem::temp_directory_path() / "updraft-XXXXXX") {
  ::close(::mkstemp(path_.data()));
  std::ofstream(path_, std::ios::binary) << content;
}

TempFile::~TempFile() { ::unlink(path_.c_str()); }

TempFolder::TempFolder() : path_(std::filesystem::temp_directory_path() / "updraft-test-XXXXXX") {
  if (::mkdtemp(path_.data()) == nullptr) throw std::system_error(errno, std::generic_category(), path_);
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TempFolder::write(std::string_view name, std::string_view content) const {
  const std::filesystem::path file = *this / name;
  create_directories(file.parent_path());
  std::ofstream(file) << content;
  return file;
}

std::string content_of(const std::filesystem::path& path) { return base::first_bytes_of(path, file_size(path)); }

ads::AdList read_file(const std::string& path, std::size_t threads) {
  kernels::Workers workers(threads);
  base::Diagnostics warnings;
  return ads::AdList(ads::read_ads({&path, 1}, workers, warnings));
}

ads::AdList read_text(std::string_view content, std::size_t threads) {
  return read_file(TempFile(content).path(), threads);
}

}  // namespace updraft::testing
