#include "matchmaker/negotiation/allocator/carving/carved_plan.hpp"

#include <algorithm>

namespace updraft::negotiation {
namespace {

using kernels::SlotSet;
using plan::Side;

constexpr ads::Code kEveryJob = 1;

ads::AdList copy_with_added(const ads::AdList& list) {
  ads::AdList copy = list.copy();
  for (const ads::Column* added : list.added_columns()) {
    added->is_moving() ? copy.add_moving(added->name(), added->codes().expanded())
                       : copy.add(added->name(), added->codes().expanded(), added->definitions());
  }
  return copy;
}

/// Whether the name can stand in an expression as it is.
bool is_plain(const classad::Name& name) {
  base::Arena arena;
  return base::is_name(name.spelling()) &&
         classad::parse_or_error(name.spelling(), classad::Syntax::kLong, arena).is(classad::Expr::Kind::kReference);
}

std::vector<std::uint32_t> resources_of_all(const pool::Pool& pool, const SlotSet& slots) {
  return ads::indices_where(pool.resources.size(), [&](std::uint32_t resource) {
    return is_plain(pool.resources[resource].amount) && !slots.any_of([&](std::uint32_t slot) {
      return std::ranges::count(pool.candidates[slot].resources, resource) == 0;
    });
  });
}

plan::MovingNumber integer_up_to(std::span<const double> amounts, Side side, const ads::Column* column) {
  constexpr double kMostExact = 0x1p50;
  double most = 1;
  for (const double amount : amounts) most = std::fmax(most, amount);
  return {side, column, classad::Type::kInteger, 0, std::min(most, kMostExact)};
}

}  // namespace

CarvedPlan::CarvedPlan(const Inputs& inputs, const CycleAds& ads, const SlotSet& carvable,
                       const std::vector<plan::SortKey>& keys, const plan::Engine& engine)
    : inputs_(inputs),
      ads_(ads),
      jobs_(copy_with_added(ads.match_inputs().jobs)),
      slots_(pool::with_moving_resources(copy_with_added(ads.match_inputs().slots), inputs.pool.resources)),
      common_resources_(resources_of_all(inputs.pool, carvable)),
      odd_(SlotSet::none(slots_.size())) {
  const std::vector<pool::Resource>& resources = inputs.pool.resources;
  const auto amounts = base::mapped(resources, [&](const auto& resource) { return take_amounts(resource, carvable); });
  for (const pool::Resource& resource : resources)
    jobs_.add_moving(resource.request, std::vector(jobs_.size(), kEveryJob));
  const auto matrix_for = [&](const ads::AdList& jobs, plan::Questions questions) {
    const plan::MatchInputs match_inputs{jobs, slots_, inputs.globals};
    std::vector<plan::MovingNumber> numbers = UsageFeed::numbers_in(match_inputs);
    first_amount_ = numbers.size();
    for (std::size_t i = 0; i < resources.size(); ++i)
      numbers.push_back(integer_up_to(amounts[i], Side::kSlot, slots_.column(resources[i].amount)));
    for (std::size_t i = 0; i < resources.size() && &jobs == &jobs_; ++i)
      numbers.push_back(integer_up_to(amounts[i], Side::kJob, jobs_.column(resources[i].request)));
    return std::make_unique<plan::Matrix>(match_inputs, std::move(questions), engine, plan::Moving{{}, numbers});
  };
  tests_ = matrix_for(jobs_, {{with_room(plan::requirements())}, {}});
  ranks_ = matrix_for(ads.match_inputs().jobs, {{{}}, keys});
  for (std::uint32_t resource = 0; resource < resources.size(); ++resource) {
    for (std::uint32_t slot = 0; slot < slots_.size(); ++slot) move_amount(resource, slot, amounts[resource][slot]);
  }
}

std::vector<double> CarvedPlan::take_amounts(const pool::Resource& resource, const SlotSet& carvable) {
  std::vector<double> amounts(slots_.size());
  std::vector<ads::Code> codes(slots_.size());
  const ads::Column* column = inputs_.pool.ads.column(resource.amount);
  if (column == nullptr) return amounts;
  column->codes().for_each_present([&](std::uint32_t slot, ads::Code code) {
    codes[slot] = slot + 1;
    if (!carvable.contains(slot)) return;
    const classad::Expr& definition = *column->definition(code);
    const bool is_integer =
        definition.is(classad::Expr::Kind::kLiteral) && definition.value.is(classad::Type::kInteger);
    amounts[slot] = is_integer ? definition.value.as_real() : std::nan("");
    if (!is_integer) odd_.insert(slot);
  });
  slots_.add_moving(resource.amount, std::move(codes));
  return amounts;
}

/// Most ads have these clauses already, and then they cost nothing.
plan::Condition CarvedPlan::with_room(plan::Condition condition) const {
  for (const std::uint32_t index : common_resources_) {
    const pool::Resource& resource = inputs_.pool.resources[index];
    condition.push_back({Side::kSlot, classad::Expression("TARGET." + std::string(resource.request.spelling()) +
                                                          " <= MY." + std::string(resource.amount.spelling()))});
  }
  return condition;
}

void CarvedPlan::move_amount(std::uint32_t resource, std::uint32_t slot, double amount) {
  for (plan::Matrix* matrix : {tests_.get(), ranks_.get()}) matrix->move(first_amount_ + resource, slot + 1, amount);
}

void CarvedPlan::note_carving(CandidateId candidate, const pool::SlotResources& remainder) {
  for (std::size_t place = 0; const std::uint32_t resource : inputs_.pool.candidates[candidate].resources)
    move_amount(resource, candidate, remainder.amounts()[place++]);
}

/// The request for a resource that the slot lacks stays the job's own, which no program knows.
void CarvedPlan::request(Wanted wanted) {
  usage_for_tests_.tell(*tests_);
  const std::size_t count = inputs_.pool.resources.size();
  for (std::uint32_t resource = 0; resource < count; ++resource) {
    const auto place =
        static_cast<std::size_t>(std::ranges::find(wanted.resources, resource) - wanted.resources.begin());
    tests_->move(first_amount_ + count + resource, kEveryJob,
                 place < wanted.amounts.size() ? wanted.amounts[place] : std::nan(""));
  }
}

SlotSet CarvedPlan::passing_lasting_clauses(AutoclusterId job, SlotSet slots) {
  return tests_->kernels_passing(plan::Matrix::kMatches, job, std::move(slots));
}

bool CarvedPlan::keep_matching(AutoclusterId job, Wanted wanted, SlotSet& slots) {
  request(wanted);
  return tests_->keep_passing_in_kernels(plan::Matrix::kMatches, job, slots) &&
         wanted.resources.size() == common_resources_.size();
}

std::optional<bool> CarvedPlan::matches(plan::Pair pair, Wanted wanted) {
  request(wanted);
  return tests_->passes_by_programs(plan::Matrix::kMatches, pair);
}

std::optional<kernels::Ranked> CarvedPlan::keyed(plan::Pair pair) {
  usage_for_ranks_.tell(*ranks_);
  return ranks_->keyed_by_programs(pair);
}

std::optional<std::vector<std::uint32_t>> CarvedPlan::best(AutoclusterId job, const SlotSet& among, std::size_t most) {
  usage_for_ranks_.tell(*ranks_);
  return ranks_->top_of_one(job, among, most);
}

}  // namespace updraft::negotiation
