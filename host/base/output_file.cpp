#include "host/base/output_file.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

namespace updraft::base {

void replace_file(const std::string& path, std::string_view content, const std::string& model) {
  struct stat old{};
  const bool exists = ::stat(path.c_str(), &old) == 0;
  const bool in_place = exists && !S_ISREG(old.st_mode);  // A device or a pipe must not be renamed over.
  const std::string target = exists && !in_place ? std::filesystem::canonical(path).string() : path;
  const std::string draft = in_place ? path : target + ".new" + std::to_string(::getpid());
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(draft.c_str(), in_place ? "w" : "wx"),
                                                             std::fclose);
  bool written = file && std::fwrite(content.data(), 1, content.size(), file.get()) == content.size() &&
                 std::fflush(file.get()) == 0;
  if (written && !in_place) {
    const int descriptor = ::fileno(file.get());
    const bool has_model = (!model.empty() && ::stat(model.c_str(), &old) == 0) || exists;
    const bool like_old = !has_model || ((::fchown(descriptor, old.st_uid, old.st_gid) == 0 || errno == EPERM) &&
                                         ::fchmod(descriptor, old.st_mode) == 0);
    written = like_old && ::fsync(descriptor) == 0 && std::rename(draft.c_str(), target.c_str()) == 0;
  }
  if (written) return;
  const int cause = errno;
  if (file && !in_place) ::unlink(draft.c_str());
  throw std::system_error(cause, std::generic_category(), "cannot write " + path);
}

}  // namespace updraft::base
