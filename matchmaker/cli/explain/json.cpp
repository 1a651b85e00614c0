#include <fmt/format.h>

#include "matchmaker/cli/explain/views.hpp"
#include "matchmaker/cli/format/json.hpp"

namespace updraft::cli {
namespace {

std::string clause_fields(const ExplainedJob& job, const explain::Clause& clause) {
  std::string fields =
      fmt::format(R"("side": "{}", "text": {}, "slots_passing": {}, "slots_tested": {}, "attribute": {})",
                  clause.side == plan::Side::kJob ? "job" : "slot", json_string(clause.text), clause.passing(),
                  clause.slots.size(), json_string(clause.attribute));
  if (!job.slot) return fields;
  const auto [value, readings] = job.values_of(clause, *job.slot);
  return fields + fmt::format(R"(, "passes": {}, "value": {}, "reads": {})", !clause.failing.contains(*job.slot),
                              json_string(value), json_strings(readings));
}

std::string suggestion_fields(const ExplainedJob& job, const explain::Suggestion& suggestion) {
  std::vector<std::string> attributes;
  for (const auto& [name, source] : suggestion.attributes)
    attributes.push_back(json_string(name) + ": " + json_string(source));
  return fmt::format(R"("message": {}, "set": {{{}}}, "slots": {}, "command": {})",
                     json_string(sentence_for(suggestion, job.explanation)), fmt::join(attributes, ", "),
                     suggestion.matching.size(), json_string(command_for(suggestion, job)));
}

}  // namespace

void print_explanation_as_json(const ExplainedJob& job, std::ostream& out) {
  const explain::Explanation& explanation = job.explanation;
  const explain::Funnel& funnel = explanation.funnel;
  out << fmt::format(R"({{"job": "{}", "cause": "{}", "message": {},)", job.id(), name_of(explanation.verdict.cause),
                     json_string(sentence_for(job)));
  if (job.slot)
    out << fmt::format(R"( "slot": {}, "matches": {},)", json_string(job.slot_name(*job.slot)),
                       funnel.matching.contains(*job.slot));
  out << "\n "
      << fmt::format(R"("funnel": {{"all": {}, "fit": {}, "accept": {}, "usable": {}}}, "remarks": {},)",
                     explanation.market.slots.size(), funnel.fitting.size(), funnel.matching.size(),
                     explanation.usable.size(), json_strings(remarks_on(funnel)));
  std::vector<const explain::Clause*> clauses;
  for (const explain::Clause& clause : funnel.clauses) {
    if (!job.slot || clause.slots.contains(*job.slot)) clauses.push_back(&clause);
  }
  print_objects(out << "\n \"clauses\": ", clauses.size(),
                [&](std::size_t i) { return clause_fields(job, *clauses[i]); });
  print_objects(out << ",\n \"taken_by\": ", explanation.takers.size(), [&](std::size_t i) {
    const auto [submitter, slots] = explanation.takers[i];
    return fmt::format(R"("submitter": {}, "slots": {}, "priority": {})", json_string(job.submitter(submitter)), slots,
                       json_number(job.inquiry.decisions.submitters[submitter].priority));
  });
  print_objects(out << ",\n \"suggestions\": ", explanation.suggestions.size(),
                [&](std::size_t i) { return suggestion_fields(job, explanation.suggestions[i]); });
  out << "}\n";
}

}  // namespace updraft::cli
