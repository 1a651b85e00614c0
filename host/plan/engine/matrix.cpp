#include "host/plan/engine/matrix.hpp"

#include <algorithm>
#include <cstring>

namespace updraft::plan {

using kernels::SlotSet;
using kernels::Word;

Matrix::Matrix(const MatchInputs& match_inputs, Questions questions, const Engine& engine, Moving moving)
    : budget_(engine.budget),
      questions_(std::move(questions)),
      binder_(match_inputs),
      plan_(make_plan(binder_, questions_,
                      engine.budget.takes_shortcuts ? moving.numbers : std::span<const MovingNumber>(), engine.workers,
                      engine.budget)),
      solver_(engine.backend.load(plan_.problem)),
      moving_(moving.numbers, plan_, *solver_),
      deferred_(match_inputs, std::move(moving.amend), moving_, engine.budget.takes_shortcuts),
      all_slots_(SlotSet::all(match_inputs.slots.size())),
      no_slots_(SlotSet::none(match_inputs.slots.size())),
      open_(all_slots_),
      most_cached_rows_(engine.budget.bytes_of_cached_rows / (plan_.problem.words() * sizeof(Word)) + 1),
      strides_(questions_.conditions.size()),
      cached_rows_(plan_.tests.size()) {}

SlotSet Matrix::likely_passing(std::size_t condition, std::uint32_t job, SlotSet among) {
  deferred_.note_moves();
  if (among.empty()) return among;
  among &= kernel_row(condition, job);
  for (const Deferred& clause : test_of(condition, job).deferred) deferred_.keep_likely_passing(clause, job, among);
  return among;
}

SlotSet Matrix::passing_dear_clauses(std::size_t condition, std::uint32_t job, SlotSet among) {
  for (const Deferred& clause : test_of(condition, job).deferred) {
    if (deferred_.is_dear(clause)) deferred_.keep_passing(clause, job, among);
  }
  return among;
}

bool Matrix::has_dear_clauses(std::size_t condition, std::uint32_t job) {
  return std::ranges::any_of(test_of(condition, job).deferred,
                             [&](const Deferred& one) { return deferred_.is_dear(one); });
}

bool Matrix::passes_dear_clauses(std::size_t condition, Pair pair) {
  return std::ranges::all_of(test_of(condition, pair.job).deferred, [&](const Deferred& clause) {
    return !deferred_.is_dear(clause) || deferred_.passes(clause, pair);
  });
}

bool Matrix::keep_passing_in_kernels(std::size_t condition, std::uint32_t job, SlotSet& slots) {
  bool has_run_all = true;
  for (const Deferred& clause : test_of(condition, job).deferred)
    has_run_all = clause.moving && moving_.keep_passing(*clause.moving, job, slots) && has_run_all;
  return has_run_all;
}

std::optional<bool> Matrix::passes_by_programs(std::size_t condition, Pair pair) {
  if (!kernel_row(condition, pair.job).contains(pair.slot)) return false;
  std::optional<bool> passes = true;
  for (const Deferred& clause : test_of(condition, pair.job).deferred) {
    const std::optional<double> value = !clause.term->reads.moving() ? kernels::truth(deferred_.passes(clause, pair))
                                        : clause.moving              ? moving_.value(*clause.moving, pair)
                                                                     : std::nullopt;
    if (value == 0) return false;
    if (!value) passes.reset();
  }
  return passes;
}

bool Matrix::any_passing(std::size_t condition, std::uint32_t job, SlotSet among) {
  return likely_passing(condition, job, std::move(among)).any_of([&](std::uint32_t slot) {
    return passes_dear_clauses(condition, {job, slot});
  });
}

void Matrix::open_only(SlotSet slots) {
  if (!slots.is_within(open_)) {
    ++reopenings_;
    std::ranges::fill(cached_rows_, nullptr);
    rows_.clear();
  }
  open_ = std::move(slots);
}

void Matrix::forget_rows() {
  std::ranges::replace_if(cached_rows_, [&](const SlotSet* row) { return row != &no_slots_; }, nullptr);
  rows_.clear();
}

const SlotSet& Matrix::kernel_row(std::size_t condition, std::uint32_t job) {
  const auto filter = static_cast<std::size_t>(plan_.filters[condition][job]);
  if (cached_rows_[filter] == nullptr) work_ahead(condition, job);
  return *cached_rows_[filter];
}

void Matrix::add_unless_cached(kernels::FilterId filter, std::vector<kernels::FilterId>& wanted) const {
  if (cached_rows_[static_cast<std::size_t>(filter)] == nullptr) wanted.push_back(filter);
}

/// A batch must leave room in the cache for the rows of the other conditions.
std::size_t Matrix::most_rows() const {
  return std::min<std::size_t>(batch_size().most_rows, most_cached_rows_ / (2 * strides_.size()) + 1);
}

void Matrix::work_ahead(std::size_t condition, std::uint32_t first_job) {
  const std::uint32_t least = batch_size().least_rows;
  Stride& stride = strides_[condition];
  const bool goes_on = first_job - stride.end < 2 * least;
  stride.length = std::min<std::size_t>(std::max<std::size_t>(goes_on ? 2 * stride.length : 0, least), most_rows());
  // Jobs without a deferred clause often need no row, so only another such job asks for theirs.
  const auto has_deferred = [&](std::uint32_t job) { return !test_of(condition, job).deferred.empty(); };
  std::vector<kernels::FilterId> wanted;
  for (stride.end = first_job; stride.end < match_inputs().jobs.size() && wanted.size() < stride.length; ++stride.end) {
    if (has_deferred(stride.end) || !has_deferred(first_job))
      add_unless_cached(plan_.filters[condition][stride.end], wanted);
  }
  compute_rows(std::move(wanted));
}

void Matrix::prepare(std::size_t condition, std::span<const std::uint32_t> jobs) {
  std::vector<kernels::FilterId> wanted;
  for (const std::uint32_t job : jobs) add_unless_cached(plan_.filters[condition][job], wanted);
  if (!wanted.empty()) compute_rows(std::move(wanted));
}

void Matrix::compute_rows(std::vector<kernels::FilterId> wanted) {
  std::ranges::sort(wanted);
  wanted.erase(std::ranges::unique(wanted).begin(), wanted.end());
  if (rows_.size() + wanted.size() > most_cached_rows_) forget_rows();
  const std::size_t words = plan_.problem.words();
  batch_.resize(std::max(batch_.size(), wanted.size() * words));
  solver_->match(wanted, open_, std::span(batch_).first(wanted.size() * words));
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const std::span<const Word> row = std::span(batch_).subspan(i * words, words);
    const bool is_empty = std::memcmp(row.data(), no_slots_.words().data(), row.size_bytes()) == 0;
    cached_rows_[static_cast<std::size_t>(wanted[i])] = is_empty ? &no_slots_ : &rows_.emplace_back(row);
  }
}

