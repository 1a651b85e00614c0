#include "host/ads/append.hpp"

#include <optional>
#include <utility>

#include "host/base/mapped.hpp"

namespace updraft::ads {
namespace {

Runs runs_of(const Codes& codes) {
  Runs runs;
  std::optional<Code> last;
  const auto go_on = [&](std::uint32_t row, Code code) {
    if (std::exchange(last, code) != code) runs.add({row, code});
  };
  std::uint32_t end = 0;
  codes.for_each_present([&](std::uint32_t row, Code code) {
    if (row > end) go_on(end, kAbsent);
    go_on(row, code);
    end = row + 1;
  });
  if (end < codes.size()) go_on(end, kAbsent);
  return runs;
}

/// Some rows of a table, in a segment that needs nothing of it.
std::unique_ptr<Segment> copy_of(const Table& table, const Selection& rows) {
  auto copy = std::make_unique<Segment>();
  copy->file = table.segment(0).file;
  copy->ad_lines = all_indices(rows.items().size());
  for (const Table::Attribute& attribute : table.attributes()) {
    const Column gathered(table, attribute, rows);
    if (gathered.code_count() == 1) continue;
    Segment::Column column{.name = copy->arena.keep_text(attribute.name.spelling()), .runs = runs_of(gathered.codes())};
    column.texts.reserve(gathered.code_count());
    for (Code code = 1; code < gathered.code_count(); ++code)
      column.texts.push_back({copy->arena.keep_text(gathered.text(code).source), gathered.text(code).hash});
    copy->columns.push_back(std::move(column));
  }
  return copy;
}

/// A segment, and those of its rows that are still wanted.
struct Remainder {
  std::shared_ptr<const Segment> segment;
  std::vector<std::uint32_t> rows{};
};

std::pair<Segments, std::vector<std::uint32_t>> joined(std::span<const Remainder> parts) {
  Segments segments;
  std::vector<std::uint32_t> rows;
  std::uint32_t first = 0;
  for (const Remainder& part : parts) {
    segments.push_back(part.segment);
    for (const std::uint32_t row : part.rows) rows.push_back(first + row);
    first += static_cast<std::uint32_t>(part.segment->size());
  }
  return {std::move(segments), std::move(rows)};
}

/// The first segment that is half unwanted, or that has no more rows than all later ones together.
std::size_t first_to_copy(std::span<const Remainder> parts) {
  std::size_t first = parts.size();
  std::size_t later = 0;
  for (std::size_t index = parts.size(); index-- > 0; later += parts[index].rows.size()) {
    const std::size_t wanted = parts[index].rows.size();
    if (2 * wanted < parts[index].segment->size() || wanted <= later) first = index;
  }
  return first;
}

}  // namespace

AdList appended(const AdList& list, std::span<const std::uint32_t> kept, std::unique_ptr<Segment> more) {
  const Table& table = list.table();
  auto parts = base::mapped(table.segments(), [](const auto& segment) { return Remainder{segment}; });
  for (const std::uint32_t index : kept) {
    const std::size_t segment = table.segment_of(list.row_in_table(index));
    parts[segment].rows.push_back(list.row_in_table(index) - table.first_row(segment));
  }
  const std::size_t added = more->size();
  parts.push_back({std::move(more), all_indices(added)});
  std::erase_if(parts, [](const Remainder& part) { return part.rows.empty(); });
  if (const std::size_t first = first_to_copy(parts); first < parts.size()) {
    const auto [segments, rows] = joined(std::span(parts).subspan(first));
    parts[first] = {copy_of(Table(segments), Selection(rows)), all_indices(rows.size())};
    parts.resize(first + 1);
  }
  const auto [segments, rows] = joined(parts);
  return AdList(segments).select(rows);
}

}  // namespace updraft::ads
