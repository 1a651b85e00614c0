#include "host/plan/engine/shortlists.hpp"

#include <algorithm>
#include <utility>

namespace updraft::plan {
namespace {

using kernels::SlotSet;

/// Older lists of a job, and older batches, are seldom of use.
constexpr std::size_t kMostLookedAt = 8;

bool has_any(Shortlists::List list, const SlotSet& slots) {
  return std::ranges::any_of(list, [&](std::uint32_t slot) { return slots.contains(slot); });
}

}  // namespace

Shortlists::Shortlists(Matrix& matrix, WillAsk will_ask)
    : matrix_(matrix), will_ask_(std::move(will_ask)), newest_(matrix.match_inputs().jobs.size(), kNoEntry) {}

std::optional<Shortlists::List> Shortlists::known(std::uint32_t job, const SlotSet& among, Order order) {
  ++question_;
  const Entry* entry = entry_that_tells(job, among, order);
  if (entry == nullptr) return std::nullopt;
  const List list = list_of(*entry);
  return has_any(list, among) ? list : List();
}

Shortlists::List Shortlists::find(std::uint32_t job, const SlotSet& among, Order order) {
  if (among.empty()) return {};
  if (const std::optional<List> list = known(job, among, order)) return *list;
  fetch(job, among, order);
  return list_of(entries_[newest_[job]]);
}

Shortlists::List Shortlists::list_of(const Entry& entry) const {
  const Batch& batch = batches_[entry.batch];
  const List places = List(batch.slots).subspan(std::size_t{entry.row} * batch.depth, batch.depth);
  if (places.back() != kernels::kNoSlot) return places;
  return {places.begin(), std::ranges::find(places, kernels::kNoSlot)};
}

bool Shortlists::is_whole(const Entry& entry) const { return list_of(entry).size() < batches_[entry.batch].depth; }

bool Shortlists::covers(Batch& batch, const SlotSet& among) const {
  if (std::exchange(batch.compared_in, question_) != question_) batch.covers = among.is_within(batch.among);
  return batch.covers;
}

const Shortlists::Entry* Shortlists::entry_that_tells(std::uint32_t job, const SlotSet& among, Order order) {
  std::uint32_t index = newest_[job];
  for (std::size_t seen = 0; index != kNoEntry && seen < kMostLookedAt; ++seen, index = entries_[index].older) {
    const Entry& entry = entries_[index];
    Batch& batch = batches_[entry.batch];
    const bool tells = has_any(list_of(entry), among)
                           ? order == Order::kAny || (batch.order == order && covers(batch, among))
                           : is_whole(entry) && covers(batch, among);
    if (tells) return &entry;
  }
  return nullptr;
}

/// A list that is nearly used up would soon cost a fetch of its own, so it is fetched again with the others.
bool Shortlists::is_provided_for(std::uint32_t job, const SlotSet& among, Order order, std::uint32_t depth) {
  const Entry* entry = entry_that_tells(job, among, order);
  if (entry == nullptr) return false;
  const auto is_left = [&](std::uint32_t slot) { return among.contains(slot); };
  return order == Order::kAny || is_whole(*entry) || std::ranges::count_if(list_of(*entry), is_left) >= depth / 4;
}

/// A batch that was used to its end is followed by a longer one. One whose slots were taken before that is followed by
/// a deeper one, or by a shorter one if it cannot go deeper.
Shortlists::Shape Shortlists::next_shape(std::uint32_t job, const SlotSet& among, Order order) {
  const kernels::BatchSize size = matrix_.batch_size();
  const std::uint32_t least_depth = order == Order::kAny ? size.depth / 2 : size.depth;
  // Deep lists spare calls but make each row dearer, which pays only where a call costs as much as many rows.
  const auto most_depth = std::clamp<std::uint32_t>(size.least_rows / 2, size.depth, kernels::kMaxTop);
  const auto within_bounds = [&](std::uint32_t rows, std::uint32_t depth) {
    return Shape{std::clamp(rows, size.least_rows, size.most_rows), std::clamp(depth, least_depth, most_depth)};
  };
  if (newest_[job] != kNoEntry) {
    const Entry& entry = entries_[newest_[job]];
    Batch& batch = batches_[entry.batch];
    if (batch.order == order && covers(batch, among) && !has_any(list_of(entry), matrix_.open_slots())) {
      if (batch.depth < most_depth) return within_bounds(entry.row, 2 * batch.depth);
      return {std::max(entry.row + entry.row / 2, most_depth), most_depth};
    }
  }
  for (std::size_t age = 0; age < std::min(batches_.size(), kMostLookedAt); ++age) {
    Batch& batch = batches_[batches_.size() - 1 - age];
    if (batch.order == order && job - batch.end_job < batch.rows && covers(batch, among)) {
      return within_bounds(2 * batch.rows, batch.depth);
    }
  }
  return within_bounds(0, 0);
}

void Shortlists::fetch(std::uint32_t first_job, const SlotSet& among, Order order) {
  constexpr std::size_t kJobsPerRow = 4;  // Bounds the search for jobs that need a list.
  const Shape shape = next_shape(first_job, among, order);
  if (bytes_ > matrix_.budget().bytes_of_cached_rows) forget();
  const std::size_t end = std::min(newest_.size(), first_job + kJobsPerRow * shape.rows);
  std::vector<std::uint32_t> jobs{first_job};
  std::uint32_t next = first_job + 1;
  for (; next < end && jobs.size() < shape.rows; ++next) {
    if (will_ask_(next) && !is_provided_for(next, among, order, shape.depth)) jobs.push_back(next);
  }
  Batch batch{among, order, next, shape.rows, shape.depth};
  batch.slots.resize(jobs.size() * shape.depth);
  matrix_.top(jobs, among, {shape.depth, batch.slots}, order);
  for (std::uint32_t row = 0; row < jobs.size(); ++row) {
    const auto index = static_cast<std::uint32_t>(entries_.size());
    entries_.push_back({static_cast<std::uint32_t>(batches_.size()), row, std::exchange(newest_[jobs[row]], index)});
  }
  bytes_ += among.words().size_bytes() + std::span(batch.slots).size_bytes() + jobs.size() * sizeof(Entry);
  batches_.push_back(std::move(batch));
}

void Shortlists::forget() {
  batches_.clear();
  entries_.clear();
  std::ranges::fill(newest_, kNoEntry);
  bytes_ = 0;
}

}  // namespace updraft::plan
