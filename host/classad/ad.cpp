#include "host/classad/ad.hpp"

#include <algorithm>

namespace updraft::classad {

void AmendedAd::define(const Expr& definition) {
  constexpr std::size_t kUsualCount = 8;
  definitions_.reserve(kUsualCount);
  const auto found = std::ranges::find(definitions_, definition.name, &Expr::name);
  (found != definitions_.end() ? *found : definitions_.emplace_back()) = definition;
}

const Expr* AmendedAd::find(const Name& name) const {
  const auto found = std::ranges::find(definitions_, name, &Expr::name);
  if (found != definitions_.end()) return &*found;
  return base_ != nullptr ? base_->find(name) : nullptr;
}

std::vector<Name> AmendedAd::names() const {
  std::vector<Name> names = base_ != nullptr ? base_->names() : std::vector<Name>();
  for (const Expr& own : definitions_) {
    if (std::ranges::find(names, own.name) == names.end()) names.push_back(own.name);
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
