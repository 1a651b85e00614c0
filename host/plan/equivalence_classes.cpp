#include "host/plan/equivalence_classes.hpp"

#include <algorithm>
#include <bit>
#include <boost/unordered/unordered_flat_map.hpp>

namespace updraft::plan {
namespace {

using Key = std::pair<std::uint32_t, std::uint64_t>;  // An old class and a code.

struct FirstKey {
  std::uint64_t code = 0;
  std::uint32_t old_class = 0;
  std::uint32_t cell = 0;
};

struct HashKey {
  std::size_t operator()(const Key& key) const { return classad::mix_hash(key.second, std::size_t{key.first} << 32U); }
};

}  // namespace

/// `class_for(key)` is a cell that holds the new class plus one, and 0 at first.
template <class CodeOf, class ClassFor>
void EquivalenceClasses::renumber(const CodeOf& code_of, const ClassFor& class_for) {
  firsts_.clear();
  Key previous{UINT32_MAX, 0};
  std::uint32_t current = 0;
  for (std::uint32_t item = 0; item < class_of_.size(); ++item) {
    if (const Key key{class_of_[item], code_of(item)}; key != previous) {  // Neighbours mostly agree.
      std::uint32_t& cell = class_for(key);
      if (cell == 0) {
        firsts_.push_back(item);
        cell = static_cast<std::uint32_t>(firsts_.size());
      }
      current = cell - 1;
      previous = key;
    }
    class_of_[item] = current;
  }
}

template <class CodeOf>
void EquivalenceClasses::split(std::size_t code_count, const CodeOf& code_of) {
  if (code_count <= 1 || size() == class_of_.size()) return;
  if (code_count <= (2 * class_of_.size() + 256) / size()) {
    std::vector<std::uint32_t> cells(size() * code_count);
    renumber(code_of, [&](const Key& key) -> std::uint32_t& { return cells[key.first * code_count + key.second]; });
  } else {
    // Where classes or codes are many, most have only one key, and that needs no hashing.
    const bool by_code = code_count > size() && code_count <= 4 * class_of_.size();
    std::vector<FirstKey> first_keys(by_code ? code_count : size());
    boost::unordered_flat_map<Key, std::uint32_t, HashKey> others;
    renumber(code_of, [&](const Key& key) -> std::uint32_t& {
      FirstKey& first = first_keys[by_code ? key.second : key.first];
      if (first.cell == 0) first = {key.second, key.first};
      return first.code == key.second && first.old_class == key.first ? first.cell : others[key];
    });
  }
}

void EquivalenceClasses::refine(std::span<const std::uint32_t> codes, std::size_t code_count) {
  split(code_count, [&](std::uint32_t item) { return codes[item]; });
}

void EquivalenceClasses::refine(const ads::Column& column) {
  if (column.is_uniform()) return;
  const ads::Codes& codes = column.codes();
  codes.is_sparse() ? refine(codes.expanded(), column.code_count()) : refine(codes.all(), column.code_count());
}

void EquivalenceClasses::refine(const ads::Column& column, std::span<const std::uint32_t> indices) {
  if (column.is_uniform()) return;
  if (const ads::Codes& codes = column.codes(); codes.is_sparse()) {
    split(column.code_count(), [&](std::uint32_t item) { return codes[indices[item]]; });
  } else {
    split(column.code_count(), [&, all = codes.all()](std::uint32_t item) { return all[indices[item]]; });
  }
}

MergedCodes::MergedCodes(std::span<const ads::Codes* const> columns, std::size_t ads) {
  boost::unordered_flat_map<std::uint32_t, ads::Code> code_of_ad;
  for (const ads::Codes* column : columns) {
    boost::unordered_flat_map<Key, ads::Code, HashKey> successors;
    for (const auto [index, code] : column->present()) {
      ads::Code& merged = code_of_ad[index];
      const auto [successor, added] = successors.try_emplace({merged, code}, code_count);
      if (added) ++code_count;
      merged = successor->second;
    }
  }
  auto present = base::mapped(code_of_ad, [](const auto& ad) { return ads::Codes::Entry{ad.first, ad.second}; });
  std::ranges::sort(present, {}, &ads::Codes::Entry::index);
  codes = {ads, std::move(present)};
}

void EquivalenceClasses::refine(std::span<const double> numbers) {
  split(SIZE_MAX, [&](std::uint32_t item) { return std::bit_cast<std::uint64_t>(numbers[item]); });
}

}  // namespace updraft::plan
