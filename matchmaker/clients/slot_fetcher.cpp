#include "matchmaker/clients/slot_fetcher.hpp"

#include <fmt/core.h>

#include "host/classad/references.hpp"
#include "host/plan/compile/binder.hpp"
#include "matchmaker/pool/slots/abridged_slot.hpp"
#include "matchmaker/pool/slots/pool.hpp"

namespace updraft::clients {
namespace {

void add_names_in(const classad::Expr& expr, std::string& names) {
  for (const classad::Reference& reference : references_in(expr)) names.append(" ").append(reference.name.spelling());
}

/// The collector adds what these refer to.
std::string needed_of_running_slots(const policy::Policy& policy, bool has_consumption_policies) {
  std::string names =
      "MyType Name StartdIpAddr State Activity EnteredCurrentState AccountingGroup RemoteUser SlotWeight "
      "ConcurrencyLimits LastHeardFrom UpdateSequenceNumber";
  add_names_in(policy.slot_weight.expression.tree(), names);
  if (policy.slot_constraint) add_names_in(policy.slot_constraint->expression.tree(), names);
  for (const policy::Partition& partition : policy.partitions) {
    if (partition.member) add_names_in(partition.member->expression.tree(), names);
  }
  if (!policy.partitions.empty()) names += " ProjectName AcctGroup Memory";
  if (!policy.pool_size_constraint && !has_consumption_policies) return names;
  for (const char* name : pool::kAbridgedAttributes) names.append(" ").append(name);
  return names;
}

}  // namespace

void SlotQuery::follow(const policy::Policy* policy) {
  constraint_ = policy != nullptr && policy->slot_constraint ? policy->slot_constraint->source : "true";
  projection_ = R"("")";
  if (policy == nullptr || policy->considers_preemption) return;
  // A collector first evaluates it without any slot, and takes a string that this gives for all of them.
  projection_ = fmt::format(R"(isUndefined(LastHeardFrom) ? undefined : ({}) =?= true ? {} : "")", pool::kIsAbridged,
                            cedar::quoted(needed_of_running_slots(*policy, has_consumption_policies_)));
}

bool SlotQuery::learn_from(const ads::AdList& slots, const policy::Policy* policy) {
  if (has_consumption_policies_ || !slots.may_have("ConsumptionCpus")) return false;
  has_consumption_policies_ = true;
  const std::string before = projection_;
  follow(policy);
  return projection_ != before;
}

cedar::WireAd SlotQuery::for_all_slots() const {
  cedar::WireAd query = query_for("Machine", constraint_);
  return projection_ == R"("")" ? query : query.set_expression("Projection", projection_);
}

ads::AdList fetch_slots(const AdSource& collector, const policy::Policy* policy) {
  SlotQuery query;
  query.follow(policy);
  ads::AdList slots = collector.table(cedar::Command::kQuerySlots, query.for_all_slots());
  if (query.learn_from(slots, policy)) slots = collector.table(cedar::Command::kQuerySlots, query.for_all_slots());
  return plan::select_where(slots, "isString(Name)");
}

ClaimedSlots claimed_slots(const ads::AdList& slots) {
  const plan::ValueColumn holders = pool::holders_of(slots);
  const plan::ValueColumn names = plan::evaluate_each(slots, "Name");
  const plan::ValueColumn addresses = plan::evaluate_each(slots, "StartdIpAddr");
  const plan::ValueColumn times = plan::evaluate_each(slots, "EnteredCurrentState");
  ClaimedSlots claimed;
  for (std::uint32_t slot = 0; slot < slots.size(); ++slot) {
    if (!holders[slot].is_string()) continue;
    claimed[std::string(holders[slot].as_string())].push_back(
        {fmt::format("{}@{}", names[slot].string_or(""), addresses[slot].string_or("")),
         classad::truncate(times[slot].number_or(0))});
  }
  return claimed;
}

}  // namespace updraft::clients
