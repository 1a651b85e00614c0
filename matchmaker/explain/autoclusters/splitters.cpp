#include "matchmaker/explain/autoclusters/splitters.hpp"

#include <algorithm>

namespace updraft::explain {
namespace {

void refine(plan::EquivalenceClasses& classes, std::span<const ads::Code> codes) {
  if (!codes.empty() && classes.size() < codes.size()) classes.refine(codes, std::size_t{std::ranges::max(codes)} + 1);
}

plan::EquivalenceClasses classes_by(std::span<const ads::Code> codes) {
  plan::EquivalenceClasses classes(codes.size());
  refine(classes, codes);
  return classes;
}

/// The fewest of the worst that halve the count.
std::vector<std::size_t> enough_to_halve(const SplitTable& table, std::vector<Splitting> singles) {
  std::ranges::stable_sort(singles, std::greater(), &Splitting::distinct);
  const auto halves = [&](std::span<const std::size_t> left_out) {
    return 2 * table.count_without(left_out) <= table.autoclusters.size();
  };
  std::vector<std::size_t> set;
  for (auto next = singles.begin(); next != singles.end() && !halves(set); ++next)
    set.push_back(next->attributes.front());
  for (std::size_t place = set.size(); place-- > 0;) {
    std::vector<std::size_t> fewer = set;
    fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(place));
    if (halves(fewer)) set = std::move(fewer);
  }
  return set;
}

}  // namespace

SplitTable::SplitTable(const pool::Autoclustering& autoclustering, kernels::Workers& workers)
    : autoclusters(autoclustering.fold(workers).classes), attributes(autoclustering.splitters()) {
  for (plan::Splitter& attribute : attributes) {
    attribute.codes = base::mapped(autoclusters.firsts(), [&](std::uint32_t job) { return attribute.codes[job]; });
  }
}

std::vector<classad::Name> SplitTable::names() const {
  return base::mapped(attributes, [](const plan::Splitter& attribute) { return attribute.column->name(); });
}

std::size_t SplitTable::count(const CodesOf& codes_of) const {
  plan::EquivalenceClasses classes(autoclusters.size());
  for (std::size_t attribute = 0; attribute < attributes.size(); ++attribute) refine(classes, codes_of(attribute));
  return classes.size();
}

std::size_t SplitTable::count_without(std::span<const std::size_t> left_out) const {
  return count([&](std::size_t attribute) {
    return std::ranges::count(left_out, attribute) > 0 ? std::span<const ads::Code>() : attributes[attribute].codes;
  });
}

std::vector<Splitting> single_splitters(const SplitTable& table, kernels::Workers& workers) {
  std::vector<Splitting> singles(table.attributes.size());
  workers.for_each(singles.size(), [&](std::size_t attribute) {
    const std::size_t distinct = classes_by(table.attributes[attribute].codes).size();
    singles[attribute] = {
        {attribute}, distinct > 1 ? table.count_without({&attribute, 1}) : table.autoclusters.size(), distinct};
  });
  std::ranges::sort(singles, {}, [&](const Splitting& single) {
    return std::tuple(single.autoclusters_without, -static_cast<std::int64_t>(single.distinct),
                      table.attributes[single.attributes.front()].column->name().spelling());
  });
  return singles;
}

std::vector<Splitting> joint_splitters(const SplitTable& table, std::span<const Splitting> singles) {
  std::map<std::vector<std::uint32_t>, std::vector<std::size_t>> in_lockstep;
  for (const Splitting& single : singles) {
    if (single.distinct > 1)
      in_lockstep[classes_by(table.attributes[single.attributes.front()].codes).class_of()].push_back(
          single.attributes.front());
  }
  auto sets = base::mapped(in_lockstep, [](auto& entry) { return std::move(entry.second); });
  const auto halves_alone = [&](const Splitting& single) {
    return 2 * single.autoclusters_without <= table.autoclusters.size();
  };
  if (std::ranges::none_of(singles, halves_alone))
    sets.push_back(enough_to_halve(table, {singles.begin(), singles.end()}));
  std::vector<Splitting> joint;
  for (const std::vector<std::size_t>& set : sets) {
    const auto is_known = [&](const Splitting& other) { return std::ranges::is_permutation(other.attributes, set); };
    if (set.size() < 2 || std::ranges::any_of(joint, is_known)) continue;
    if (const std::size_t without = table.count_without(set); 10 * without <= 9 * table.autoclusters.size())
      joint.push_back({set, without});
  }
  std::ranges::stable_sort(joint, {}, &Splitting::autoclusters_without);
  return joint;
}

}  // namespace updraft::explain
