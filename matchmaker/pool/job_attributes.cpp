#include "matchmaker/pool/job_attributes.hpp"

#include <algorithm>

#include "host/classad/references.hpp"
#include "host/classad/regex.hpp"
#include "host/plan/compile/loose_reads.hpp"
#include "matchmaker/pool/owners.hpp"
#include "matchmaker/pool/questions.hpp"
#include "matchmaker/pool/slots/abridged_slot.hpp"

namespace updraft::pool {
namespace {

using classad::Expr;
using classad::Keyword;

/// What an expression in a slot's ad refers to.
struct References {
  explicit References(const Expr& expr) {
    for (const auto& [name, scope] : references_in(expr)) {
      if (scope != Keyword::kMy) (scope == Keyword::kTarget ? of_target : unscoped).emplace(name.spelling());
    }
  }

  AttributeNames of_target;
  AttributeNames unscoped;  ///< They are the job's where the slot lacks them.
};

/// Tells most literals by their text, since parsing them would cost more than all the rest.
bool is_plainly_literal(std::string_view source) {
  if (source.starts_with('"')) return source.find('"', 1) == source.size() - 1;
  return source == "true" || source == "false" ||
         source.find_first_not_of("0123456789.+-{}, ") == std::string_view::npos;
}

bool has_only_literals(const ads::Table::Attribute& attribute) {
  return std::ranges::all_of(attribute.columns, [](const ads::Segment::Column* column) {
    return column == nullptr || std::ranges::all_of(column->texts, is_plainly_literal, &ads::Segment::Text::source);
  });
}

class Finder {
 public:
  explicit Finder(const ads::AdList& slots) : slots_(slots) {}

  /// `holders` are the slots in whose ads the expression stands.
  void add(const Expr& expr, std::span<const std::uint32_t> holders) {
    References references(expr);
    names.merge(references.of_target);
    for (const std::string& name : references.unscoped) {
      if (!names.contains(name) && any_lacks(holders, name)) names.insert(name);
    }
    if (!plan::computes_a_name(expr)) return;
    const ads::AdList no_jobs;
    base::Arena arena;
    plan::LooseReads loose({no_jobs, slots_, classad::Epoch{0}}, arena);
    loose.add(expr);
    static_cast<void>(loose.close());
    for (const classad::Name& name : loose.names()) {
      if (keyword_of(name) == Keyword::kNone) names.emplace(name.spelling());
    }
  }

  void add(const ads::Column& column) {
    std::vector<std::vector<std::uint32_t>> holders(column.code_count());
    column.codes().for_each_present([&](std::uint32_t slot, ads::Code code) { holders[code].push_back(slot); });
    for (ads::Code code = 1; code < column.code_count(); ++code) add(*column.definition(code), holders[code]);
  }

  AttributeNames names;

 private:
  [[nodiscard]] bool any_lacks(std::span<const std::uint32_t> holders, std::string_view name) const {
    const ads::Column* column = slots_.column(name);
    return column == nullptr ||
           std::ranges::any_of(holders, [&](std::uint32_t slot) { return column->codes()[slot] == ads::kAbsent; });
  }

  const ads::AdList& slots_;
};

/// Those that were fetched whole.
std::vector<std::uint32_t> possible_candidates(const ads::AdList& slots, const policy::Policy& policy) {
  if (policy.considers_preemption) return ads::all_indices(slots.size());
  const plan::ValueColumn abridged = plan::evaluate_each(slots, kIsAbridged);
  return ads::indices_where(slots.size(), [&](std::uint32_t slot) { return !abridged[slot].is_true(); });
}

void prune(AttributeNames& names, const policy::AttributePruning& pruning) {
  for (const std::string& name : pruning.names) names.erase(name);
  if (pruning.pattern.empty()) return;
  const std::shared_ptr<classad::Regex> pattern = classad::Regex::compile(pruning.pattern, "i");
  std::erase_if(names,
                [&](const std::string& name) { return pattern->search(name) == classad::Regex::Outcome::kMatch; });
}

}  // namespace

AttributeNames job_attributes_for(const ads::AdList& slots, const policy::Policy& policy) {
  Finder finder(slots);
  for (const ads::Table::Attribute& attribute : slots.table().attributes()) {
    const ads::Column* column = has_only_literals(attribute) ? nullptr : slots.column(attribute.name);
    if (column != nullptr) finder.add(*column);
  }
  const std::vector<std::uint32_t> candidates = possible_candidates(slots, policy);
  for (const auto* knob :
       {&policy.pre_job_rank, &policy.post_job_rank, &policy.preemption_requirements, &policy.preemption_rank}) {
    if (*knob) finder.add((*knob)->expression.tree(), candidates);
  }
  for (const auto& [name, knob] : policy.match_expressions) finder.add(knob.expression.tree(), candidates);
  AttributeNames names = std::move(finder.names);
  prune(names, policy.pruning);
  if (policy.job_constraint) names.merge(References(policy.job_constraint->expression.tree()).unscoped);
  if (policy.schedd_slot_weight) names.merge(References(policy.schedd_slot_weight->expression.tree()).unscoped);
  if (slots.may_have("AvailableGPUs")) names.insert("RequireGPUs");
  if (!policy.partitions.empty()) names.insert(kOwnerAttributesOfJobs.begin(), kOwnerAttributesOfJobs.end());
  if (policy.uses_global_job_priorities) names.insert("JobPrio");
  names.insert({"RequestCpus", "RequestMemory", "RequestDisk"});
  for (const classad::Name& added : attribute::kOfJobs) names.erase(std::string(added.spelling()));
  for (const classad::Name& added : attribute::kOfSlots) names.erase(std::string(added.spelling()));
  std::erase_if(names, [](const std::string& name) { return !base::is_name(name); });
  return names;
}

}  // namespace updraft::pool
