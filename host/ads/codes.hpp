#pragma once

#include <algorithm>
#include <mutex>
#include <span>
#include <vector>

#include "host/ads/segment.hpp"

namespace updraft::ads {

/// A code for each ad of a list. Where few ads have an attribute, only theirs are stored, so that an attribute which
/// one job has made up takes no memory for all the others.
class Codes {
 public:
  struct Entry {
    std::uint32_t index;
    Code code;
  };

  [[nodiscard]] static bool are_few(std::size_t present, std::size_t ads) { return 32 * present < ads; }

  Codes() = default;
  explicit Codes(std::vector<Code> all);
  /// `present` is by rising index.
  Codes(std::size_t ads, std::vector<Entry> present) : size_(ads), is_sparse_(true), present_(std::move(present)) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool is_sparse() const { return is_sparse_; }
  [[nodiscard]] bool any_absent() const { return is_sparse_ ? present_.size() < size_ : any_absent_; }
  [[nodiscard]] Code operator[](std::size_t index) const { return is_sparse_ ? look_up(index) : all_[index]; }

  /// Only if they are not sparse.
  [[nodiscard]] std::span<const Code> all() const { return all_; }
  /// Only if they are sparse.
  [[nodiscard]] std::span<const Entry> present() const { return present_; }
  [[nodiscard]] std::vector<Code> expanded() const;

  /// Calls `visit(index, code)` for each ad that has the attribute, in their order.
  template <class Visit>
  void for_each_present(const Visit& visit) const {
    for (const auto [index, code] : present_) visit(index, code);
    for (std::uint32_t index = 0; index < all_.size(); ++index) {
      if (all_[index] != kAbsent) visit(index, all_[index]);
    }
  }

 private:
  [[nodiscard]] Code look_up(std::size_t index) const;

  std::size_t size_ = 0;
  bool is_sparse_ = false;
  bool any_absent_ = false;
  std::vector<Code> all_;
  std::vector<Entry> present_;
};

/// Some items of a larger whole, in some order: the rows of a table, or the ads of a list.
class Selection {
 public:
  explicit Selection(std::vector<std::uint32_t> items) : items_(std::move(items)) {}

  [[nodiscard]] const std::vector<std::uint32_t>& items() const { return items_; }
  /// The places of those from `first` up to `end`. Safe from several threads.
  [[nodiscard]] std::span<const std::uint32_t> places_of(std::uint32_t first, std::uint32_t end) const;

 private:
  std::vector<std::uint32_t> items_;
  mutable std::once_flag is_sorted_;
  mutable std::vector<std::uint32_t> by_item_;
};

}  // namespace updraft::ads
