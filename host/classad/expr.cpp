#include "host/classad/expr.hpp"

#include <algorithm>

namespace updraft::classad {

bool same_tree(const Expr& left, const Expr& right) {
  // Spelling counts: `string({a})` and `versionlt(a, b)` both depend on it.
  return left.kind == right.kind && left.op == right.op && left.salt == right.salt && left.value == right.value &&
         left.name.spelling() == right.name.spelling() &&
         std::ranges::equal(left.children, right.children, [](auto* a, auto* b) { return same_tree(*a, *b); });
}

std::size_t hash_tree(const Expr& expr) {
  std::size_t hash = mix_hash(hash_value(expr.value), hash_value(expr.name) + static_cast<std::size_t>(expr.op));
  for (const Expr* child : expr.children) hash = mix_hash(hash, hash_tree(*child));
  return hash;
}

bool prints_before(const Name& left, const Name& right) {
  const std::string_view a = left.spelling();
  const std::string_view b = right.spelling();
  return a.size() != b.size() ? a.size() < b.size() : base::compare_ignoring_case(a, b) < 0;
}

}  // namespace updraft::classad
