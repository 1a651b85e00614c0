#include "tests/support/files.hpp"

#include <unistd.h>

#include <fstream>

#include "host/ads/reader.hpp"
#include "host/text/input_file.hpp"

namespace updraft::testing {

TempFile::TempFile(std::string_view content) : path_(std::filesystem::temp_directory_path() / "updraft-XXXXXX") {
  ::close(::mkstemp(path_.data()));
  std::ofstream(path_, std::ios::binary) << content;
}

TempFile::~TempFile() { ::unlink(path_.c_str()); }

std::string content_of(const std::filesystem::path& path) {
  std::string content;
  text::InputFile(path).append_rest(content);
  return content;
}

ads::AdList read_file(const std::string& path, std::size_t threads) {
  kernels::Workers workers(threads);
  std::vector<text::Diagnostic> warnings;
  return ads::AdList(ads::read_ads({&path, 1}, workers, warnings));
}

ads::AdList read_text(std::string_view content, std::size_t threads) {
  return read_file(TempFile(content).path(), threads);
}

}  // namespace updraft::testing
