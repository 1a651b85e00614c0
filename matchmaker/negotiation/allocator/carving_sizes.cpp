#include "matchmaker/negotiation/allocator/carving_sizes.hpp"

#include <algorithm>

namespace updraft::negotiation {

CarvingSizes::CarvingSizes(const Inputs& inputs, const plan::MatchInputs& ads,
                           std::span<const std::optional<pool::SlotResources>> remainders)
    : inputs_(inputs),
      ads_(ads),
      evaluator_(inputs.evaluator()),
      by_policy_(states_for(base::mapped(inputs.pool.resources, &pool::Resource::consumption), nullptr)),
      by_weight_(states_for(std::array{classad::Name("SlotWeight")}, &inputs.policy.slot_weight.expression.tree())) {
  for (CandidateId candidate{}; candidate < remainders.size(); ++candidate) {
    if (const std::optional<pool::SlotResources>& remainder = remainders[candidate])
      note_carving(candidate, *remainder);
  }
}

CarvingSizes::States CarvingSizes::states_for(std::span<const classad::Name> names, const classad::Expr* more) const {
  base::Arena arena;
  plan::LooseReads loose(ads_, arena);
  for (const classad::Name& name : names) loose.add(name);
  if (more != nullptr) loose.add(*more);
  const plan::Reads reads = loose.close();
  const auto reads_it = [&](const classad::Name& name) {
    const ads::Column* column = ads_.slots.column(name);
    return std::ranges::any_of(reads[plan::Side::kSlot], [&](const ads::Column* read) {
      return column != nullptr && (read == column || read == &ads_.slots.identity());
    });
  };
  States states;
  states.can_tell = !reads.moving();
  for (const pool::Resource& resource : inputs_.pool.resources) {
    states.reads_amount.push_back(reads_it(resource.amount));
    states.can_tell = states.can_tell && !reads_it(resource.available);
  }
  plan::EquivalenceClasses classes = classes_by(reads, plan::Side::kSlot, ads::all_indices(ads_.slots.size()));
  std::map<std::vector<std::uint32_t>, std::uint32_t> lists;  // Of resources, whose order the amounts have.
  const auto codes = base::mapped(inputs_.pool.candidates, [&](const pool::CandidateSlot& candidate) {
    return lists.try_emplace(candidate.resources, lists.size()).first->second;
  });
  classes.refine(codes, lists.size());
  states.of_candidate = states.at_first = classes.class_of();
  return states;
}

std::vector<double> CarvingSizes::read_by(const States& states, std::uint32_t candidate,
                                          std::span<const double> amounts) const {
  std::vector<double> read;
  for (std::size_t place = 0; const std::uint32_t resource : inputs_.pool.candidates[candidate].resources) {
    if (const double amount = amounts[place++]; states.reads_amount[resource]) read.push_back(amount);
  }
  return read;
}

void CarvingSizes::update(States& states, CandidateId candidate, const pool::SlotResources& remainder) const {
  std::vector<double> amounts = read_by(states, candidate, remainder.amounts());
  states.of_candidate[candidate] =
      states.numbers.try_emplace({states.at_first[candidate], std::move(amounts)}, states.numbers.size()).first->second;
}

void CarvingSizes::note_carving(CandidateId candidate, const pool::SlotResources& remainder) {
  update(by_policy_, candidate, remainder);
  update(by_weight_, candidate, remainder);
  wanted_.resize(by_policy_.numbers.size());
  falls_.resize(by_weight_.numbers.size());
}

std::vector<double> CarvingSizes::evaluate_wanted(plan::Pair pair, const pool::SlotResources& remainder) {
  const pool::CandidateSlot& candidate = inputs_.pool.candidates[pair.slot];
  const ads::ListedAd listed_job = ads_.jobs.ad(pair.job);
  const ads::ListedAd listed_slot = ads_.slots.ad(pair.slot);
  classad::AmendedAd job(listed_job);
  classad::AmendedAd slot(listed_slot);
  evaluator_.request_the_rest(candidate, job);
  remainder.show(slot);
  return base::mapped(candidate.resources,
                      [&](std::uint32_t resource) { return evaluator_.taken(candidate, resource, job, slot); });
}

double CarvingSizes::fall_of_weight(std::uint32_t candidate, const pool::SlotResources& remainder,
                                    const std::vector<double>& wanted) {
  const auto [known, added] =
      known_falls_.try_emplace({by_weight_.of_candidate[candidate], read_by(by_weight_, candidate, wanted)});
  if (!added) return known->second;
  const ads::ListedAd listed = ads_.slots.ad(candidate);
  classad::AmendedAd before(listed);
  classad::AmendedAd after(listed);
  pool::SlotResources rest = remainder;
  rest.take({wanted});
  remainder.show(before);
  rest.show(after);
  return known->second = evaluator_.weight_of(before) - evaluator_.weight_of(after);
}

std::optional<double> CarvingSizes::weight_of(plan::Pair pair, const pool::SlotResources& remainder) {
  const std::uint32_t policy_state = by_policy_.of_candidate[pair.slot];
  Wanted& wanted = wanted_[policy_state];
  if (wanted.job != pair.job) wanted = {pair.job, evaluate_wanted(pair, remainder)};
  if (!std::ranges::equal(wanted.amounts, remainder.amounts(), std::less_equal())) return std::nullopt;
  Fall& fall = falls_[by_weight_.of_candidate[pair.slot]];
  if (fall.job != pair.job || fall.policy_state != policy_state)
    fall = {pair.job, policy_state, fall_of_weight(pair.slot, remainder, wanted.amounts)};
  return fall.weight;
}

}  // namespace updraft::negotiation
