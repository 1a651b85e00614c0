#include "matchmaker/cycle/pieces.hpp"

namespace updraft::cycle {

using classad::Value;

Pieces::Pieces(const Inputs& inputs) : inputs_(inputs), evaluator_(inputs.world) {
  for (const std::string& resource : inputs.pool.resources) {
    names_.emplace_back(resource);
    requests_.emplace_back(arena_.keep_text("Request" + resource));
  }
}

bool Pieces::is_cores(std::uint32_t resource) const {
  static constexpr classad::Name kCpus = "Cpus";
  return names_[resource] == kCpus;
}

Value Pieces::value_of(const classad::Name& name, const classad::Ad& my, const classad::Ad& target) {
  const classad::Expr* definition = my.find(name);
  return definition != nullptr ? evaluator_.evaluate(*definition, my, target) : Value::undefined();
}

double Pieces::requested(std::uint32_t resource, const classad::Ad& job, const classad::Ad& slot) {
  return value_of(requests_[resource], job, slot).number_or(is_cores(resource) ? 1 : 0);
}

double Pieces::weight_of(const classad::Ad& slot) {
  const Value own = value_of("SlotWeight", slot, classad::Ad());
  if (own.is_number()) return snapshot::slot_weight(own, {});
  return snapshot::slot_weight({},
                               evaluator_.evaluate(inputs_.policy.slot_weight.expression.tree(), slot, classad::Ad()));
}

Piece Pieces::piece(const snapshot::Offer& offer, const classad::Ad& job, const classad::Ad& slot) {
  Piece piece;
  classad::AmendedAd dynamic_slot(slot);
  for (const std::uint32_t resource : offer.resources) {
    const double amount = requested(resource, job, slot);
    dynamic_slot.set(names_[resource], as_value(amount));
    if (is_cores(resource)) piece.cores = amount;
  }
  piece.weight = inputs_.policy.uses_slot_weights ? weight_of(dynamic_slot) : 1;
  return piece;
}

}  // namespace updraft::cycle
