#pragma once

#include <array>
#include <vector>

#include "host/ads/ad_list.hpp"
#include "host/classad/evaluator.hpp"

namespace updraft::plan {

enum class Side : bool { kJob, kSlot };
inline constexpr std::array kBothSides = {Side::kJob, Side::kSlot};

[[nodiscard]] constexpr Side opposite(Side side) { return side == Side::kJob ? Side::kSlot : Side::kJob; }

template <class T>
struct BySide {
  T job;
  T slot;

  [[nodiscard]] T& operator[](Side side) { return side == Side::kJob ? job : slot; }
  [[nodiscard]] const T& operator[](Side side) const { return side == Side::kJob ? job : slot; }
  friend bool operator==(const BySide&, const BySide&) = default;
};

/// What a plan is made for. It borrows both lists.
struct MatchInputs {
  const ads::AdList& jobs;
  const ads::AdList& slots;
  classad::EvalGlobals globals;

  [[nodiscard]] const ads::AdList& operator[](Side side) const { return side == Side::kJob ? jobs : slots; }
};

/// The columns on which a value may depend. Pairs that agree on them give the same value.
class Reads {
 public:
  void add(Side side, const ads::Column& column);
  void add(const Reads& other);

  [[nodiscard]] const std::vector<const ads::Column*>& operator[](Side side) const { return columns_[side]; }
  [[nodiscard]] bool any(Side side) const { return !columns_[side].empty(); }
  [[nodiscard]] bool none() const { return !any(Side::kJob) && !any(Side::kSlot); }
  [[nodiscard]] bool moving() const { return moving_; }
  /// Whether the value can be worked out ahead of the cycle from this side's ad alone.
  [[nodiscard]] bool only(Side side) const { return !any(opposite(side)) && !moving_; }
  friend bool operator==(const Reads&, const Reads&) = default;

 private:
  BySide<std::vector<const ads::Column*>> columns_;  // Sorted.
  bool moving_ = false;
};

}  // namespace updraft::plan
