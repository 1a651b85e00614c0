#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "host/ads/column.hpp"
#include "host/classad/ad.hpp"

namespace updraft::ads {

class AdList;

/// One ad of a list, for the reference evaluator.
class ListedAd final : public classad::Ad {
 public:
  ListedAd(const AdList& list, std::uint32_t index) : list_(&list), index_(index) {}

  [[nodiscard]] const classad::Expr* find(const classad::Name& name) const override;
  [[nodiscard]] std::vector<classad::Name> names() const override;

 private:
  const AdList* list_;
  std::uint32_t index_;
};

/// An ad with an attribute that has been used, and is malformed or past a limit.
struct AdFault {
  std::uint32_t index;
  std::shared_ptr<const Segment::Fault> fault;
};

/// Some ads of a table, in some order, perhaps with attributes added. A column is gathered when it is first asked
/// for, and keeps its address. The const functions are safe from several threads.
class AdList {
 public:
  /// No ads.
  AdList();
  /// The segments' ads, in order.
  explicit AdList(Segments segments);
  /// All ads of `table`.
  explicit AdList(const std::shared_ptr<const Table>& table);
  AdList(AdList&& other) noexcept;
  AdList& operator=(AdList&& other) noexcept;
  ~AdList();

  /// The ads at these indices, without the added attributes.
  [[nodiscard]] AdList select(std::span<const std::uint32_t> indices) const;
  /// All ads, without the added attributes. The two lists share their columns.
  [[nodiscard]] AdList copy() const { return AdList(rows_); }

  /// Adds or replaces an attribute. The ad at index i gets `values[codes[i] - 1]`, or nothing for `kAbsent`.
  void add(classad::Name name, std::vector<Code> codes, std::span<const classad::Value> values);
  /// Adds an attribute whose values come during a cycle, and are equal wherever these codes are.
  void add_moving(classad::Name name, std::vector<Code> codes);
  /// Gives every ad this definition, which is borrowed like the name.
  void add(classad::Name name, const classad::Expr& definition);

  /// The same as with values. The definitions are borrowed.
  void add(classad::Name name, std::vector<Code> codes, std::span<const classad::Expr* const> definitions);
  /// For definitions that are to live as long as the attributes that are added next.
  [[nodiscard]] base::Arena& arena();
  /// Makes the attributes added so far a part of the ads, so that selections and copies have them too.
  void keep_added();

  [[nodiscard]] std::uint32_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] ListedAd ad(std::uint32_t index) const { return {*this, index}; }
  [[nodiscard]] base::Location location(std::uint32_t index) const;

  /// False if no ad of the whole table has the attribute. It gathers nothing.
  [[nodiscard]] bool may_have(const classad::Name& name) const;
  /// Null if none of these ads has the attribute.
  [[nodiscard]] const Column* column(const classad::Name& name) const;
  /// The same with a code for each start of a text, up to `cut_at`. It is not kept.
  [[nodiscard]] std::optional<Column> column_of_starts(const classad::Name& name, char cut_at) const;
  /// A nameless column with a code for each ad. It stands for all attributes at once.
  [[nodiscard]] const Column& identity() const;
  [[nodiscard]] std::vector<const Column*> added_columns() const;
  /// Gives `take` each attribute of an ad with its text, as it was read.
  void for_each_text(std::uint32_t index,
                     const std::function<void(const classad::Name&, std::string_view)>& take) const;
  [[nodiscard]] const Table& table() const;
  [[nodiscard]] std::uint32_t row_in_table(std::uint32_t index) const;
  /// Those that have come to light so far, by index and one for each ad. Texts are parsed only once they are used.
  [[nodiscard]] std::vector<AdFault> faults() const;
  /// Includes every attribute that some ad has.
  [[nodiscard]] std::vector<classad::Name> names() const;

 private:
  struct Rows;
  struct Added;

  explicit AdList(std::shared_ptr<Rows> rows);

  std::shared_ptr<Rows> rows_;
  std::uint32_t size_;
  std::unique_ptr<Added> added_;
};

/// 0, 1, ... count - 1.
[[nodiscard]] std::vector<std::uint32_t> all_indices(std::size_t count);

/// Those of them for which `is_kept` holds.
template <class IsKept>
[[nodiscard]] std::vector<std::uint32_t> indices_where(std::size_t count, const IsKept& is_kept) {
  std::vector<std::uint32_t> kept = all_indices(count);
  std::erase_if(kept, [&](std::uint32_t index) { return !is_kept(index); });
  return kept;
}

}  // namespace updraft::ads
