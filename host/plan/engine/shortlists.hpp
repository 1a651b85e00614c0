#pragma once

#include "host/plan/engine/matrix.hpp"

namespace updraft::plan {

/// The first few slots that each job's filter passes, fetched for a batch of jobs at a time.
///
/// A list is fetched among some slots, and answers for any part of them: until its slots are gone, or for good if it
/// had room to spare. So neither bit rows nor ranks have to leave the back end.
class Shortlists {
 public:
  /// It has a slot that was asked for, and maybe others. It is empty if the filter passes none of them. It lives until
  /// the next fetch.
  using List = std::span<const std::uint32_t>;
  /// Whether a job is likely to ask. It must have no deferred key.
  using WillAsk = std::function<bool(std::uint32_t)>;

  Shortlists(Matrix& matrix, WillAsk will_ask);

  /// Nothing if no list can tell.
  [[nodiscard]] std::optional<List> known(std::uint32_t job, const kernels::SlotSet& among, Order order);
  /// If it has to fetch, it does so for the next jobs too, among the same slots.
  [[nodiscard]] List find(std::uint32_t job, const kernels::SlotSet& among, Order order);

 private:
  static constexpr std::uint32_t kNoEntry = UINT32_MAX;

  struct Batch {
    kernels::SlotSet among;
    Order order;
    std::uint32_t end_job;
    std::uint32_t rows;
    std::uint32_t depth;
    std::vector<std::uint32_t> slots{};
    std::uint64_t compared_in = 0;  ///< The question for which `covers` holds.
    bool covers = false;
  };

  /// One job's list in one batch.
  struct Entry {
    std::uint32_t batch;
    std::uint32_t row;
    std::uint32_t older;
  };

  struct Shape {
    std::uint32_t rows;
    std::uint32_t depth;
  };

  [[nodiscard]] List list_of(const Entry& entry) const;
  /// It has all the slots of its batch that pass.
  [[nodiscard]] bool is_whole(const Entry& entry) const;
  [[nodiscard]] bool covers(Batch& batch, const kernels::SlotSet& among) const;
  [[nodiscard]] const Entry* entry_that_tells(std::uint32_t job, const kernels::SlotSet& among, Order order);
  [[nodiscard]] bool is_provided_for(std::uint32_t job, const kernels::SlotSet& among, Order order,
                                     std::uint32_t depth);
  [[nodiscard]] Shape next_shape(std::uint32_t job, const kernels::SlotSet& among, Order order);
  void fetch(std::uint32_t first_job, const kernels::SlotSet& among, Order order);
  void forget();

  Matrix& matrix_;
  WillAsk will_ask_;
  std::vector<Batch> batches_;
  std::vector<Entry> entries_;
  std::vector<std::uint32_t> newest_;  // By job.
  std::uint64_t question_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace updraft::plan
