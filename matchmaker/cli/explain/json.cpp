
#include "matchmaker/cli/format/json.hpp"
#include "matchmaker/cli/explain/views.hpp"

namespace updraft::cli {
namespace {

json::array clauses_of(const ExplainedJob& job) {
  json::array rows;
  for (const explain::Clause& clause : job.explanation.funnel.clauses) {
    if (job.slot && !clause.slots.contains(*job.slot)) continue;
    json::object row{{"side", clause.side == plan::Side::kJob ? "job" : "slot"},
                     {"text", clause.text},
                     {"slots_passing", clause.passing()},
                     {"slots_tested", clause.slots.size()},
                     {"attribute", clause.attribute}};
    if (job.slot) {
      const auto [value, readings] = job.values_of(clause, *job.slot);
      row.insert(
          {{"passes", !clause.failing.contains(*job.slot)}, {"value", value}, {"reads", json::value_from(readings)}});
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace

void print_explanation_as_json(const ExplainedJob& job, std::ostream& out) {
  const explain::Explanation& explanation = job.explanation;
  const explain::Funnel& funnel = explanation.funnel;
  json::object all{{"job", job.id()}, {"cause", name_of(explanation.diagnosis.cause)}, {"message", sentence_for(job)}};
  if (job.slot) all.insert({{"slot", job.slot_name(*job.slot)}, {"matches", funnel.matching.contains(*job.slot)}});
  all["funnel"] = {{"all", explanation.slots.size()},
                   {"fit", funnel.fitting.size()},
                   {"accept", funnel.matching.size()},
                   {"usable", explanation.usable.size()}};
  all["remarks"] = json::value_from(remarks_on(funnel));
  all["clauses"] = clauses_of(job);
  all["taken_by"] = rows_of(explanation.takers, [&](const explain::Taker& taker) -> json::object {
    return {{"submitter", job.submitter(taker.submitter)},
            {"slots", taker.slots},
            {"priority", job.inquiry.decisions.submitters[taker.submitter].priority}};
  });
  all["suggestions"] = rows_of(explanation.suggestions, [&](const explain::Suggestion& suggestion) -> json::object {
    return {{"message", sentence_for(suggestion, explanation)},
            {"set", json::value_from(suggestion.attributes)},
            {"slots", suggestion.matching.size()},
            {"command", command_for(suggestion, job)}};
  });
  print_json(all, out);
}

}  // namespace updraft::cli
