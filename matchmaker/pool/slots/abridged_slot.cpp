#include "matchmaker/pool/slots/abridged_slot.hpp"

#include <algorithm>

#include "host/classad/references.hpp"

namespace updraft::pool {

using classad::Expr;
using classad::Name;

AbridgedSlot::AbridgedSlot(const classad::Ad& whole) : whole_(whole) {
  for (const char* name : kAbridgedAttributes) keep(name);
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile.
  for (std::size_t next = 0; next < names_.size(); ++next) keep_references(*whole_.find(names_[next]));
}

const Expr* AbridgedSlot::find(const Name& name) const {
  return std::ranges::find(names_, name) == names_.end() ? nullptr : whole_.find(name);
}

void AbridgedSlot::keep(const Name& name) {
  if (find(name) == nullptr && whole_.find(name) != nullptr) names_.push_back(name);
}

void AbridgedSlot::keep_references(const Expr& expr) {
  for (const auto& [name, scope] : references_in(expr)) {
    if (scope != classad::Keyword::kTarget) keep(name);
  }
}

}  // namespace updraft::pool
