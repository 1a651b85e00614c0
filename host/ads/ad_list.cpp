#include "host/ads/ad_list.hpp"

#include <algorithm>
#include <atomic>
#include <boost/unordered/unordered_flat_map.hpp>
#include <numeric>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace updraft::ads {
namespace {

constexpr classad::Expr kStandIn;

}  // namespace

/// A column that is made once, by whichever thread needs it first.
class LazyColumn {
 public:
  template <class Make>
  const Column& get(const Make& make) {
    if (if_ready() == nullptr) {
      const std::scoped_lock lock(mutex_);
      if (!column_) column_ = std::make_unique<Column>(make());
      ready_.store(true, std::memory_order_release);
    }
    return *column_;
  }

  [[nodiscard]] const Column* if_ready() const {
    return ready_.load(std::memory_order_acquire) ? column_.get() : nullptr;
  }

 private:
  std::atomic<bool> ready_ = false;
  std::mutex mutex_;
  std::unique_ptr<Column> column_;
};

struct AdList::Added {
  boost::unordered_flat_map<classad::Name, std::unique_ptr<Column>, classad::Name::Hash> columns;
  base::Arena arena;
};

struct AdList::Rows {
  Rows(std::shared_ptr<const Table> of, std::vector<std::uint32_t> rows, std::shared_ptr<const Rows> selected_from = {},
       std::vector<std::uint32_t> indices = {})
      : table(std::move(of)),
        in_table(std::move(rows)),
        parent(std::move(selected_from)),
        in_parent(std::move(indices)),
        gathered(table->attributes().size()) {}

  const Column& column(std::size_t attribute) {
    return gathered[attribute].get([&] {
      const Column* whole = parent ? parent->gathered[attribute].if_ready() : nullptr;
      return whole != nullptr ? Column(*whole, in_parent) : Column(*table, table->attributes()[attribute], in_table);
    });
  }

  std::shared_ptr<const Table> table;
  Selection in_table;
  std::shared_ptr<const Rows> parent;  ///< That these were selected from.
  Selection in_parent;
  std::vector<LazyColumn> gathered;
  LazyColumn identity;
  std::unique_ptr<Added> kept = std::make_unique<Added>();
};

const classad::Expr* ListedAd::find(const classad::Name& name) const {
  const Column* column = list_->column(name);
  return column != nullptr ? column->definition(column->codes()[index_]) : nullptr;
}

std::vector<classad::Name> ListedAd::names() const {
  std::vector<classad::Name> names = list_->names();
  std::erase_if(names, [&](const classad::Name& name) {
    const Column* column = list_->column(name);
    return column == nullptr || column->codes()[index_] == kAbsent;
  });
  return names;
}

AdList::AdList() : AdList(Segments()) {}
AdList::AdList(Segments segments) : AdList(std::make_shared<Table>(std::move(segments))) {}
AdList::AdList(const std::shared_ptr<const Table>& table)
    : AdList(std::make_shared<Rows>(table, all_indices(table->size()))) {}
AdList::AdList(std::shared_ptr<Rows> rows)
    : rows_(std::move(rows)),
      size_(static_cast<std::uint32_t>(rows_->in_table.items().size())),
      added_(std::make_unique<Added>()) {}
AdList::AdList(AdList&&) noexcept = default;
AdList& AdList::operator=(AdList&&) noexcept = default;
AdList::~AdList() = default;

AdList AdList::select(std::span<const std::uint32_t> indices) const {
  auto in_table = base::mapped(indices, [&](std::uint32_t index) { return row_in_table(index); });
  if (in_table == rows_->in_table.items()) return copy();
  auto rows =
      std::make_shared<Rows>(rows_->table, std::move(in_table), rows_, std::vector(indices.begin(), indices.end()));
  for (const auto& [name, column] : rows_->kept->columns)
    rows->kept->columns[name] = std::make_unique<Column>(*column, rows->in_parent);
  return AdList(std::move(rows));
}

base::Arena& AdList::arena() { return added_->arena; }

void AdList::keep_added() {
  if (added_->columns.empty()) return;
  auto rows = std::make_shared<Rows>(rows_->table, rows_->in_table.items(), rows_, all_indices(size()));
  rows->kept = std::exchange(added_, std::make_unique<Added>());
  for (const auto& [name, column] : rows_->kept->columns)
    rows->kept->columns.try_emplace(name, std::make_unique<Column>(*column));
  rows_ = std::move(rows);
}

const Table& AdList::table() const { return *rows_->table; }

std::uint32_t AdList::row_in_table(std::uint32_t index) const { return rows_->in_table.items()[index]; }

