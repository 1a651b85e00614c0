#include "host/cedar/security/credentials.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <set>

#include "host/base/ascii.hpp"
#include "host/base/input_file.hpp"
#include "host/classad/regex.hpp"

namespace updraft::cedar {
namespace {

namespace fs = std::filesystem;

std::string read_secret(const fs::path& path) {
  constexpr off_t kMostBytes = 1 << 20;
  struct stat status{};
  const bool is_safe = ::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == ::geteuid() &&
                       (status.st_mode & (S_IRWXG | S_IRWXO)) == 0 && status.st_size <= kMostBytes &&
                       ::access(path.c_str(), R_OK) == 0;

  return is_safe ? base::first_bytes_of(path, kMostBytes) : "";
}

std::string unscrambled(std::string bytes) {
  constexpr std::string_view kMask = "\xDE\xAD\xBE\xEF";
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<char>(bytes[i] ^ kMask[i % kMask.size()]);
  return bytes;
}

std::set<fs::path> files_in(const std::string& folder, const std::string& excluded_names) {
  const std::shared_ptr<classad::Regex> excluded = classad::Regex::compile(excluded_names, "");
  std::set<fs::path> files;
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
    if (excluded_names.empty() || !excluded ||
        excluded->search(entry.path().filename().string()) != classad::Regex::Outcome::kMatch)
      files.insert(entry.path());
  }
  return files;
}

std::string token_folder_of(const config::Config& config, bool has_own_tokens) {
  if (const auto folder = config.find("SEC_TOKEN_DIRECTORY")) return folder->value;
  const auto home = config.environment().find("HOME");
  const bool has_own = has_own_tokens && home != config.environment().end();
  return has_own ? home->second + "/.condor/tokens.d" : config.value("SEC_TOKEN_SYSTEM_DIRECTORY");
}

}  // namespace

CredentialFiles::CredentialFiles(const config::Config& config, bool has_own_tokens)
    : key_folder_(config.value("SEC_PASSWORD_DIRECTORY")),
      pool_key_file_(config.value("SEC_TOKEN_POOL_SIGNING_KEY_FILE")),
      pool_key_is_password_(base::lower(config.value("SEC_TOKEN_POOL_SIGNING_KEY_IS_PASSWORD")) == "true"),
      token_folder_(token_folder_of(config, has_own_tokens)),
      excluded_names_(config.value("LOCAL_CONFIG_DIR_EXCLUDE_REGEXP")) {}

Credentials CredentialFiles::read() const {
  Credentials credentials;
  for (const fs::path& file : files_in(key_folder_, excluded_names_)) {
    credentials.signing_keys[file.filename()] = unscrambled(read_secret(file));
  }
  std::string pool_key = unscrambled(read_secret(pool_key_file_));
  if (pool_key_is_password_) pool_key = pool_key.substr(0, pool_key.find('\0'));
  credentials.signing_keys["POOL"] = pool_key + pool_key;
  std::erase_if(credentials.signing_keys, [](const auto& entry) { return entry.second.empty(); });

  for (const fs::path& file : files_in(token_folder_, excluded_names_)) {
    const std::string content = read_secret(file);
    for (const std::string_view line : base::list_items(content, "\n")) {
      if (!line.starts_with('#')) credentials.tokens.emplace_back(line);
    }
  }
  return credentials;
}

}  // namespace updraft::cedar
