#include "matchmaker/negotiation/allocator/carving/carving_sizes.hpp"

#include <algorithm>
#include <utility>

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
  group_alike(remainders);
}

void CarvingSizes::group_alike(std::span<const std::optional<pool::SlotResources>> remainders) {
  constexpr std::size_t kMostSets = 8;
  if (!can_tell() || wanted_.size() > kMostSets || std::ranges::count(by_policy_.reads_amount, true) > 0) return;
  alike_for_good_.assign(wanted_.size(), kernels::SlotSet::none(remainders.size()));
  for (std::size_t slot = 0; slot < remainders.size(); ++slot) {
    if (remainders[slot]) alike_for_good_[by_policy_.of_candidate[slot]].insert(slot);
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
  if (falls_.size() == by_weight_.numbers.size()) return;
  falls_.resize(by_weight_.numbers.size());
  heaviest_ = std::max(heaviest_, weight_with(candidate, remainder));  // No weight falls below 0.
}

const CarvingSizes::Wanted& CarvingSizes::wanted(plan::Pair pair, const pool::SlotResources& remainder) {
  Wanted& known = wanted_[by_policy_.of_candidate[pair.slot]];
  if (std::exchange(known.job, pair.job) == pair.job) return known;
  const pool::CandidateSlot& candidate = inputs_.pool.candidates[pair.slot];
  const ads::ListedAd listed_job = ads_.jobs.ad(pair.job);
  const ads::ListedAd listed_slot = ads_.slots.ad(pair.slot);
  classad::AmendedAd job(listed_job);
  classad::AmendedAd slot(listed_slot);
  evaluator_.request_the_rest(candidate, job);
  remainder.show(slot);
  known.amounts = base::mapped(
      candidate.resources, [&](std::uint32_t resource) { return evaluator_.taken(candidate, resource, job, slot); });
  if (std::ranges::any_of(known.amounts, [](double amount) { return std::isnan(amount); }))
    return known;  // Never fits.
  known.for_weight =
      weighed_amounts_.try_emplace(read_by(by_weight_, pair.slot, known.amounts), weighed_amounts_.size())
          .first->second;
  return known;
}

double CarvingSizes::weight_with(std::uint32_t candidate, const pool::SlotResources& remainder) {
  const ads::ListedAd listed = ads_.slots.ad(candidate);
  classad::AmendedAd slot(listed);
  remainder.show(slot);
  return evaluator_.weight_of(slot);
}

double CarvingSizes::fall_of_weight(std::uint32_t candidate, const pool::SlotResources& remainder,
                                    const Wanted& wanted) {
  const auto [known, added] = known_falls_.try_emplace({by_weight_.of_candidate[candidate], wanted.for_weight});
  if (!added) return known->second;
  pool::SlotResources rest = remainder;
  rest.take({wanted.amounts});
  return known->second = weight_with(candidate, remainder) - weight_with(candidate, rest);
}

std::optional<double> CarvingSizes::weight_of(plan::Pair pair, const pool::SlotResources& remainder) {
  const Wanted& by_job = wanted(pair, remainder);
  if (!std::ranges::equal(by_job.amounts, remainder.amounts(), std::less_equal())) return std::nullopt;
  Fall& fall = falls_[by_weight_.of_candidate[pair.slot]];
  if (fall.wanted != by_job.for_weight) fall = {by_job.for_weight, fall_of_weight(pair.slot, remainder, by_job)};
  return fall.weight;
}

}  // namespace updraft::negotiation