std::optional<double> Matrix::key_by_program(std::size_t index, Pair pair) {
  const RowKey& key = order_of(pair.job).keys[index];
  if (key.route == RowKey::Route::kUniform) return key.uniform;
  if (key.route == RowKey::Route::kKernel)
    return value_at(view_of(plan_.problem), plan_.problem.calls[key.index], pair.slot);
  const Deferred& deferred = plan_.deferred_keys[key.index];
  if (!deferred.term->reads.moving()) return deferred_.key(deferred, questions_.keys[index].kind, pair);
  return deferred.moving ? moving_.value(*deferred.moving, pair) : std::nullopt;
}

std::optional<kernels::Ranked> Matrix::keyed_by_programs(Pair pair) {
  kernels::Ranked entry{.slot = pair.slot};
  for (std::size_t index = 0; index < questions_.keys.size(); ++index) {
    const std::optional<double> value = key_by_program(index, pair);
    if (!value) return std::nullopt;
    entry.keys[index] = *value;
  }
  return entry;
}

/// If the kernels can give the key, they are ready for that call.
std::optional<std::uint32_t> Matrix::call_for(const RowKey& key, std::uint32_t job) {
  if (key.route == RowKey::Route::kKernel) return key.index;
  if (key.route == RowKey::Route::kUniform) return std::nullopt;
  const std::optional<MovingCall>& moving = plan_.deferred_keys[key.index].moving;
  return moving && moving_.prepare(moving->numbers, job) ? std::optional(moving->call) : std::nullopt;
}

std::vector<kernels::Ranked> Matrix::keyed(std::uint32_t job, const SlotSet& slots) {
  deferred_.note_moves();
  std::vector<kernels::Ranked> result;
  result.reserve(slots.size());
  slots.for_each([&](std::uint32_t slot) { result.push_back({.slot = slot}); });
  std::vector<double> values(result.empty() ? 0 : plan_.problem.slots);
  for (std::size_t index = 0; index < questions_.keys.size() && !result.empty(); ++index) {
    const RowKey& key = order_of(job).keys[index];
    const std::optional<std::uint32_t> call = call_for(key, job);
    if (call) solver_->ranks(*call, values);
    for (kernels::Ranked& entry : result) {
      entry.keys[index] =
          call ? values[entry.slot]
          : key.route == RowKey::Route::kUniform
              ? key.uniform
              : deferred_.key(plan_.deferred_keys[key.index], questions_.keys[index].kind, {job, entry.slot});
    }
  }
  return result;
}

std::vector<kernels::Ranked> Matrix::ranked(std::uint32_t job, const SlotSet& slots, std::size_t most) {
  std::vector<kernels::Ranked> result = keyed(job, slots);
  if (most < result.size()) {
    std::ranges::nth_element(result, result.begin() + static_cast<std::ptrdiff_t>(most), kernels::Precedes());
    result.resize(most);
  }
  std::ranges::sort(result, kernels::Precedes());
  return result;
}

std::optional<std::vector<std::uint32_t>> Matrix::top_of_one(std::uint32_t job, const SlotSet& among,
                                                             std::size_t most) {
  if (order_of(job).needs_reference || !moving_.prepare(order_of(job).moving, job)) return std::nullopt;
  std::vector<std::uint32_t> slots(most);
  top({&job, 1}, among, {most, slots});
  std::erase(slots, kernels::kNoSlot);
  return slots;
}

void Matrix::top(std::span<const std::uint32_t> jobs, const SlotSet& among, kernels::Lists lists, Order order) {
  const auto queries = base::mapped(jobs, [&](std::uint32_t job) -> kernels::Query {
    return {plan_.filters[kMatches][job], order == Order::kAny ? kernels::Range() : order_of(job).kernel_keys};
  });
  solver_->top(queries, among, lists);
}

bool Matrix::depends_on(std::uint32_t job, const classad::Name& name) const {
  const BySide<const ads::Column*> columns{match_inputs().jobs.column(name), match_inputs().slots.column(name)};
  const auto reads_it = [&](const Deferred& deferred) {
    return std::ranges::any_of(
        kBothSides, [&](Side side) { return std::ranges::binary_search(deferred.term->reads[side], columns[side]); });
  };
  for (std::size_t condition = 0; condition < plan_.filters.size(); ++condition) {
    if (std::ranges::any_of(test_of(condition, job).deferred, reads_it)) return true;
  }
  return std::ranges::any_of(order_of(job).keys, [&](const RowKey& key) {
    return key.route == RowKey::Route::kDeferred && reads_it(plan_.deferred_keys[key.index]);
  });
}

}  // namespace updraft::plan
