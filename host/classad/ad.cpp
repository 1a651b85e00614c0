#include "host/classad/ad.hpp"

#include <algorithm>

namespace updraft::classad {

void AmendedAd::set(const Name& name, Value value) {
  const auto found = std::ranges::find(literals_, name, &Expr::name);
  if (found == literals_.end()) {
    literals_.push_back({.value = value, .name = name});
  } else {
    found->value = value;
  }
}

const Expr* AmendedAd::find(const Name& name) const {
  const auto found = std::ranges::find(literals_, name, &Expr::name);
  if (found != literals_.end()) return &*found;
  return base_ != nullptr ? base_->find(name) : nullptr;
}

std::vector<Name> AmendedAd::names() const {
  std::vector<Name> names = base_ != nullptr ? base_->names() : std::vector<Name>();
  for (const Expr& literal : literals_) {
    if (std::ranges::find(names, literal.name) == names.end()) names.push_back(literal.name);
  }
  return names;
}

const Expr* Scope::find(const Name& name) const {
  if (ad != nullptr) return ad->find(name);
  if (nested == nullptr) return nullptr;
  const auto binding = std::ranges::lower_bound(nested->children, name, prints_before, &Expr::name);
  return binding != nested->children.end() && (*binding)->name == name ? &(*binding)->child(0) : nullptr;
}

std::vector<Name> Scope::names() const {
  std::vector<Name> names = ad != nullptr ? ad->names() : std::vector<Name>();
  if (nested != nullptr) {
    for (const Expr* binding : nested->children) names.push_back(binding->name);
  }
  std::ranges::sort(names, prints_before);
  return names;
}

}  // namespace updraft::classad
