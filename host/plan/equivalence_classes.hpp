#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "host/ads/column.hpp"

namespace updraft::plan {

/// Items in classes, numbered in the order of their first members. It starts as one class and is refined.
class EquivalenceClasses {
 public:
  explicit EquivalenceClasses(std::size_t items) : class_of_(items), firsts_(items > 0 ? 1 : 0) {}

  /// Splits classes so that their members agree on `codes`, which are below `code_count`.
  void refine(std::span<const std::uint32_t> codes, std::size_t code_count);
  void refine(const ads::Column& column);
  /// Item i is the ad at `indices[i]` of the column's list.
  void refine(const ads::Column& column, std::span<const std::uint32_t> indices);
  /// Members agree on the bits of these numbers.
  void refine(std::span<const double> numbers);

  [[nodiscard]] std::size_t size() const { return firsts_.size(); }
  [[nodiscard]] const std::vector<std::uint32_t>& class_of() const { return class_of_; }
  /// The first member of each class.
  [[nodiscard]] const std::vector<std::uint32_t>& firsts() const { return firsts_; }

 private:
  template <class CodeOf>
  void split(std::size_t code_count, const CodeOf& code_of);
  template <class CodeOf, class ClassFor>
  void renumber(const CodeOf& code_of, const ClassFor& class_for);

  std::vector<std::uint32_t> class_of_;
  std::vector<std::uint32_t> firsts_;
};

/// One sparse column whose codes are equal just where those of all these sparse columns are.
struct MergedCodes {
  MergedCodes(std::span<const ads::Codes* const> columns, std::size_t ads);

  ads::Codes codes;
  ads::Code code_count = 1;
};

}  // namespace updraft::plan
