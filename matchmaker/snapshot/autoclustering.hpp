#pragma once

#include "host/plan/autoclusters.hpp"
#include "matchmaker/snapshot/pool.hpp"

namespace updraft::snapshot {

/// Idle jobs before the offers and the policy that tell them apart.
class Autoclustering {
 public:
  /// It borrows from `pool` and `policy`.
  Autoclustering(ads::AdList idle, const Pool& pool, const policy::Policy& policy, classad::World world);

  [[nodiscard]] plan::Autoclusters fold(kernels::Workers& workers) const {
    return autoclusters(market(), questions_, significance_, workers);
  }
  /// They live as long as this does.
  [[nodiscard]] std::vector<plan::Splitter> splitters() const {
    return splitters_of(market(), questions_, significance_);
  }
  [[nodiscard]] plan::Market market() const { return {idle_, offers_, world_}; }

 private:
  plan::Significance significance_;
  plan::Questions questions_;
  ads::AdList idle_;
  ads::AdList offers_;
  classad::World world_;
};

}  // namespace updraft::snapshot
