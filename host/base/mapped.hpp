#pragma once

#include <functional>
#include <vector>

namespace updraft::base {

/// A vector with `function(item)` for each item, in their order. C++23 has `std::ranges::to` for this.
template <class Items, class Function>
[[nodiscard]] auto mapped(Items&& items, const Function& function) {  // NOLINT(cppcoreguidelines-missing-std-forward)
  std::vector<std::remove_cvref_t<decltype(std::invoke(function, *std::begin(items)))>> results;
  results.reserve(std::size(items));
  for (auto&& item : items) results.push_back(std::invoke(function, item));
  return results;
}

}  // namespace updraft::base
