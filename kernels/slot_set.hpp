#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <vector>

#include "kernels/problem.hpp"

namespace updraft::kernels {

/// A set of slots as a bit row, padded as the kernels expect.
class SlotSet {
 public:
  SlotSet() = default;
  explicit SlotSet(std::span<const Word> words) : words_(words.begin(), words.end()) {}

  [[nodiscard]] static SlotSet none(std::size_t slots) {
    SlotSet set;
    set.words_.resize(padded(slots) / kWordBits);
    return set;
  }
  template <class Predicate>
  [[nodiscard]] static SlotSet where(std::size_t slots, const Predicate& belongs) {
    SlotSet set = none(slots);
    for (std::size_t slot = 0; slot < slots; ++slot) set.words_[slot / kWordBits] |= belongs(slot) ? bit(slot) : 0;
    return set;
  }
  [[nodiscard]] static SlotSet all(std::size_t slots) {
    SlotSet set = none(slots);
    std::fill_n(set.words_.begin(), slots / kWordBits, ~Word{0});
    if (slots % kWordBits != 0) set.words_[slots / kWordBits] = bit(slots) - 1;
    return set;
  }

  [[nodiscard]] std::span<const Word> words() const { return words_; }
  [[nodiscard]] bool contains(std::size_t slot) const { return (words_[slot / kWordBits] & bit(slot)) != 0; }
  void insert(std::size_t slot) { words_[slot / kWordBits] |= bit(slot); }
  void erase(std::size_t slot) { words_[slot / kWordBits] &= ~bit(slot); }

  [[nodiscard]] bool empty() const { return !intersects(*this); }
  [[nodiscard]] bool intersects(const SlotSet& other) const {
    return leaves_any(Logic::kBoth, words_, other.words_.data());
  }
  [[nodiscard]] bool is_within(const SlotSet& other) const {
    return !leaves_any(Logic::kButNot, words_, other.words_.data());
  }
  [[nodiscard]] std::size_t size() const { return count_bits(words_); }

  /// In rising order, until it holds for one. `holds` may erase the slot that it is given.
  template <class Index = std::uint32_t, class Predicate>
  bool any_of(const Predicate& holds) const {  // NOLINT(modernize-use-nodiscard)
    for (std::size_t index = 0; index < words_.size(); ++index) {
      for (Word rest = words_[index]; rest != 0; rest &= rest - 1) {
        const std::size_t slot = index * kWordBits + static_cast<std::size_t>(std::countr_zero(rest));
        if (holds(Index(static_cast<std::uint32_t>(slot)))) return true;
      }
    }
    return false;
  }
  template <class Index = std::uint32_t, class Visit>
  void for_each(const Visit& visit) const {
    any_of<Index>([&](Index slot) { return visit(slot), false; });
  }

  SlotSet& operator&=(const SlotSet& other) { return with(Logic::kBoth, other); }
  SlotSet& operator|=(const SlotSet& other) { return with(Logic::kEither, other); }
  SlotSet& operator-=(const SlotSet& other) { return with(Logic::kButNot, other); }
  friend SlotSet operator&(SlotSet left, const SlotSet& right) { return std::move(left &= right); }
  friend SlotSet operator|(SlotSet left, const SlotSet& right) { return std::move(left |= right); }
  friend SlotSet operator-(SlotSet left, const SlotSet& right) { return std::move(left -= right); }
  friend bool operator==(const SlotSet&, const SlotSet&) = default;

 private:
  static Word bit(std::size_t slot) { return Word{1} << (slot % kWordBits); }

  SlotSet& with(Logic logic, const SlotSet& other) {
    combine(logic, words_, other.words_.data());
    return *this;
  }

  std::vector<Word> words_;
};

}  // namespace updraft::kernels
