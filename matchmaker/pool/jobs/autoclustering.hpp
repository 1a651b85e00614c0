#pragma once

#include "host/plan/autocluster/autoclusters.hpp"
#include "matchmaker/pool/slots/pool.hpp"

namespace updraft::pool {

/// Idle jobs before the candidates and the policy that tell them apart.
class Autoclustering {
 public:
  /// It borrows from `pool` and `policy`.
  Autoclustering(ads::AdList idle, const Pool& pool, const policy::Policy& policy, classad::EvalGlobals globals);

  [[nodiscard]] plan::Autoclusters fold(kernels::Workers& workers) const {
    return autoclusters(match_inputs(), questions_, significance_, workers);
  }
  /// They live as long as this does.
  [[nodiscard]] std::vector<plan::Splitter> splitters() const {
    return splitters_of(match_inputs(), questions_, significance_);
  }
  [[nodiscard]] plan::MatchInputs match_inputs() const { return {idle_, candidates_, globals_}; }

 private:
  plan::Significance significance_;
  plan::Questions questions_;
  ads::AdList idle_;
  ads::AdList candidates_;
  classad::EvalGlobals globals_;
};

}  // namespace updraft::pool
