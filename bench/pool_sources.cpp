#include "bench/pool_sources.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <set>

namespace updraft::bench {
namespace {

bool is_among(const Shape& shape, const std::set<std::string_view>& names) {
  return names.empty() ? shape.tries == Shape::Tries::kKernels : names.contains(shape.name) || names.contains("all");
}

std::filesystem::path temporary_folder() {
  std::string name = std::filesystem::temp_directory_path() / "updraft-bench-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), name);
  return name;
}

}  // namespace

const std::filesystem::path& PoolSource::written() const {
  if (shape != nullptr && !exists(folder)) write_pool(folder, *shape, {slots});
  return folder;
}

PoolSources::PoolSources(std::span<char*> arguments, std::size_t usual_slots) {
  std::vector<std::size_t> sizes;
  std::set<std::string_view> shapes;
  std::filesystem::path home;
  for (const std::string_view argument : arguments) {
    const std::string_view value = argument.substr(argument.find('=') + 1);
    if (argument.starts_with("--slots=")) {
      sizes.push_back(number_in(value, "a number of slots"));
    } else if (argument.starts_with("--shape=")) {
      shapes.insert(value == "all" ? value : shape_named(value).name);
    } else if (argument.starts_with("--pool=")) {
      sources_.push_back({std::filesystem::canonical(value).filename(), value});
    } else if (argument.starts_with("--keep=")) {
      home = value;
    } else {
      throw std::invalid_argument(
          fmt::format("{} is not --slots=N, --shape=NAME, --pool=FOLDER or --keep=FOLDER", argument));
    }
  }
  if (sizes.empty() && (sources_.empty() || !shapes.empty())) sizes = {usual_slots};
  if (home.empty()) home = temporary_ = temporary_folder();
  for (const std::size_t slots : sizes) {
    for (const Shape& shape : all_shapes()) {
      if (!is_among(shape, shapes)) continue;
      const std::string name = fmt::format("{}/{}", shape.name, slots);
      sources_.push_back({name, home / name, &shape, slots});
    }
  }
}

PoolSources::~PoolSources() {
  std::error_code ignored;
  std::filesystem::remove_all(temporary_, ignored);
}

}  // namespace updraft::bench
