#include "matchmaker/explain/autoclusters/readers.hpp"

#include <unordered_set>

#include "host/classad/references.hpp"

namespace updraft::explain {
namespace {

using classad::Keyword;
using classad::Name;
using plan::Side;

class Tracer {
 public:
  explicit Tracer(const plan::MatchInputs& match_inputs) : match_inputs_(match_inputs) {}

  void add(Side side, const Name& name) {
    if (seen_[side].insert(name).second) pending_.emplace_back(side, name);
  }

  void add(Side side, const classad::Expr& expr, const std::string& reader) {
    for (const auto& [name, scope] : references_in(expr)) {
      const ads::Column* own = match_inputs_[side].column(name);
      const bool may_be_own = scope != Keyword::kTarget;
      const bool may_be_others =
          scope == Keyword::kTarget || (scope == Keyword::kNone && (own == nullptr || own->any_absent()));
      if (side == Side::kJob ? may_be_own : may_be_others) {
        readers_[base::lower(name.spelling())].insert(reader);
        add(Side::kJob, name);
      }
      if (side == Side::kJob ? may_be_others : may_be_own) add(Side::kSlot, name);
    }
  }

  Readers finish() {
    while (!pending_.empty()) {
      const auto [side, name] = pending_.back();
      pending_.pop_back();
      const ads::Column* column = match_inputs_[side].column(name);
      if (column == nullptr) continue;
      const std::string reader = (side == Side::kJob ? "the job's " : "") + std::string(column->name().spelling());
      for (ads::Code code = 1; code < column->code_count(); ++code) add(side, *column->definition(code), reader);
    }
    return std::move(readers_);
  }

 private:
  plan::MatchInputs match_inputs_;
  plan::BySide<std::unordered_set<Name, Name::Hash>> seen_;
  std::vector<std::pair<Side, Name>> pending_;
  Readers readers_;
};

}  // namespace

Readers readers_in(const plan::MatchInputs& match_inputs, const policy::Policy& policy,
                   std::span<const Name> significant) {
  Tracer tracer(match_inputs);
  for (const Name& name : significant) tracer.add(Side::kJob, name);
  for (const Name name : {"Requirements", "Rank"}) tracer.add(Side::kSlot, name);
  for (const auto& [name, knob] : {std::pair("NEGOTIATOR_PRE_JOB_RANK", &policy.pre_job_rank),
                                   {"NEGOTIATOR_POST_JOB_RANK", &policy.post_job_rank},
                                   {"PREEMPTION_REQUIREMENTS", &policy.preemption_requirements},
                                   {"PREEMPTION_RANK", &policy.preemption_rank}}) {
    if (*knob) tracer.add(Side::kSlot, (*knob)->expression.tree(), name);
  }
  Readers readers = tracer.finish();
  for (const std::string& name : policy.added_significant)
    readers[base::lower(name)].insert("ADD_SIGNIFICANT_ATTRIBUTES");
  return readers;
}

}  // namespace updraft::explain
