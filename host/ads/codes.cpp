#include "host/ads/codes.hpp"

#include <numeric>

namespace updraft::ads {

Codes::Codes(std::vector<Code> all) : size_(all.size()), all_(std::move(all)) {
  const std::size_t present = size_ - static_cast<std::size_t>(std::ranges::count(all_, kAbsent));
  any_absent_ = present < size_;
  if (!are_few(present, size_)) return;
  std::vector<Entry> entries;
  for_each_present([&](std::uint32_t index, Code code) { entries.push_back({index, code}); });
  *this = Codes(size_, std::move(entries));
}

Code Codes::look_up(std::size_t index) const {
  const auto found = std::ranges::lower_bound(present_, index, {}, &Entry::index);
  return found != present_.end() && found->index == index ? found->code : kAbsent;
}

std::vector<Code> Codes::expanded() const {
  std::vector<Code> codes(size_);
  for_each_present([&](std::uint32_t index, Code code) { codes[index] = code; });
  return codes;
}

std::span<const std::uint32_t> Selection::places_of(std::uint32_t first, std::uint32_t end) const {
  const auto item_at = [&](std::uint32_t place) { return items_[place]; };
  std::call_once(is_sorted_, [&] {
    by_item_.resize(items_.size());
    std::iota(by_item_.begin(), by_item_.end(), 0);
    if (!std::ranges::is_sorted(items_)) std::ranges::sort(by_item_, {}, item_at);
  });
  return {std::ranges::lower_bound(by_item_, first, {}, item_at), std::ranges::lower_bound(by_item_, end, {}, item_at)};
}

}  // namespace updraft::ads
