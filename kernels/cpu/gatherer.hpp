#pragma once

#include "kernels/cpu/tile_solver.hpp"

namespace updraft::kernels::cpu {

/// Keeps a part of the slots for one kind of question. As a cycle takes slots off offer, tiles thin out. Once that has
/// wasted as much as gathering the rest would cost, this gathers all that the latest questions were about.
class Gatherer {
 public:
  Gatherer(const Problem& problem, Workers& workers, ThresholdOrders& orders, TileSolver& whole)
      : problem_(problem), workers_(workers), orders_(orders), whole_(whole) {}

  void forget() { part_.reset(); }

  /// `first_key` is the program by which the rows are ranked, if they are.
  [[nodiscard]] TileSolver& solver_for(std::size_t rows, const SlotSet& offered,
                                       std::optional<std::uint32_t> first_key = {});

 private:
  /// The questions since some time.
  struct Lately {
    SlotSet offered;
    std::size_t rows = 0;
    std::size_t tiles = 0;  ///< That their rows went through.
  };

  [[nodiscard]] TileSolver& covering(const SlotSet& offered) {
    return part_ && part_->covers(offered) ? *part_ : whole_;
  }
  [[nodiscard]] bool repays_gathering(std::size_t rows, const SlotSet& offered, bool in_zones);

  const Problem& problem_;
  Workers& workers_;
  ThresholdOrders& orders_;
  TileSolver& whole_;
  std::unique_ptr<TileSolver> part_;
  Lately lately_;
};

}  // namespace updraft::kernels::cpu
