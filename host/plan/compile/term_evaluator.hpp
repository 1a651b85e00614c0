#pragma once

#include <deque>

#include "host/plan/compile/term.hpp"
#include "host/plan/equivalence_classes.hpp"
#include "kernels/workers.hpp"

namespace updraft::plan {

/// A job and a slot, by their indices in the match inputs.
using Pair = BySide<std::uint32_t>;

/// Evaluates a term for one pair at a time, with the reference evaluator's own operators and functions.
/// A result lives until the next call, and only the type of a list or an ad may be read. One thread each.
class TermEvaluator {
 public:
  explicit TermEvaluator(const MatchInputs& match_inputs)
      : match_inputs_(match_inputs), evaluator_(match_inputs.globals) {}

  /// A side without ads is taken as one empty ad.
  [[nodiscard]] classad::Value evaluate(const Term& term, Pair pair);
  /// With the pair's ads as given, which hold the present values of the moving attributes.
  [[nodiscard]] classad::Value evaluate(const Term& term, Pair pair, const classad::Ad& job, const classad::Ad& slot);

 private:
  classad::Value walk(const Term& term);

  MatchInputs match_inputs_;
  classad::Evaluator evaluator_;
  Pair pair_{};
  BySide<const classad::Scope*> scopes_{};
};

/// A value for each of some ads. Equal scalars share a code.
struct ValueColumn {
  std::vector<std::uint32_t> codes;
  std::vector<classad::Value> values;
  std::shared_ptr<std::deque<base::Arena>> strings = std::make_shared<std::deque<base::Arena>>();

  [[nodiscard]] const classad::Value& operator[](std::size_t index) const { return values[codes[index]]; }
};

/// The classes of the ads at `indices` of one side that agree on all that `reads` has of that side.
[[nodiscard]] EquivalenceClasses classes_by(const Reads& reads, Side side, std::span<const std::uint32_t> indices);

/// Whether equal values must get one code. That takes longer than all else where nearly each ad has its own number.
enum class Codes : bool { kByValue, kByInput };

/// The values of a term that reads only `side`, for the ads at `indices`. It is evaluated once per distinct input.
[[nodiscard]] ValueColumn tabulate(const MatchInputs& match_inputs, const Term& term, Side side,
                                   std::span<const std::uint32_t> indices, kernels::Workers* workers = nullptr,
                                   Codes codes = Codes::kByValue);

}  // namespace updraft::plan
