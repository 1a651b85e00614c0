#include "kernels/cpu/threshold_indexes.hpp"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <utility>

namespace updraft::kernels::cpu {
namespace {

using Source = Operand::Source;

/// The most slots in a block, unless they have one number. So an index takes at most 76 bytes for each slot.
std::size_t step_for(const ProblemView& problem) {
  constexpr std::size_t kMostRows = 256;
  return std::max(kWordBits, problem.stride / kMostRows);
}

/// With it, a slot passes if its number is below the job's.
double sign_of(const Instruction& comparison) { return comparison.a.source == Source::kColumn ? 1 : -1; }

const double* column_of(const ProblemView& problem, const Instruction& comparison) {
  return problem.columns + (sign_of(comparison) > 0 ? comparison.a : comparison.b).index * problem.stride;
}

std::vector<std::uint32_t> sorted_slots(const ProblemView& problem, const Instruction& comparison) {
  const double* column = column_of(problem, comparison);
  std::vector<std::pair<double, std::uint32_t>> sorted;
  for (std::uint32_t slot = 0; slot < problem.slots; ++slot) {
    if (!std::isnan(column[slot])) sorted.emplace_back(sign_of(comparison) * column[slot], slot);
  }
  boost::sort::pdqsort_branchless(sorted.begin(), sorted.end(), [](auto a, auto b) { return a.first < b.first; });
  std::vector<std::uint32_t> slots(sorted.size());
  std::ranges::transform(sorted, slots.begin(), [](auto entry) { return entry.second; });
  return slots;
}

Word bit_of(std::uint32_t slot) { return Word{1} << (slot % kWordBits); }

}  // namespace

std::size_t ThresholdIndex::bytes_for(const ProblemView& problem) {
  return (2 * problem.slots / step_for(problem) + 2) * problem.words() * sizeof(Word) +
         problem.slots * (sizeof(double) + sizeof(std::uint32_t));
}

ThresholdIndex::ThresholdIndex(const ProblemView& problem, const Instruction& comparison,
                               std::vector<std::uint32_t> order)
    : problem_(problem), comparison_(comparison), slots_(std::move(order)), numbers_(slots_.size()) {
  const double* column = column_of(problem, comparison);
  std::ranges::transform(slots_, numbers_.begin(),
                         [&](std::uint32_t slot) { return sign_of(comparison) * column[slot]; });
  for (auto first = numbers_.begin(); first != numbers_.end();) {
    firsts_.push_back(*first);
    auto end = first + std::min(static_cast<std::ptrdiff_t>(step_for(problem)), numbers_.end() - first);
    if (end != numbers_.end())  // Equal numbers stay together.
      end = *end == *first ? std::upper_bound(end, numbers_.end(), *first) : std::lower_bound(first, end, *end);
    ends_.push_back(static_cast<std::uint32_t>(end - numbers_.begin()));
    first = end;
  }
  rows_.resize(ends_.size() * problem.words());
  for (std::size_t block = 1; block < ends_.size(); ++block) {
    Word* row = &rows_[block * problem.words()];
    std::copy_n(row - problem.words(), problem.words(), row);
    for (std::size_t place = ends_[block - 1]; place < ends_[block]; ++place)
      row[slots_[place] / kWordBits] |= bit_of(slots_[place]);
  }
}

ThresholdIndex::Cut::Cut(const ThresholdIndex& index, Call call)
    : index_(&index), is_strict_(index.comparison_.op == Op::kLess) {
  const Instruction& comparison = index.comparison_;
  bound_ = sign_of(comparison) * index.problem_.scalar(sign_of(comparison) > 0 ? comparison.b : comparison.a, call);
  // A search without branches, since none could be foreseen.
  for (std::size_t half = std::bit_floor(index.firsts_.size()); half > 0; half /= 2) {
    const std::size_t tried = std::min(blocks_ + half, index.firsts_.size());
    blocks_ += (tried - blocks_) * static_cast<std::size_t>(passes(index.firsts_[tried - 1]));
  }
}

bool ThresholdIndex::Cut::keep_likely(std::span<Word> row) const {
  return most() == index_->problem_.slots ||
         (most() > 0 && combine(Logic::kBoth, row, &index_->rows_[blocks_ * row.size()]));
}

void ThresholdIndex::Cut::clear_rest(std::span<Word> row) const {
  const std::uint32_t* slots = index_->slots_.data();
  for (std::size_t end = most(); end > 0 && !passes(index_->numbers_[end - 1]); --end)
    row[slots[end - 1] / kWordBits] &= ~bit_of(slots[end - 1]);
}

const Instruction* ThresholdIndexes::comparison_in(std::uint32_t program) const {
  const Range steps = view_.programs[program].instructions;
  if (steps.count != 1) return nullptr;
  const Instruction& step = view_.instructions[steps.first];
  const auto [parameter, column] =
      std::minmax(step.a, step.b, [](Operand a, Operand b) { return a.source < b.source; });
  const bool is_threshold = (step.op == Op::kLess || step.op == Op::kLessOrEqual) &&
                            parameter.source == Source::kParameter && column.source == Source::kColumn;
  return is_threshold && std::ranges::count(problem_.moving_columns, column.index) == 0 ? &step : nullptr;
}

void ThresholdIndexes::note(FilterId filter) {
  constexpr std::size_t kRowsThatPay = 256;  // An index costs about as much as this many tests.
  if (view_.stride == kTileSlots) return;    // One tile is tested as soon as it is searched.
  by_program_.resize(problem_.programs.size());
  const Range own = view_.filter(filter).own;
  for (const Call& call : std::span(view_.calls + own.first, own.count)) {
    if (++by_program_[call.program].rows == kRowsThatPay) due_.push_back(call.program);
  }
}

std::vector<std::uint32_t> ThresholdIndexes::order_for(std::uint32_t program, const Instruction& comparison) {
  std::vector<std::uint32_t>& of_all = orders_[program];
  if (of_all.empty()) of_all = sorted_slots(view_of(problem_), comparison);
  if (part_ == nullptr) return of_all;
  std::vector<std::uint32_t> lanes(view_.slots + 1);
  std::size_t count = 0;
  for (const std::uint32_t slot : of_all) {
    lanes[count] = part_->lane_of(slot);
    count += part_->slots().contains(slot) ? 1U : 0U;
  }
  lanes.resize(count);
  return lanes;
}

void ThresholdIndexes::build_those_that_pay(Workers& workers) {
  constexpr std::size_t kMostBytes = std::size_t{64} << 20U;
  if (due_.empty()) return;
  std::erase_if(due_, [&](std::uint32_t program) {
    return comparison_in(program) == nullptr || (bytes_ += ThresholdIndex::bytes_for(view_)) > kMostBytes;
  });
  orders_.resize(problem_.programs.size());
  workers.for_each(due_.size(), [&](std::size_t i) {
    const Instruction& comparison = *comparison_in(due_[i]);
    by_program_[due_[i]].index = std::make_unique<ThresholdIndex>(view_, comparison, order_for(due_[i], comparison));
  });
  due_.clear();
}

}  // namespace updraft::kernels::cpu
