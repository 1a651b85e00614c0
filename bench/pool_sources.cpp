#include "bench/pool_sources.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cstdlib>

namespace updraft::bench {
namespace {

std::size_t count_in(std::string_view word) {
  std::size_t count = 0;
  if (std::from_chars(word.begin(), word.end(), count).ptr == word.end() && count > 0) return count;
  throw std::invalid_argument(fmt::format("'{}' is not a number of slots", word));
}

std::filesystem::path temporary_folder() {
  std::string name = std::filesystem::temp_directory_path() / "updraft-bench-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), name);
  return name;
}

}  // namespace

const std::filesystem::path& PoolSource::written() const {
  if (shape && !exists(folder)) write_pool(folder, *shape, slots, 1);
  return folder;
}

PoolSources::PoolSources(std::span<char*> arguments, std::size_t usual_slots) {
  std::vector<std::size_t> sizes;
  std::filesystem::path home;
  for (const std::string_view argument : arguments) {
    const std::string_view value = argument.substr(argument.find('=') + 1);
    if (argument.starts_with("--slots=")) {
      sizes.push_back(count_in(value));
    } else if (argument.starts_with("--pool=")) {
      sources_.push_back({std::filesystem::canonical(value).filename(), value});
    } else if (argument.starts_with("--keep=")) {
      home = value;
    } else {
      throw std::invalid_argument(fmt::format("{} is not --slots=N, --pool=FOLDER or --keep=FOLDER", argument));
    }
  }
  if (sizes.empty() && sources_.empty()) sizes = {usual_slots};
  if (home.empty()) home = temporary_ = temporary_folder();
  for (const std::size_t slots : sizes) {
    for (const Shape shape : kShapes) {
      const std::string name = fmt::format("{}/{}", name_of(shape), slots);
      sources_.push_back({name, home / name, shape, slots});
    }
  }
}

PoolSources::~PoolSources() {
  std::error_code ignored;
  std::filesystem::remove_all(temporary_, ignored);
}

}  // namespace updraft::bench
