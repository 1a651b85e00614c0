#include "host/plan/engine/moving_values.hpp"

#include <algorithm>
#include <utility>

namespace updraft::plan {
namespace {

bool is_same(double a, double b) { return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b); }

}  // namespace

MovingValues::MovingValues(std::span<const MovingNumber> numbers, Plan& plan, kernels::Solver& solver)
    : followed_(base::mapped(numbers, [](const MovingNumber& number) { return Followed{number}; })),
      problem_(plan.problem),
      solver_(solver),
      row_(plan.problem.words()) {
  for (const auto& [index, operand] : plan.moving_operands) {
    Followed& followed = followed_[index];
    const ads::Column& column = *followed.number.column;
    followed.by_code.assign(column.code_count(), std::nan(""));
    followed.by_code[ads::kAbsent] = followed.number.low;  // Programs know which ads lack the attribute.
    if (followed.number.side == Side::kJob) {
      followed.values = &plan.problem.scalars[operand.index];
      continue;
    }
    followed.values = &plan.problem.columns[operand.index * kernels::padded(problem_.slots)];
    followed.has_moved.resize(column.code_count());
    followed.slots_by_code.resize(column.code_count());
    column.codes().for_each_present([&](std::uint32_t slot, ads::Code code) {
      if (followed.slots_by_code[code].empty()) ++followed.unexpected;
      followed.slots_by_code[code].push_back(slot);
    });
  }
}

void MovingValues::move(std::size_t number, ads::Code code, double value) {
  Followed& followed = followed_[number];
  if (followed.values == nullptr || code == ads::kAbsent || code >= followed.by_code.size()) return;
  const bool is_expected = followed.number.expects(value);
  if (followed.number.type == classad::Type::kInteger) value += 0;  // No integer is -0.
  const double old = std::exchange(followed.by_code[code], is_expected ? value : std::nan(""));
  if (followed.number.side == Side::kJob || followed.slots_by_code[code].empty() || is_same(old, value)) return;
  followed.unexpected = followed.unexpected + (is_expected ? 0 : 1) - (std::isnan(old) ? 1 : 0);
  if (!followed.has_moved[code]) followed.moved.push_back(code);
  followed.has_moved[code] = true;
}

bool MovingValues::write(Followed& followed, std::uint32_t ad) {
  const double value = followed.by_code[followed.number.column->codes()[ad]];
  double& entry = followed.values[followed.number.side == Side::kSlot ? ad : 0];
  is_solver_behind_ = !is_same(std::exchange(entry, value), value) || is_solver_behind_;
  return !std::isnan(value);
}

bool MovingValues::write_moved(Followed& followed) {
  if (followed.unexpected > 0) return false;
  for (const ads::Code code : followed.moved) {
    for (const std::uint32_t slot : followed.slots_by_code[code]) followed.values[slot] = followed.by_code[code];
    followed.has_moved[code] = false;
    is_solver_behind_ = true;
  }
  followed.moved.clear();
  return true;
}

std::optional<double> MovingValues::value(const MovingCall& call, Pair pair) {
  const auto is_written = [&](std::size_t index) {
    return write(followed_[index], pair[followed_[index].number.side]);
  };
  if (!all_of(call.numbers, is_written)) return std::nullopt;
  return value_at(view_of(problem_), problem_.calls[call.call], pair.slot);
}

bool MovingValues::prepare(NumberSet numbers, std::uint32_t job) {
  const bool is_ready = all_of(numbers, [&](std::size_t index) {
    Followed& followed = followed_[index];
    return followed.number.side == Side::kJob ? write(followed, job) : write_moved(followed);
  });
  if (is_ready && std::exchange(is_solver_behind_, false)) solver_.refresh();
  return is_ready;
}

bool MovingValues::keep_passing(const MovingCall& clause, std::uint32_t job, kernels::SlotSet& slots) {
  if (!prepare(clause.numbers, job)) return false;
  solver_.match({&clause.filter, 1}, slots, row_);
  slots = kernels::SlotSet(row_);
  return true;
}

}  // namespace updraft::plan
