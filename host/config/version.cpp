#include "host/config/version.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <span>

#include "host/base/ascii.hpp"

namespace updraft::config {
namespace {

std::optional<Version> version_of(std::span<const std::string_view> parts) {
  Version version{};
  if (parts.size() != version.size()) return std::nullopt;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const auto [end, error] = std::from_chars(parts[i].begin(), parts[i].end(), version[i]);
    if (error != std::errc() || end != parts[i].end()) return std::nullopt;
  }
  return version;
}

/// Every release names its main library after itself, as in `libcondor_utils_25_14_1.so`.
std::optional<Version> newest_library_in(const std::filesystem::path& folder) {
  constexpr std::string_view kLibrary = "libcondor_utils_";
  std::optional<Version> newest;
  std::error_code failure;
  for (std::filesystem::directory_iterator entry(folder, failure), end; entry != end; entry.increment(failure)) {
    const std::string name = entry->path().stem();
    if (name.starts_with(kLibrary))
      newest = std::max(newest, version_of(base::split(std::string_view(name).substr(kLibrary.size()), "_")));
  }
  return newest;
}

/// The environment is read after the files, which need the version already.
std::optional<Setting> version_setting(const Config& config) {
  const auto variable = config.environment().find("_CONDOR_UPDRAFT_CONDOR_VERSION");
  if (variable != config.environment().end())
    return Setting{"UPDRAFT_CONDOR_VERSION", variable->second, {"$" + variable->first}};
  const std::optional<Setting> own = config.find("UPDRAFT_CONDOR_VERSION");
  return own ? own : config.find("CONDOR_VERSION");
}

}  // namespace

std::optional<Version> version_in(std::string_view text) {
  for (const std::string_view word : base::split(text, " ")) {
    if (const std::optional<Version> version = version_of(base::split(word, "."))) return version;
  }
  return std::nullopt;
}

Version pool_version(const Config& config) {
  const std::optional<Setting> setting = version_setting(config);
  if (!setting) return {23, 9, 6};
  if (const std::optional<Version> version = version_in(setting->value)) return *version;
  throw base::InputError({setting->where, setting->name + " is not a version", "write three numbers, as in 25.0.13"});
}

void detect_version(Config& config) {
  const Setting* known = config.unexpanded("CONDOR_VERSION");
  if (known != nullptr && !known->is_default) return;
  const std::filesystem::path release = config.value("RELEASE_DIR", "/usr");
  for (const char* folder : {"lib", "lib64"}) {
    if (const std::optional<Version> version = newest_library_in(release / folder)) {
      config.set({"CONDOR_VERSION", fmt::to_string(fmt::join(*version, ".")), {"(detected)"}, true});
      return;
    }
  }
}

}  // namespace updraft::config
