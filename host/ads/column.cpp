#include "host/ads/column.hpp"

#include <algorithm>
#include <array>
#include <atomic>

#include "host/ads/dictionary.hpp"

namespace updraft::ads {

/// Finds the run that holds a row, and gives equal texts of different segments one code.
class Column::Gatherer {
 public:
  /// Rows of the table that share a code.
  struct Stretch {
    std::uint32_t first = 0;
    std::uint32_t length = 0;
    Code code = kAbsent;

    [[nodiscard]] bool holds(std::uint32_t row) const { return row - first < length; }
  };

  Gatherer(const Table& table, const Table::Attribute& attribute, std::vector<Origin>& origins, std::size_t rows,
           std::optional<char> cut_at)
      : table_(table),
        attribute_(attribute),
        origins_(origins),
        rows_(rows),
        cut_at_(cut_at),
        translations_(attribute.columns.size()),
        runs_(attribute.columns.size()) {
    for (std::size_t segment = 0; segment < runs_.size(); ++segment) {
      if (attribute.columns[segment] != nullptr)
        runs_[segment] = table.segment(segment).runs(*attribute.columns[segment]);
    }
  }

  Stretch stretch_at(std::uint32_t row) {
    if (row < table_.first_row(segment_) || row >= table_.first_row(segment_ + 1)) segment_ = table_.segment_of(row);
    const std::uint32_t start = table_.first_row(segment_);
    const std::uint32_t size = table_.first_row(segment_ + 1) - start;
    const Segment::Column* column = attribute_.columns[segment_];
    if (column == nullptr) return {start, size, kAbsent};
    const std::span<const Run> runs = runs_[segment_];
    const auto end_of = [&](std::size_t run) { return run + 1 < runs.size() ? runs[run + 1].first_row : size; };
    // Rows mostly come in order, so the next run is the likely one.
    ++run_;
    if (run_ >= runs.size() || row - start < runs[run_].first_row || row - start >= end_of(run_)) {
      const auto after = std::ranges::upper_bound(runs, row - start, {}, &Run::first_row);
      run_ = static_cast<std::size_t>(after - runs.begin()) - 1;
    }
    return {start + runs[run_].first_row, end_of(run_) - runs[run_].first_row, translate(*column, runs[run_].code)};
  }

  /// Whether the whole table has the attribute in few rows, beside those that are wanted.
  [[nodiscard]] bool is_rare() const {
    std::size_t present = 0;
    return for_each_run(
        [&](std::size_t, const Run&, std::uint32_t length) { return Codes::are_few(present += length, rows_); });
  }

  /// Goes through the attribute's runs, and not through all rows.
  Codes gather_rare(const Selection& rows) {
    std::vector<Codes::Entry> present;
    for_each_run([&](std::size_t segment, const Run& run, std::uint32_t length) {
      const std::uint32_t first = table_.first_row(segment) + run.first_row;
      for (const std::uint32_t place : rows.places_of(first, first + length)) present.push_back({place, kAbsent});
      return true;
    });
    std::ranges::sort(present, {}, &Codes::Entry::index);
    for (auto& [index, code] : present) code = stretch_at(rows.items()[index]).code;
    return {rows_, std::move(present)};
  }

  Codes gather(std::span<const std::uint32_t> rows) {
    std::vector<Code> codes(rows.size());
    for (std::size_t i = 0; i < rows.size();) {
      const Stretch stretch = stretch_at(rows[i]);
      for (; i < rows.size() && stretch.holds(rows[i]); ++i) codes[i] = stretch.code;
    }
    return Codes(std::move(codes));
  }

 private:
  /// Calls `visit(segment, run, length)` for the runs that have the attribute, until that returns false.
  template <class Visit>
  bool for_each_run(const Visit& visit) const {  // NOLINT(modernize-use-nodiscard)
    for (std::size_t segment = 0; segment < attribute_.columns.size(); ++segment) {
      const std::span<const Run> runs = runs_[segment];
      const auto size = static_cast<std::uint32_t>(table_.segment(segment).size());
      for (std::size_t run = 0; run < runs.size(); ++run) {
        const std::uint32_t end = run + 1 < runs.size() ? runs[run + 1].first_row : size;
        if (runs[run].code != kAbsent && !visit(segment, runs[run], end - runs[run].first_row)) return false;
      }
    }
    return true;
  }

