#pragma once

#include <filesystem>
#include <string>

#include "host/ads/ad_list.hpp"

namespace updraft::testing {

/// A file that is removed again.
class TempFile {
 public:
  explicit TempFile(std::string_view content);
  TempFile(const TempFile&) = delete;
  TempFile& operator=(const TempFile&) = delete;
  ~TempFile();

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

/// A folder that is removed again, with all that is in it.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  [[nodiscard]] std::string operator/(std::string_view name) const { return path_ + '/' + std::string(name); }
  /// Makes the folders on the way too, and returns the file's path.
  std::string write(std::string_view name, std::string_view content) const;

 private:
  std::string path_;
};

[[nodiscard]] std::string content_of(const std::filesystem::path& path);

[[nodiscard]] ads::AdList read_file(const std::string& path, std::size_t threads = 1);
[[nodiscard]] ads::AdList read_text(std::string_view content, std::size_t threads = 1);

/// The message of the `base::InputError` that `work` throws, or nothing if it throws none.
template <class Work>
[[nodiscard]] std::string input_error_of(const Work& work) {
  try {
    static_cast<void>(work());
  } catch (const base::InputError& error) {
    return error.what();
  }
  return "";
}

}  // namespace updraft::testing
