#include <fmt/format.h>

#include <ostream>

#include "matchmaker/cli/json.hpp"
#include "matchmaker/cli/report.hpp"

namespace updraft::cli {
namespace {

/// Prints `"name": [item(0), ...],` with an item on each line.
template <class Item>
void print_array(std::ostream& out, std::string_view name, std::size_t count, const Item& item) {
  out << '"' << name << "\": [";
  for (std::size_t i = 0; i < count; ++i) out << (i == 0 ? "\n  {" : ",\n  {") << item(i) << '}';
  out << "],\n ";
}

}  // namespace

void print_json(const Report& report, std::ostream& out) {
  const cycle::Decisions& decisions = report.decisions;
  std::vector<std::string> submitters;
  for (const snapshot::Submitter& submitter : report.queue.demand.submitters)
    submitters.push_back(json_string(submitter.name));

  out << '{';
  print_array(out, "matches", decisions.grants.size(), [&](std::size_t i) {
    const cycle::Grant& grant = decisions.grants[i];
    const snapshot::Offer& offer = report.inputs.pool.offers[grant.offer];
    std::string fields = fmt::format(R"("job": "{}", "submitter": {}, "slot": {})", report.granted_jobs[i].text(),
                                     submitters[grant.submitter], json_string(offer.name));
    if (grant.cores) fields += R"(, "cores": )" + json_number(*grant.cores);
    if (!offer.holder.empty()) fields += R"(, "preempts": )" + json_string(offer.holder);
    return fields;
  });
  std::map<std::string, std::string> reasons;
  print_array(out, "rejections", decisions.rejections.size(), [&](std::size_t i) {
    const cycle::Rejection& rejection = decisions.rejections[i];
    const auto [reason, added] = reasons.try_emplace(rejection.refusal.reason());
    if (added) reason->second = json_string(reason->first);
    return fmt::format(R"("job": "{}", "submitter": {}, "jobs": {}, "reason": {})", report.rejected_jobs[i].text(),
                       submitters[rejection.submitter], rejection.jobs, reason->second);
  });
  out << fmt::format(R"("autoclusters": {}, "reference_pairs": {}, "now": {}, "backend": "{}",)",
                     report.queue.autoclusters, decisions.reference_pairs, static_cast<std::int64_t>(report.moment.now),
                     report.backend)
      << "\n \"seconds\": " << report.seconds.json() << "}\n";
}

}  // namespace updraft::cli
