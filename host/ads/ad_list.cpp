#include "host/ads/ad_list.hpp"

#include <algorithm>
#include <atomic>
#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <numeric>

namespace updraft::ads {
namespace {

constexpr classad::Expr kStandIn;

}  // namespace

struct AdList::Columns {
  /// A column that is made once, by whichever thread needs it first.
  class Lazy {
   public:
    template <class Make>
    const Column& get(const Make& make) {
      if (!ready_.load(std::memory_order_acquire)) {
        const std::scoped_lock lock(mutex_);
        if (!column_) column_ = std::make_unique<Column>(make());
        ready_.store(true, std::memory_order_release);
      }
      return *column_;
    }

   private:
    std::atomic<bool> ready_ = false;
    std::mutex mutex_;
    std::unique_ptr<Column> column_;
  };

  explicit Columns(std::size_t attributes) : gathered(attributes) {}

  std::vector<Lazy> gathered;
  Lazy identity;
  boost::unordered_flat_map<classad::Name, std::unique_ptr<Column>, classad::Name::Hash> added;
  text::Arena arena;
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

AdList::AdList() : AdList(std::make_shared<Table>(std::vector<std::unique_ptr<Segment>>())) {}
AdList::AdList(const std::shared_ptr<const Table>& table) : AdList(table, all_indices(table->size())) {}
AdList::AdList(std::shared_ptr<const Table> table, std::vector<std::uint32_t> rows)
    : table_(std::move(table)),
      rows_(std::move(rows)),
      columns_(std::make_unique<Columns>(table_->attributes().size())) {}
AdList::AdList(AdList&&) noexcept = default;
AdList& AdList::operator=(AdList&&) noexcept = default;
AdList::~AdList() = default;

AdList AdList::select(std::span<const std::uint32_t> indices) const {
  std::vector<std::uint32_t> rows(indices.size());
  std::ranges::transform(indices, rows.begin(), [&](std::uint32_t index) { return rows_[index]; });
  return {table_, std::move(rows)};
}

void AdList::add(classad::Name name, std::vector<Code> codes, std::span<const classad::Value> values) {
  std::vector<const classad::Expr*> definitions;
  for (const classad::Value& value : values) {
    definitions.push_back(columns_->arena.keep(classad::Expr{.value = kept(value, columns_->arena)}));
  }
  columns_->added[name] = std::make_unique<Column>(name, std::move(codes), definitions, Column::Motion::kFixed);
}

void AdList::add_moving(classad::Name name, std::vector<Code> codes) {
  const std::vector stand_ins(codes.empty() ? 0 : std::ranges::max(codes), &kStandIn);
  columns_->added[name] = std::make_unique<Column>(name, std::move(codes), stand_ins, Column::Motion::kMoving);
}

void AdList::add(classad::Name name, const classad::Expr& definition) {
  columns_->added[name] =
      std::make_unique<Column>(name, std::vector<Code>(size(), 1), std::array{&definition}, Column::Motion::kFixed);
}

const Column* AdList::column(const classad::Name& name) const {
  const auto if_defined = [](const Column& column) { return column.code_count() > 1 ? &column : nullptr; };
  if (const auto added = columns_->added.find(name); added != columns_->added.end()) return if_defined(*added->second);
  const std::optional<std::size_t> index = table_->find(name);
  if (!index) return nullptr;
  return if_defined(
      columns_->gathered[*index].get([&] { return Column(*table_, table_->attributes()[*index], rows_); }));
}

std::optional<Column> AdList::column_of_starts(const classad::Name& name, char cut_at) const {
  const std::optional<std::size_t> index = table_->find(name);
  return index ? std::optional(Column(*table_, table_->attributes()[*index], rows_, cut_at)) : std::nullopt;
}

const Column& AdList::identity() const {
  return columns_->identity.get([&] {
    std::vector<Code> codes(size());
    std::iota(codes.begin(), codes.end(), 1);
    return Column("", std::move(codes), std::vector(size(), &kStandIn), Column::Motion::kFixed);
  });
}

std::vector<const Column*> AdList::added_columns() const {
  std::vector<const Column*> columns;
  for (const auto& [name, column] : columns_->added) columns.push_back(column.get());
  return columns;
}

std::vector<classad::Name> AdList::names() const {
  std::vector<classad::Name> names;
  for (const auto& [name, column] : columns_->added) names.push_back(name);
  for (const Table::Attribute& attribute : table_->attributes()) {
    if (!columns_->added.contains(attribute.name)) names.push_back(attribute.name);
  }
  return names;
}

std::vector<std::uint32_t> all_indices(std::size_t count) {
  std::vector<std::uint32_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

}  // namespace updraft::ads
