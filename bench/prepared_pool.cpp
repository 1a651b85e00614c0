#include "bench/prepared_pool.hpp"

#include <cstdlib>

#include "host/ads/reader.hpp"
#include "host/config/reader.hpp"
#include "matchmaker/accounting/condor_formats.hpp"

namespace updraft::bench {
namespace {

policy::Policy read_policy(const std::filesystem::path& path) {
  config::Config config = policy::default_config();
  std::vector<text::Diagnostic> warnings;
  config::Reader(config, warnings).read_root(path);
  return policy::read_policy(config, warnings);
}

accounting::Ledger read_ledger(const std::filesystem::path& path, const policy::Policy& policy) {
  std::vector<text::Diagnostic> warnings;
  return ledger_of(accounting::read_condor_records(path, policy.factor_function(), warnings));
}

}  // namespace

PreparedPool::Folder::Folder(Shape shape, std::size_t slot_count) {
  std::string name = std::filesystem::temp_directory_path() / "updraft-bench-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), name);
  path = name;
  write_pool(path, shape, slot_count, 1);
}

PreparedPool::Folder::~Folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

PreparedPool::PreparedPool(Shape shape, std::size_t slot_count, kernels::Workers& workers)
    : workers_(workers),
      folder_(shape, slot_count),
      policy_(read_policy(folder_.path / "negotiator.conf")),
      ledger_(read_ledger(folder_.path / "userprio.ads", policy_)) {}

std::shared_ptr<const ads::Table> PreparedPool::read(const char* file) const {
  std::vector<text::Diagnostic> warnings;
  return ads::read_ads(std::array{(folder_.path / file).string()}, workers_, warnings);
}

std::size_t PreparedPool::bytes() const {
  return file_size(folder_.path / "slots.ads") + file_size(folder_.path / "jobs.ads");
}

}  // namespace updraft::bench
