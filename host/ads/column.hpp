#pragma once

#include <span>
#include <vector>

#include "host/ads/codes.hpp"
#include "host/ads/table.hpp"

namespace updraft::ads {

/// One attribute of a list of ads: a code for each ad, equal where their texts are equal.
class Column {
 public:
  /// A moving column holds stand-ins. Its real values come during a cycle, and are equal where its codes are.
  enum class Motion : bool { kFixed, kMoving };

  /// Gathers `rows` of an attribute of `table`. With `cut_at`, texts that agree up to that character share a code,
  /// and the first of them stands for all.
  Column(const Table& table, const Table::Attribute& attribute, const Selection& rows,
         std::optional<char> cut_at = std::nullopt);

  /// The same from a column that has been gathered for more ads, which spares comparing the texts.
  Column(const Column& whole, const Selection& indices);

  /// `definitions[code - 1]` defines the attribute for that code. They are borrowed.
  Column(classad::Name name, Codes codes, std::span<const classad::Expr* const> definitions, Motion motion);

  [[nodiscard]] const classad::Name& name() const { return name_; }
  [[nodiscard]] const Codes& codes() const { return codes_; }
  /// One more than the highest code.
  [[nodiscard]] Code code_count() const { return static_cast<Code>(definitions_.size()); }
  [[nodiscard]] bool any_absent() const { return codes_.any_absent(); }
  /// Whether all ads have one text.
  [[nodiscard]] bool is_uniform() const { return code_count() == 2 && !any_absent(); }
  [[nodiscard]] bool is_moving() const { return motion_ == Motion::kMoving; }

  /// Null for `kAbsent`. A malformed text is `error`: see `AdList::faults`. Safe from several threads.
  [[nodiscard]] const classad::Expr* definition(Code code) const;
  /// Of all codes from 1 up, as `AdList::add` takes them.
  [[nodiscard]] std::vector<const classad::Expr*> definitions() const;
  /// As it was read. Only for a column that was gathered from a table.
  [[nodiscard]] const Segment::Text& text(Code code) const { return origins_[code].column->texts[origins_[code].code]; }

 private:
  struct Origin {
    const Segment* segment = nullptr;
    const Segment::Column* column = nullptr;
    Code code = kAbsent;
  };
  class Gatherer;

  classad::Name name_;
  Codes codes_;
  std::vector<Origin> origins_{Origin()};
  mutable std::vector<const classad::Expr*> definitions_;  // Filled on demand, through `std::atomic_ref`.
  Motion motion_ = Motion::kFixed;
};

}  // namespace updraft::ads
