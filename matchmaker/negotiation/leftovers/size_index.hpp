#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace updraft::negotiation {

/// Finds the next item of a list that fits some room in every resource, without looking at each.
///
/// It is a binary tree whose nodes hold the least that any item below them needs of each resource.
class SizeIndex {
 public:
  /// `needs` has `resources` numbers for each of the `items`.
  SizeIndex(std::size_t items, std::size_t resources, std::span<const double> needs);

  /// The first item from `start` on that fits, or the number of items.
  [[nodiscard]] std::size_t next_fitting(std::size_t start, std::span<const double> room) const;
  /// For an item that will not be asked for again. It may still be found, if the room has no bound.
  void drop(std::size_t item);

 private:
  [[nodiscard]] bool fits(std::size_t node, std::span<const double> room) const;
  void gather(std::size_t node);

  std::size_t items_;
  std::size_t resources_;
  std::size_t leaves_;
  std::vector<double> least_;  // By node and resource. Node n has the children 2n and 2n + 1.
};

}  // namespace updraft::negotiation
