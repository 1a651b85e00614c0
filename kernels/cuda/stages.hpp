// The bodies of the device kernels. Consecutive indices take consecutive slots, so that columns are read coalesced.
//
// Top-k needs no matrix of ranks. A row's slots are dealt into stripes, and:
//   1. `BestOfStripe` finds the best slot of each stripe, and the row's stripes are sorted by it.
//   2. The best k slots all lie in the first k stripes, and none is worse than the best of the k-th.
//      `GatherFinalists` reads those stripes again and keeps such slots, usually a few more than k.
//   3. `PlaceFinalists` counts the finalists that precede each one, which gives its place.
#pragma once

#include "kernels/decay.hpp"
#include "kernels/element.hpp"

namespace updraft::kernels::device {

inline constexpr std::uint32_t kStripes = 256;

struct SharedTest {
  ProblemView problem;

  UPDRAFT_HD bool operator()(std::size_t test, std::size_t slot, Registers registers) const {
    return run(problem, problem.shared_tests[test], slot, registers) != 0;
  }
};

struct Passes {
  ProblemView problem;
  const FilterId* filters;
  const Word* offered;

  UPDRAFT_HD bool operator()(std::size_t row, std::size_t slot, Registers registers) const {
    return passes(problem, filters[row], offered, slot, registers);
  }
};

struct RankOfSlot {
  ProblemView problem;
  std::uint32_t call;
  double* values;

  UPDRAFT_HD void operator()(std::size_t /*row*/, std::size_t slot, Registers registers) const {
    values[slot] = run(problem, problem.calls[call], slot, registers);
  }
};

/// What the stages of top-k share. Each array has a part for each row of the batch.
struct TopBatch {
  ProblemView problem;
  const Query* queries;
  const Word* offered;
  std::size_t k;
  Ranked* stripe_bests;
  Ranked* finalists;
  std::uint32_t* finalist_counts;
  Pick* picks;

  [[nodiscard]] UPDRAFT_HD std::size_t stripe_length() const { return problem.stride / kStripes; }
  [[nodiscard]] UPDRAFT_HD std::size_t most_finalists() const { return k * stripe_length(); }

  /// The slot with its keys, or `kNoSlot` if it does not pass.
  [[nodiscard]] UPDRAFT_HD Ranked candidate(std::size_t row, std::size_t slot, Registers registers) const {
    const Query query = queries[row];
    return passes(problem, query.filter, offered, slot, registers) ? rank(problem, query.keys, slot, registers)
                                                                   : Ranked();
  }
};

struct BestOfStripe {
  TopBatch batch;

  UPDRAFT_HD void operator()(std::size_t row, std::size_t stripe, Registers registers) const {
    Ranked best;
    for (std::size_t slot = stripe; slot < batch.problem.slots; slot += kStripes) {
      const Ranked candidate = batch.candidate(row, slot, registers);
      if (Precedes()(candidate, best)) best = candidate;
    }
    batch.stripe_bests[row * kStripes + stripe] = best;
  }
};

struct GatherFinalists {
  TopBatch batch;

  UPDRAFT_HD void operator()(std::size_t row, std::size_t index, Registers registers) const {
    const Ranked* bests = batch.stripe_bests + row * kStripes;
    const std::uint32_t leader = bests[index % batch.k].slot;
    if (leader == kNoSlot) return;
    const Ranked candidate = batch.candidate(row, index / batch.k * kStripes + leader % kStripes, registers);
    if (candidate.slot == kNoSlot || Precedes()(bests[batch.k - 1], candidate)) return;
#ifdef __CUDA_ARCH__
    const std::uint32_t place = atomicAdd(batch.finalist_counts + row, 1U);
#else
    const std::uint32_t place = batch.finalist_counts[row]++;
#endif
    batch.finalists[row * batch.most_finalists() + place] = candidate;
  }
};

struct PlaceFinalists {
  TopBatch batch;

  UPDRAFT_HD void operator()(std::size_t row, std::size_t lane, Registers /*registers*/) const {
    const Ranked* finalists = batch.finalists + row * batch.most_finalists();
    const std::size_t count = batch.finalist_counts[row];
    if (lane >= count) batch.picks[row * batch.k + lane] = Pick();
    for (std::size_t mine = lane; mine < count; mine += batch.k) {
      const Ranked finalist = finalists[mine];
      std::size_t place = 0;
      for (std::size_t other = 0; other < count; ++other) place += Precedes()(finalists[other], finalist) ? 1U : 0U;
      if (place < batch.k) batch.picks[row * batch.k + place] = {finalist.keys[0], finalist.slot};
    }
  }
};

struct Decay {
  double retention;

  UPDRAFT_HD double operator()(double priority, double usage) const { return decayed(priority, usage, retention); }
};

}  // namespace updraft::kernels::device
