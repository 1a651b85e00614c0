#pragma once

#include <vector>

#include "host/classad/expr.hpp"

namespace updraft::classad {

/// A job's or a slot's ad, wherever its attributes are kept. This base class is the empty ad.
class Ad {
 public:
  Ad() = default;
  Ad(const Ad&) = default;
  Ad& operator=(const Ad&) = default;
  virtual ~Ad() = default;

  /// The definition of an attribute, or null.
  [[nodiscard]] virtual const Expr* find(const Name& /*name*/) const { return nullptr; }
  [[nodiscard]] virtual std::vector<Name> names() const { return {}; }
};

/// An ad with some values laid over another ad. It borrows that ad, the names and the values' strings.
class AmendedAd final : public Ad {
 public:
  AmendedAd() = default;
  explicit AmendedAd(const Ad& base) : base_(&base) {}

  void set(const Name& name, Value value) { define({.value = value, .name = name}); }
  /// Sets a list, whose items are borrowed.
  void set_list(const Name& name, std::span<const Expr* const> items) {
    define({.kind = Expr::Kind::kList, .name = name, .children = items});
  }
  [[nodiscard]] const Expr* find(const Name& name) const override;
  [[nodiscard]] std::vector<Name> names() const override;

 private:
  void define(const Expr& definition);

  const Ad* base_ = nullptr;
  std::vector<Expr> definitions_;  // Each carries its attribute's name.
};

/// An ad as names are looked up in it: either a whole ad of a match or one written inside an expression.
struct Scope {
  const Ad* ad = nullptr;
  const Expr* nested = nullptr;
  const Scope* parent = nullptr;    ///< Where a nested ad was written.
  const Scope* fallback = nullptr;  ///< Where an unscoped name goes when this ad and its parents lack it.

  [[nodiscard]] const Expr* find(const Name& name) const;
  /// In the order HTCondor prints them.
  [[nodiscard]] std::vector<Name> names() const;
  /// The other ad of the match.
  [[nodiscard]] const Scope* target() const { return parent != nullptr ? parent->target() : fallback; }
};

}  // namespace updraft::classad
