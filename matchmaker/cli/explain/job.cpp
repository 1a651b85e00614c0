#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "host/classad/syntax/unparse.hpp"
#include "matchmaker/cli/explain/views.hpp"
#include "matchmaker/cli/format/phrases.hpp"
#include "matchmaker/cli/format/table.hpp"

namespace updraft::cli {
namespace {

using explain::Clause;
using kernels::SlotSet;
using plan::Side;

constexpr std::size_t kLongestCommand = 300;
constexpr std::size_t kClauseWidth = 100;
constexpr std::size_t kJobClausesShown = 8;
constexpr std::size_t kSlotClausesShown = 4;
constexpr std::size_t kTakersShown = 3;

/// With the job's own values that it reads, which are the same for all slots.
std::string with_values(const ExplainedJob& job, const Clause& clause) {
  std::vector<std::string> values;
  const ads::ListedAd ad = job.explanation.job.ad(0);
  const classad::Ad no_slot;
  classad::Evaluator evaluator(job.inquiry.inputs.globals);
  for (const explain::Reading& reading : explain::readings_of(*clause.expr, clause.side, {&ad, &no_slot})) {
    if (reading.definition == nullptr || values.size() == 2) continue;
    const classad::Expr value{.value = evaluator.evaluate(*reading.definition, ad, no_slot)};
    const bool needs_a_slot = value.value.is_undefined() && !reading.definition->is(classad::Expr::Kind::kLiteral);
    if (!value.value.is_compound() && !needs_a_slot)
      values.push_back(
          fmt::format("{} is {}", reading.name.spelling(), shortened(unparse(value, classad::Layout::kAsTyped), 24)));
  }
  const std::string tail = values.empty() ? "" : fmt::format("  ({})", fmt::join(values, ", "));
  return shortened(clause.text, kClauseWidth - std::min(tail.size(), kClauseWidth / 2)) + tail;
}

/// Only the clauses that leave out the most are shown, in the order in which they stand.
void add_job_clauses(const ExplainedJob& job, Table& table) {
  std::vector<const Clause*> clauses;
  std::size_t all = 0;
  for (const Clause& clause : job.explanation.funnel.clauses) {
    all += clause.side == Side::kJob ? 1 : 0;
    if (clause.side == Side::kJob && !clause.failing.empty()) clauses.push_back(&clause);
  }
  std::ranges::stable_sort(clauses, {}, &Clause::passing);
  clauses.resize(std::min(clauses.size(), kJobClausesShown));
  std::ranges::sort(clauses);
  SlotSet left = SlotSet::all(job.explanation.match_inputs.slots.size());
  for (const Clause* clause : clauses)
    table.add({std::to_string((left -= clause->failing).size()), std::to_string(clause->passing()),
               with_values(job, *clause)});
  if (clauses.size() < all)
    table.add({std::to_string(job.explanation.funnel.fitting.size()), "",
               clauses.empty() ? std::string("pass the job's Requirements")
                               : fmt::format("pass {} more", counted(all - clauses.size(), "clause"))});
}

void add_slot_clauses(const ExplainedJob& job, Table& table) {
  const explain::Funnel& funnel = job.explanation.funnel;
  std::vector<std::pair<std::size_t, const Clause*>> refusals;
  for (const Clause& clause : funnel.clauses) {
    if (clause.failing.intersects(funnel.fitting))
      refusals.emplace_back((clause.failing & funnel.fitting).size(), &clause);
  }
  std::ranges::stable_sort(refusals, std::greater(), [](const auto& entry) { return entry.first; });
  refusals.resize(std::min(refusals.size(), kSlotClausesShown));
  table.add({std::to_string(funnel.matching.size()), "", "accept the job"});
  for (const auto& [slots, clause] : refusals) {
    table.add({"", "",
               shortened(fmt::format("  {} refuse in {}: {}", slots, clause->attribute, clause->text), kClauseWidth)});
  }
}

void add_candidates(const ExplainedJob& job, Table& table) {
  const explain::Explanation& explanation = job.explanation;
  table.add({std::to_string(explanation.usable.size()), "", "are free or preemptible"});
  for (const auto& [submitter, slots] :
       std::span(explanation.takers).first(std::min(explanation.takers.size(), kTakersShown))) {
    table.add(
        {"", "",
         fmt::format("  {} went to {}{}{}", slots, job.submitter(submitter),
                     submitter == explanation.submitter ? " (its own submitter)" : "", job.priority_of(submitter))});
  }
  if (explanation.takers.size() > kTakersShown)
    table.add({"", "", fmt::format("  and some to {}", counted(explanation.takers.size() - kTakersShown, "other"))});
}

void print_funnel(const ExplainedJob& job, std::ostream& out) {
  const explain::Funnel& funnel = job.explanation.funnel;
  const std::size_t excluded = job.inquiry.inputs.pool.excluded_slots;
  Table table("rrl");
  table.add({"Slots left", "Alone", ""});
  table.add({std::to_string(job.explanation.match_inputs.slots.size()), "",
             excluded > 0
                 ? fmt::format("in the pool, without the {} that NEGOTIATOR_SLOT_CONSTRAINT leaves out", excluded)
                 : "in the pool"});
  add_job_clauses(job, table);
  if (!funnel.fitting.empty()) add_slot_clauses(job, table);
  if (!funnel.matching.empty() && job.inquiry.inputs.watched) add_candidates(job, table);
  table.print(out);
}

std::string fate_of_slot(const ExplainedJob& job, SlotId slot) {
  const explain::ClosedSlots closed(job.explanation.slots);
  if (closed.offline.contains(slot)) return "is offline";
  if (closed.draining.contains(slot)) return "is draining";
  if (!job.explanation.funnel.matching.contains(slot))
    return job.explanation.funnel.fitting.contains(slot) ? "refuses the job" : "does not fit the job";
  for (const negotiation::Match& match : job.inquiry.decisions.matches) {
    if (job.inquiry.inputs.pool.candidates[match.candidate].slot == slot)
      return "matches, and went to " + job.submitter(match.submitter) + " in this cycle";
  }
  if (job.explanation.still_free.contains(slot)) return "matches, and is free";
  return job.explanation.usable.contains(slot) ? "matches, and may be preempted" : "matches, and is in use";
}

void print_pair(const ExplainedJob& job, SlotId slot, std::ostream& out) {
  out << base::printable(fmt::format("{} {}.", job.slot_name(slot), fate_of_slot(job, slot))) << "\n\n";
  Table table("lll");
  table.add({"Side", "Value", "Clause"});
  for (const bool fails : {true, false}) {
    for (const Clause& clause : job.explanation.funnel.clauses) {
      if (!clause.slots.contains(slot) || clause.failing.contains(slot) != fails) continue;
      const auto [value, readings] = job.values_of(clause, slot);
      const char* side = clause.side == Side::kJob ? "job" : "slot";
      const std::string read = fmt::to_string(fmt::join(readings, ", "));
      table.add({side, fails ? base::upper(value) : value,
                 fails ? clause.text : fmt::format("{:<52}  {}", shortened(clause.text, 52), shortened(read, 50))});
      if (fails && !read.empty()) table.add({"", "", "  " + read});
    }
  }
  table.print(out);
}

}  // namespace

std::string ExplainedJob::id() const { return pool::job_ids(explanation.job).front().text(); }

std::string ExplainedJob::arguments() const {
  return inquiry.has_several_schedds()
             ? fmt::format("-name {} {}", shell_word(pool::schedds_of(explanation.job).distinct.front()), id())
             : id();
}

std::string ExplainedJob::priority_of(SubmitterId index) const {
  return inquiry.inputs.policy.partitions.empty()
             ? fmt::format(" at priority {:.2f}", inquiry.decisions.submitters[index].priority)
             : "";
}

std::string ExplainedJob::slot_name(SlotId index) const {
  return std::string(plan::evaluate_each(explanation.match_inputs.slots.select(std::array<std::uint32_t, 1>{index}),
                                         "Name", explanation.match_inputs.globals)[0]
                         .string_or(""));
}

std::pair<std::string, std::vector<std::string>> ExplainedJob::values_of(const Clause& clause, SlotId index) const {
  constexpr std::size_t kLongestValue = 60;
  const ads::ListedAd job_ad = explanation.job.ad(0);
  const ads::ListedAd slot_ad = explanation.match_inputs.slots.ad(index);
  const plan::BySide<const classad::Ad*> ads{&job_ad, &slot_ad};
  classad::Evaluator evaluator(explanation.match_inputs.globals);
  const auto text_of = [&](const classad::Expr& expr, Side side) {
    const classad::Expr value{.value = evaluator.evaluate(expr, *ads[side], *ads[opposite(side)])};
    return shortened(unparse(value.value.is_compound() ? expr : value, classad::Layout::kAsTyped), kLongestValue);
  };
  std::vector<std::string> readings;
  for (const auto& [side, name, definition] : explain::readings_of(*clause.expr, clause.side, ads)) {
    std::string value = definition != nullptr ? text_of(*definition, side) : "undefined";
    // Such as `RequireGPUs`, which has a value only inside a device's ad.
    if (value == "undefined" && definition != nullptr)
      value = shortened(unparse(*definition, classad::Layout::kAsTyped), kLongestValue);
    readings.push_back(fmt::format("{} = {}", name.spelling(), value));
  }
  return {text_of(*clause.expr, clause.side), readings};
}

void print_explanation(const ExplainedJob& job, std::ostream& out) {
  out << base::printable(sentence_for(job)) << "\n\n";
  if (job.slot) {
    print_pair(job, *job.slot, out);
    return;
  }
  print_funnel(job, out);
  for (const char* gap = "\n"; const std::string& remark : remarks_on(job.explanation.funnel))
    out << std::exchange(gap, "") << base::printable(remark) << '\n';
  if (!job.explanation.suggestions.empty()) out << "\nChanges that would match:\n";
  for (const explain::Suggestion& suggestion : job.explanation.suggestions) {
    out << "  " << base::printable(sentence_for(suggestion, job.explanation)) << '\n';
    const std::string command = command_for(suggestion, job);
    out << "    "
        << (command.size() <= kLongestCommand ? base::printable(command) : "--json has the command, which is long.")
        << '\n';
  }
}

}  // namespace updraft::cli
