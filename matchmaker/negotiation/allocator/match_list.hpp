#pragma once

#include <boost/container/deque.hpp>

#include "host/plan/engine/ranking.hpp"
#include "matchmaker/pool/ids.hpp"

namespace updraft::negotiation {

/// The slots that one autocluster may take, best first. It sorts no more of them than are asked for.
class MatchList {
 public:
  /// Gives the best `most` of some slots, or else all of them, with their keys and in any order.
  using Best = std::function<std::vector<kernels::Ranked>(const kernels::SlotSet& among, std::size_t most)>;

  /// An empty one. Only `pop` may be called.
  MatchList() = default;
  /// `likely` is as for `plan::Ranking::best_first`.
  MatchList(plan::Ranking& ranking, AutoclusterId job, kernels::SlotSet slots, kernels::SlotSet likely);
  /// The job's matches in `among`, which are found only as they come up. For a job that `needs_no_row`.
  MatchList(plan::Ranking& ranking, AutoclusterId job, kernels::SlotSet among);
  /// A list that knows its slots' keys, so that one can be put back.
  MatchList(kernels::SlotSet slots, Best best);

  /// All that are left. It may cost the job's bit row.
  [[nodiscard]] const kernels::SlotSet& slots();

  /// Takes the first slot off.
  [[nodiscard]] std::optional<std::uint32_t> pop();
  /// Takes off all but `kept`.
  void keep_only(const kernels::SlotSet& kept) { slots_ &= kept; }

  /// HTCondor's way with a carved slot: from the front, it moves behind each entry that it beats.
  /// Only those count for which `belongs` holds.
  void put_back(const kernels::Ranked& entry, const std::function<bool(std::uint32_t)>& belongs);

 private:
  std::uint32_t first_of_entries();
  [[nodiscard]] bool has_top();
  void drop_top();
  std::optional<std::uint32_t> first_in_order();

  kernels::SlotSet slots_;
  bool all_match_ = true;
  // The entries, in their order. One that is put back stops at the first of the heap, or beats them all.
  boost::container::deque<kernels::Ranked> front_;  // Unlike the standard one, it takes no memory while it is empty.
  std::vector<kernels::Ranked> heap_;
  boost::container::deque<kernels::Ranked> back_;
  Best best_;
  kernels::SlotSet unfetched_;  // They follow those in the heap.
  std::size_t fetches_ = 0;
  plan::Ranking* ranking_ = nullptr;
  std::uint32_t job_ = 0;
  kernels::SlotSet likely_;
  plan::Ranking::Slots order_;
  std::span<const std::uint32_t> rest_;  // Of the order.
  std::size_t popped_ = 0;
};

}  // namespace updraft::negotiation
