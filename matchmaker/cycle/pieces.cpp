#include "matchmaker/cycle/pieces.hpp"

#include <utility>

namespace updraft::cycle {

using classad::Value;

double rounded_up(const classad::Name& resource, double amount, double disk_step) {
  static constexpr classad::Name kMemory = "Memory";
  static constexpr classad::Name kDisk = "Disk";
  const double step = resource == kMemory ? 128 : resource == kDisk ? disk_step : 1;
  return std::max(std::ceil(amount / step), resource == kMemory || resource == kDisk ? 1.0 : 0.0) * step;
}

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

double Pieces::taken(const snapshot::Offer& offer, std::uint32_t resource, const classad::Ad& job,
                     const classad::Ad& slot) {
  if (!offer.has_consumption_policy)
    return rounded_up(names_[resource], requested(resource, job, slot), disk_step_of(slot));
  classad::AmendedAd requesting(job);
  if (job.find(requests_[resource]) == nullptr) requesting.set(requests_[resource], Value::integer(0));
  return value_of(std::string_view("Consumption" + inputs_.pool.resources[resource]), slot, requesting).number_or(0);
}

double Pieces::disk_step_of(const classad::Ad& slot) {
  static constexpr classad::Name kDiskQuantum = "DiskQuantum";
  return std::max(1.0, value_of(kDiskQuantum, slot, classad::Ad()).number_or(kUsualDiskStep));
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

Piece Pieces::piece(const Grant& grant, std::uint32_t request) {
  const std::uint32_t job = inputs_.demand.submitters[grant.submitter].requests[request].ad;
  return piece(inputs_.pool.offers[grant.offer], inputs_.demand.ads.ad(job), inputs_.pool.ads.ad(grant.offer));
}

double expected_weight(const Inputs& inputs, const Grant& grant) {
  const snapshot::Offer& offer = inputs.pool.offers[grant.offer];
  if (!offer.is_carved_by_startd()) return grant.weight;
  Pieces pieces(inputs);
  std::uint32_t latest = grant.request;
  double of_latest = pieces.piece(grant, latest).weight;
  double weight = of_latest;
  for (const std::uint32_t request : grant.also_starts) {
    if (std::exchange(latest, request) != request) of_latest = pieces.piece(grant, request).weight;
    weight += of_latest;
  }
  return weight;
}

}  // namespace updraft::cycle
