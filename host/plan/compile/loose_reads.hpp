#pragma once

#include <set>
#include <unordered_map>
#include <unordered_set>

#include "host/plan/sides.hpp"

namespace updraft::plan {

/// Whether an expression is `MY`, `TARGET`, `parent` or a chain of them, and so gives a whole ad.
[[nodiscard]] bool names_a_scope(const classad::Expr& expr);

/// Whether an expression has `eval(text)` or `TARGET[name]` in it.
[[nodiscard]] bool computes_a_name(const classad::Expr& expr);

/// What expressions may read when their scopes are not known: inside lists, nested ads, `eval` and the like.
/// Every name counts on both sides, with all that its definitions name in turn.
class LooseReads {
 public:
  /// `arena` takes the trees of the texts that `eval` may be given.
  LooseReads(const MatchInputs& match_inputs, base::Arena& arena) : match_inputs_(match_inputs), arena_(arena) {}

  /// How a string that is known only at run time gets used.
  enum class Use : bool { kAsName, kAsExpression };

  void add(const classad::Expr& expr) { pending_.push_back(&expr); }
  void add(const classad::Name& name);
  void add(const classad::Value& computed, Use use);

  /// If a computed name cannot be told, this is every attribute of both ads.
  [[nodiscard]] Reads close();
  /// After `close`: all that were met, whether or not an ad has them.
  [[nodiscard]] const std::unordered_set<classad::Name, classad::Name::Hash>& names() const { return names_; }

 private:
  void visit(const classad::Expr& expr);
  void visit_key(const classad::Expr& key, Use use);
  void follow_keys();
  [[nodiscard]] std::vector<const classad::Expr*> definitions(const classad::Name& name) const;

  MatchInputs match_inputs_;
  base::Arena& arena_;
  Reads reads_;
  bool reads_everything_ = false;
  std::vector<const classad::Expr*> pending_;
  std::unordered_set<classad::Name, classad::Name::Hash> names_;
  std::unordered_multimap<classad::Name, const classad::Expr*, classad::Name::Hash> nested_definitions_;
  std::vector<std::pair<classad::Name, Use>> keys_;  // Attributes whose values get used.
  std::set<std::string, std::less<>> evaluated_texts_;
};

}  // namespace updraft::plan
