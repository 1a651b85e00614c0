#include "host/plan/compile/tables/device_kinds.hpp"

#include <algorithm>
#include <map>

#include "host/classad/references.hpp"
#include "host/classad/syntax/unparse.hpp"
#include "host/plan/compile/loose_reads.hpp"

namespace updraft::plan {

using classad::Expr;
using classad::Value;
using Kinds = std::optional<std::vector<std::uint32_t>>;

/// Gives each device its kind.
class DeviceKinds::Sorter {
 public:
  /// `condition` is closed, and `alike` are the slots that agree on what it reads of them.
  Sorter(DeviceKinds& devices, const LooseReads& condition, const EquivalenceClasses& alike)
      : devices_(devices), condition_(condition), alike_(alike) {}

  Kinds kinds_in(std::uint32_t slot) {
    const Expr* list = devices_.list_->definition(devices_.list_->codes()[slot]);
    if (list == nullptr || !list->is(Expr::Kind::kList)) return std::nullopt;
    std::vector<std::uint32_t> kinds;
    for (const Expr* element : list->children) {
      std::optional<std::string> features = features_of(slot, *element);
      if (!features) return std::nullopt;
      const auto [entry, added] = kinds_.try_emplace({alike_.class_of()[slot], *std::move(features)}, kinds_.size());
      if (added) devices_.samples_.push_back({slot, element});
      kinds.push_back(entry->second);
    }
    std::ranges::sort(kinds);
    return kinds;
  }

 private:
  /// What the conditions can tell of a device. A name in a list is looked up in the job too, so no job may have it.
  [[nodiscard]] std::optional<std::string> features_of(std::uint32_t slot, const Expr& element) const {
    const MatchInputs& inputs = devices_.match_inputs_;
    const bool is_name =
        element.is(Expr::Kind::kReference) && !names_a_scope(element) && inputs.jobs.column(element.name) == nullptr;
    const Expr* ad = is_name ? inputs.slots.ad(slot).find(element.name) : &element;
    if (ad == nullptr || !ad->is(Expr::Kind::kAd)) return std::nullopt;
    std::string features;
    for (const Expr* binding : ad->children) {
      if (!condition_.names().contains(binding->name)) continue;
      const Expr& definition = binding->child(0);
      if (!definition.is(Expr::Kind::kLiteral)) return std::nullopt;
      const auto bits = std::bit_cast<std::uint64_t>(definition.value.number_or(0));  // Printing rounds.
      features.append(binding->name.spelling()).append("=").append(unparse(definition));
      features.append(";").append(std::to_string(bits)).append(";");
    }
    return features;
  }

  DeviceKinds& devices_;
  const LooseReads& condition_;
  const EquivalenceClasses& alike_;
  std::map<std::pair<std::uint32_t, std::string>, std::uint32_t> kinds_;
};

std::optional<DeviceKinds> DeviceKinds::of(const Term& term, const MatchInputs& match_inputs) {
  if (!term.is(Term::Kind::kOpaque) || term.reads.moving() || !term.expr->is(Expr::Kind::kCall) ||
      term.expr->name != "countMatches" || term.expr->children.size() != 2)
    return std::nullopt;
  const std::optional<classad::Reference> name = as_reference(term.expr->child(1));
  if (!name) return std::nullopt;
  const ads::Column* list = match_inputs.slots.column(name->name);
  if (list == nullptr) return std::nullopt;
  const classad::Keyword of_slot = term.side == Side::kSlot ? classad::Keyword::kMy : classad::Keyword::kTarget;
  const bool is_hidden =
      match_inputs.jobs.column(name->name) != nullptr || std::ranges::any_of(kBothSides, [&](Side side) {
        return match_inputs[side].may_have("MY") || match_inputs[side].may_have("TARGET");
      });
  if (is_hidden || (name->scope != of_slot && name->scope != classad::Keyword::kNone)) return std::nullopt;

  base::Arena arena;
  LooseReads condition(match_inputs, arena);
  condition.add(term.expr->child(0));
  const Reads reads = condition.close();
  const auto is_read = [&](const ads::Column* column) { return std::ranges::count(reads[Side::kSlot], column) > 0; };
  if (is_read(list) || is_read(&match_inputs.slots.identity())) return std::nullopt;
  DeviceKinds devices(term, match_inputs, *list);
  const std::vector<std::uint32_t> slots = ads::all_indices(match_inputs.slots.size());
  const EquivalenceClasses alike = classes_by(reads, Side::kSlot, slots);
  Sorter sorter(devices, condition, alike);
  // A slot without a list counts 0. Any other that is not plain gets a class of its own.
  std::map<Kinds, std::uint32_t> numbers;
  std::vector<std::uint32_t> codes;
  for (const std::uint32_t slot : slots) {
    const Kinds& kinds = devices.kinds_.emplace_back(sorter.kinds_in(slot));
    const bool is_plain = kinds || list->codes()[slot] == ads::kAbsent;
    codes.push_back(is_plain ? numbers.try_emplace(kinds, slot).first->second : slot);
  }
  devices.classes_ = EquivalenceClasses(slots.size());
  devices.classes_.refine(codes, slots.size());
  return devices;
}

bool DeviceKinds::Counter::passes(std::uint32_t kind) {
  std::optional<bool>& known = passes_[kind];
  if (known) return *known;
  const Sample& sample = devices_.samples_[kind];
  const ads::ListedAd whole = devices_.match_inputs_.slots.ad(sample.slot);
  classad::AmendedAd slot(whole);
  slot.set_list(devices_.list_->name(), {&sample.element, 1});
  return known.emplace(
      evaluator_.evaluate(*devices_.term_, {job_, sample.slot}, devices_.match_inputs_.jobs.ad(job_), slot).is_true());
}

Value DeviceKinds::Counter::count_in(std::uint32_t slot) {
  const Kinds& kinds = devices_.kinds_[slot];
  if (!kinds) return evaluator_.evaluate(*devices_.term_, {job_, slot});
  return Value::integer(std::ranges::count_if(*kinds, [&](std::uint32_t kind) { return passes(kind); }));
}

}  // namespace updraft::plan
