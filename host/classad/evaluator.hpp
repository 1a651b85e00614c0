#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "host/base/arena.hpp"
#include "host/classad/ad.hpp"
#include "host/classad/operators.hpp"

namespace updraft::classad {

/// Seconds since 1970. The evaluator reads no clock: `time()` is what it was given.
enum class Epoch : std::int64_t {};

class UserMaps;

/// All that an evaluation may know beside its two ads.
struct EvalGlobals {
  EvalGlobals(Epoch time, const UserMaps* maps = nullptr) : now(time), user_maps(maps) {}

  Epoch now;
  const UserMaps* user_maps;  ///< Borrowed. May be null.
};

/// Where an expression is evaluated.
struct Context {
  const Scope* current;  ///< Where its names are looked up.
  const Scope* written;  ///< Where it stands. The two differ for list elements that a function evaluates.

  static Context of(const Scope& scope) { return {&scope, &scope}; }
};

/// Two ads, each the TARGET of the other.
class MatchedAds {
 public:
  MatchedAds(const Ad& first, const Ad& second)
      : first_{.ad = &first, .fallback = &second_}, second_{.ad = &second, .fallback = &first_} {}
  MatchedAds(const MatchedAds&) = delete;
  MatchedAds& operator=(const MatchedAds&) = delete;
  ~MatchedAds() = default;

  [[nodiscard]] const Scope& first() const { return first_; }
  [[nodiscard]] const Scope& second() const { return second_; }

 private:
  Scope first_;
  Scope second_;
};

/// The reference evaluator: a plain walk of the tree, against which every shortcut is tested. One thread each.
class Evaluator {
 public:
  /// A definition, and the ad that holds it.
  struct Found {
    const Expr* expr = nullptr;
    const Scope* scope = nullptr;
  };

  explicit Evaluator(EvalGlobals globals) : globals_(globals) { restart(); }

  /// Ends the life of all earlier results and renews the limits. Call it between unrelated evaluations.
  void restart();

  /// Restarts, and evaluates `expr` in `my`. Only the type of a list or an ad in the result may be read.
  Value evaluate(const Expr& expr, const Ad& my, const Ad& target);

  Value evaluate(const Expr& expr, Context context);
  /// Evaluates a definition in its own ad. An absent one is undefined.
  Value evaluate(Found found);
  /// The definition that a reference or a selection names, if there is one.
  Found definition(const Expr& reference, Context context);

  /// Applies any operator. `operand(i)` evaluates one of its `count` operands.
  template <class Operand>
  Value operate(Operator op, std::size_t count, const Operand& operand) {
    if (op != Operator::kSubscript) return apply_lazily(op, count, operand);
    const Value base = operand(0);
    return base.is_aborted() ? base : subscript(base, operand(1));
  }

  // For the built-in functions.
  [[nodiscard]] const EvalGlobals& globals() const { return globals_; }
  /// A function takes off what it does itself. Below 0, the evaluation is aborted.
  [[nodiscard]] std::int64_t& steps_left() { return steps_left_; }
  [[nodiscard]] base::Arena& arena() { return arena_; }
  Value make_string(std::string_view text);
  Value make_list(std::span<const Value> elements, Value::ListKind kind = Value::ListKind::kComputed);

 private:
  Value dispatch(const Expr& expr, Context context);
  Value subscript(const Value& base, const Value& index);
  Value select(const Value& base, const Name& name, Context context);
  Found look_up(const Name& name, const Scope& start);
  Found look_up_unscoped(const Name& name, const Scope& start);

  EvalGlobals globals_;
  base::Arena arena_;
  std::int64_t steps_left_ = 0;
  int depth_ = 0;
  int reference_depth_ = 0;
};

}  // namespace updraft::classad