  Code translate(const Segment::Column& column, Code local) {
    if (local == kAbsent) return kAbsent;
    std::vector<Code>& translation = translations_[segment_];
    if (translation.empty()) translation.resize(column.texts.size());
    if (translation[local] == kAbsent) {
      const Segment& segment = table_.segment(segment_);
      auto& codes = codes_by_syntax_[static_cast<std::size_t>(segment.syntax)];
      if (codes.empty() && !cut_at_) codes.reserve(most_texts());
      const auto fresh = static_cast<Code>(origins_.size());
      translation[local] = codes.code_for(key_of(column.texts[local]), fresh, [&](Code known) {
        return start_of(origins_[known].column->texts[origins_[known].code].source);
      });
      if (translation[local] == fresh) origins_.push_back({&segment, &column, local});
    }
    return translation[local];
  }

  [[nodiscard]] std::size_t most_texts() const {
    std::size_t texts = 0;
    for (const Segment::Column* column : attribute_.columns) texts += column != nullptr ? column->texts.size() : 0;
    return std::min(texts, rows_);
  }

  [[nodiscard]] std::string_view start_of(std::string_view text) const {
    return cut_at_ ? text.substr(0, text.find(*cut_at_)) : text;
  }

  HashedText key_of(const Segment::Text& text) {
    if (!cut_at_) return {text.source, text.hash};
    const std::string_view start = start_of(text.source);
    if (start != last_start_.source) last_start_ = {start};
    return last_start_;
  }

  const Table& table_;
  const Table::Attribute& attribute_;
  std::vector<Origin>& origins_;
  std::size_t rows_;
  std::optional<char> cut_at_;
  std::vector<std::vector<Code>> translations_;
  std::vector<std::span<const Run>> runs_;  // By segment.
  std::array<Dictionary, 2> codes_by_syntax_;
  HashedText last_start_{};
  std::size_t segment_ = 0;
  std::size_t run_ = 0;
};

Column::Column(const Table& table, const Table::Attribute& attribute, const Selection& rows, std::optional<char> cut_at)
    : name_(attribute.name) {
  Gatherer gatherer(table, attribute, origins_, rows.items().size(), cut_at);
  codes_ = gatherer.is_rare() ? gatherer.gather_rare(rows) : gatherer.gather(rows.items());
  definitions_.resize(origins_.size());
}

Column::Column(const Column& whole, const Selection& indices) : name_(whole.name_), definitions_{nullptr} {
  std::vector<Code> translation(whole.code_count());
  const auto translated = [&](Code code) {
    if (code != kAbsent && translation[code] == kAbsent) {
      translation[code] = static_cast<Code>(origins_.size());
      origins_.push_back(whole.origins_[code]);
      definitions_.push_back(std::atomic_ref(whole.definitions_[code]).load(std::memory_order_acquire));
    }
    return translation[code];
  };
  const std::vector<std::uint32_t>& items = indices.items();
  if (!whole.codes_.is_sparse() || !Codes::are_few(whole.codes_.present().size(), items.size())) {
    std::vector<Code> codes(items.size());
    for (std::size_t i = 0; i < items.size(); ++i) codes[i] = translated(whole.codes_[items[i]]);
    codes_ = Codes(std::move(codes));
    return;
  }
  std::vector<Codes::Entry> present;
  for (const auto [index, code] : whole.codes_.present()) {
    for (const std::uint32_t place : indices.places_of(index, index + 1)) present.push_back({place, code});
  }
  std::ranges::sort(present, {}, &Codes::Entry::index);
  for (Codes::Entry& entry : present) entry.code = translated(entry.code);
  codes_ = {items.size(), std::move(present)};
}

Column::Column(classad::Name name, Codes codes, std::span<const classad::Expr* const> definitions, Motion motion)
    : name_(name), codes_(std::move(codes)), definitions_{nullptr}, motion_(motion) {
  origins_.resize(definitions.size() + 1);
  definitions_.insert(definitions_.end(), definitions.begin(), definitions.end());
}

const classad::Expr* Column::definition(Code code) const {
  const std::atomic_ref<const classad::Expr*> known(definitions_[code]);
  const classad::Expr* expr = known.load(std::memory_order_acquire);
  if (expr != nullptr || code == kAbsent) return expr;
  const Origin& origin = origins_[code];
  expr = &origin.segment->expr(*origin.column, origin.code);
  known.store(expr, std::memory_order_release);
  return expr;
}

std::vector<const classad::Expr*> Column::definitions() const {
  std::vector<const classad::Expr*> all;
  for (Code code = 1; code < code_count(); ++code) all.push_back(definition(code));
  return all;
}

}  // namespace updraft::ads
