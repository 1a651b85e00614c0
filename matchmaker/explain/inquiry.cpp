#include "matchmaker/explain/inquiry.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "matchmaker/pool/questions.hpp"

namespace updraft::explain {

bool Inquiry::has_several_schedds() const { return pool::schedds_of(jobs).distinct.size() > 1; }

plan::Condition Inquiry::conditions() const {
  plan::Condition all = plan::requirements();
  if (std::ranges::none_of(inputs.pool.candidates, &pool::CandidateSlot::has_consumption_policy)) return all;
  for (const pool::Resource& resource : inputs.pool.resources) {
    if (!base::is_name(resource.amount.spelling())) continue;
    all.push_back({plan::Side::kSlot, classad::Expression(fmt::format(
                                          "(MY.Consumption{0} > MY.{0}) =!= true || PartitionableSlot =!= true",
                                          resource.amount.spelling()))});
  }
  return all;
}

ads::AdList Inquiry::as_negotiated(std::span<const std::uint32_t> rows, std::span<const SubmitterId> submitters,
                                   When when) const {
  std::vector<ads::Code> codes(submitters.begin(), submitters.end());
  for (ads::Code& code : codes) ++code;
  ads::AdList list = jobs.select(rows);
  for (const classad::Name& name : pool::attribute::kOfJobs) {
    std::vector<classad::Value> values;
    for (const negotiation::SubmitterOutcome& submitter : decisions.submitters) {
      const classad::Expr* literal =
          (when == When::kAfterCycle ? submitter.added_after : submitter.added_before).find(name);
      values.push_back(literal != nullptr ? literal->value : classad::Value::undefined());
    }
    if (std::ranges::all_of(values, &classad::Value::is_undefined)) continue;
    list.add(name, codes, values);
  }
  list.keep_added();
  return list;
}

}  // namespace updraft::explain
