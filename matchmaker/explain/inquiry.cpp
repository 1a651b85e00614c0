#include "matchmaker/explain/inquiry.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "matchmaker/cycle/cycle_ads.hpp"
#include "matchmaker/snapshot/questions.hpp"

namespace updraft::explain {

bool Inquiry::has_several_schedds() const { return snapshot::schedds_of(jobs).distinct.size() > 1; }

plan::Condition Inquiry::conditions() const {
  plan::Condition all = plan::requirements();
  if (std::ranges::none_of(inputs.pool.offers, &snapshot::Offer::has_consumption_policy)) return all;
  for (const std::string& resource : inputs.pool.resources) {
    if (!text::is_name(resource)) continue;
    all.push_back(
        {plan::Side::kSlot, classad::Expression(fmt::format(
                                "(MY.Consumption{0} > MY.{0}) =!= true || PartitionableSlot =!= true", resource))});
  }
  return all;
}

ads::AdList Inquiry::as_negotiated(std::span<const std::uint32_t> rows, std::span<const std::uint32_t> submitters,
                                   When when) const {
  cycle::Accounts accounts(inputs);
  if (when == When::kAfterCycle) {
    for (const cycle::Grant& grant : decisions.grants) accounts.transfer(grant.offer, grant.submitter, grant.weight);
  }
  cycle::CycleAds cycle_ads(inputs, accounts, cycle::assign_quotas(inputs.policy, inputs.pool.weight_for_quotas));
  std::vector<ads::Code> codes(submitters.begin(), submitters.end());
  for (ads::Code& code : codes) ++code;
  ads::AdList list = jobs.select(rows);
  for (const classad::Name& name : snapshot::attribute::kOfJobs) {
    if (cycle_ads.market().jobs.column(name) == nullptr) continue;
    std::vector<classad::Value> values(inputs.demand.submitters.size());
    for (cycle::AccountId id = 0; id < values.size(); ++id) {
      if (inputs.demand.submitters[id].requests.empty()) continue;
      const std::uint32_t index = inputs.demand.submitters[id].requests.front().ad;
      const ads::ListedAd listed = cycle_ads.market().jobs.ad(index);
      classad::AmendedAd ad(listed);
      cycle_ads.set_negotiating_group(accounts[id].group);
      cycle_ads.amend(plan::Side::kJob, index, ad);
      if (const classad::Expr* literal = ad.find(name)) values[id] = literal->value;
    }
    list.add(name, codes, values);
  }
  list.keep_added();
  return list;
}

}  // namespace updraft::explain
