#pragma once

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>

#include "host/plan/equivalence_classes.hpp"

namespace updraft::plan {

/// A list of items for each job, stored as a tree so that jobs with equal lists share one.
template <class Item>
class JobLists {
 public:
  static constexpr std::uint32_t kNothing = UINT32_MAX;

  explicit JobLists(std::size_t jobs) : last_of_(jobs) {}

  /// `jobs` is how many will get it.
  std::uint32_t add_item(const Item& item, std::size_t jobs) {
    items_.push_back(item);
    is_for_one_.push_back(jobs == 1);
    return static_cast<std::uint32_t>(is_for_one_.size() - 1);
  }

  /// Appends `item_of(i)`, unless it is `kNothing`, to the list of `jobs[i]`.
  template <class ItemOf>
  void append(std::span<const std::uint32_t> jobs, const ItemOf& item_of) {
    boost::unordered_flat_map<std::uint64_t, std::uint32_t> made;
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      const Link link{last_of_[jobs[i]], item_of(i)};
      if (link.item == kNothing) continue;
      const auto fresh = static_cast<std::uint32_t>(is_shared_.size());
      const bool cannot_repeat = !is_shared_[link.before] || is_for_one_[link.item];
      const std::uint32_t next =
          cannot_repeat ? fresh : made.try_emplace(std::uint64_t{link.before} << 32U | link.item, fresh).first->second;
      if (next == fresh) {
        links_.push_back(link);
        is_shared_.push_back(false);
      } else {
        is_shared_[next] = true;
      }
      last_of_[jobs[i]] = next;
    }
  }

  /// The jobs that have equal lists.
  [[nodiscard]] EquivalenceClasses classes() const {
    EquivalenceClasses alike(last_of_.size());
    alike.refine(last_of_, links_.size());
    return alike;
  }

  /// It lives until the next call.
  [[nodiscard]] const std::vector<Item>& list_of(std::uint32_t job) {
    list_.clear();
    for (std::uint32_t link = last_of_[job]; link != 0; link = links_[link].before)
      list_.push_back(items_[links_[link].item]);
    std::ranges::reverse(list_);
    return list_;
  }

 private:
  struct Link {
    std::uint32_t before = 0;
    std::uint32_t item = 0;
  };

  std::deque<Item> items_;  // Not a vector, which would copy them as it grows.
  std::vector<bool> is_for_one_;
  std::deque<Link> links_{Link()};
  std::vector<bool> is_shared_{true};  // By link: whether several jobs have come through it.
  std::vector<std::uint32_t> last_of_;
  std::vector<Item> list_;
};

}  // namespace updraft::plan