std::vector<AdFault> AdList::faults() const {
  std::unordered_set<classad::Name, classad::Name::Hash> attributes;
  for (const Segment::Fault& fault : table().faults()) attributes.insert(fault.attribute);
  std::vector<const Column*> columns;
  for (const classad::Name& attribute : attributes) {
    const Column* found = column(attribute);
    if (found == nullptr) continue;
    columns.push_back(found);
    // Another segment may hold the same text, and an ad's fate must not depend on which has been parsed.
    for (Code code = 1; code < found->code_count(); ++code) static_cast<void>(found->definition(code));
  }
  std::ranges::sort(columns, {}, [](const Column* found) { return found->name().spelling(); });
  std::unordered_map<const classad::Expr*, std::shared_ptr<const Segment::Fault>> by_stand_in;
  for (const Segment::Fault& fault : table().faults())
    by_stand_in.emplace(fault.stand_in, std::make_shared<Segment::Fault>(fault));
  std::vector<AdFault> found;
  for (const Column* faulty : columns) {
    faulty->codes().for_each_present([&](std::uint32_t index, Code code) {
      const auto fault = by_stand_in.find(faulty->definition(code));
      if (fault != by_stand_in.end()) found.push_back({index, fault->second});
    });
  }
  std::ranges::stable_sort(found, {}, &AdFault::index);
  found.erase(std::ranges::unique(found, {}, &AdFault::index).begin(), found.end());
  return found;
}

void AdList::for_each_text(std::uint32_t index,
                           const std::function<void(const classad::Name&, std::string_view)>& take) const {
  const std::size_t segment = table().segment_of(row_in_table(index));
  const std::uint32_t row = row_in_table(index) - table().first_row(segment);
  for (const Segment::Column& column : table().segment(segment).columns) {
    const std::span<const Run> runs = table().segment(segment).runs(column);
    const Code code = std::prev(std::ranges::upper_bound(runs, row, {}, &Run::first_row))->code;
    if (code != kAbsent) take(column.name, column.texts[code].source);
  }
}

base::Location AdList::location(std::uint32_t index) const { return rows_->table->location(row_in_table(index)); }

bool AdList::may_have(const classad::Name& name) const { return rows_->table->find(name).has_value(); }

void AdList::add(classad::Name name, std::vector<Code> codes, std::span<const classad::Value> values) {
  add(name, std::move(codes), base::mapped(values, [&](const classad::Value& value) -> const classad::Expr* {
        return added_->arena.keep(classad::Expr{.value = kept(value, added_->arena)});
      }));
}

void AdList::add(classad::Name name, std::vector<Code> codes, std::span<const classad::Expr* const> definitions) {
  added_->columns[name] = std::make_unique<Column>(name, Codes(std::move(codes)), definitions, Column::Motion::kFixed);
}

void AdList::add_moving(classad::Name name, std::vector<Code> codes) {
  const std::vector stand_ins(codes.empty() ? 0 : std::ranges::max(codes), &kStandIn);
  added_->columns[name] = std::make_unique<Column>(name, Codes(std::move(codes)), stand_ins, Column::Motion::kMoving);
}

void AdList::add(classad::Name name, const classad::Expr& definition) {
  add(name, std::vector<Code>(size(), 1), std::array{&definition});
}

const Column* AdList::column(const classad::Name& name) const {
  const auto if_defined = [](const Column& column) { return column.code_count() > 1 ? &column : nullptr; };
  for (const Added* layer : {added_.get(), rows_->kept.get()}) {
    if (layer->columns.empty()) continue;
    if (const auto found = layer->columns.find(name); found != layer->columns.end()) return if_defined(*found->second);
  }
  const std::optional<std::size_t> index = rows_->table->find(name);
  return index ? if_defined(rows_->column(*index)) : nullptr;
}

std::optional<Column> AdList::column_of_starts(const classad::Name& name, char cut_at) const {
  const Table& table = *rows_->table;
  const std::optional<std::size_t> index = table.find(name);
  return index ? std::optional(Column(table, table.attributes()[*index], rows_->in_table, cut_at)) : std::nullopt;
}

const Column& AdList::identity() const {
  return rows_->identity.get([&] {
    std::vector<Code> codes(size());
    std::iota(codes.begin(), codes.end(), 1);
    return Column("", Codes(std::move(codes)), std::vector(size(), &kStandIn), Column::Motion::kFixed);
  });
}

std::vector<const Column*> AdList::added_columns() const {
  return base::mapped(added_->columns, [](const auto& entry) -> const Column* { return entry.second.get(); });
}

std::vector<classad::Name> AdList::names() const {
  auto names = base::mapped(added_->columns, [](const auto& entry) { return entry.first; });
  for (const auto& [name, column] : rows_->kept->columns) {
    if (!added_->columns.contains(name)) names.push_back(name);
  }
  for (const Table::Attribute& attribute : table().attributes()) {
    if (!added_->columns.contains(attribute.name) && !rows_->kept->columns.contains(attribute.name))
      names.push_back(attribute.name);
  }
  return names;
}

std::vector<std::uint32_t> all_indices(std::size_t count) {
  std::vector<std::uint32_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

}  // namespace updraft::ads
