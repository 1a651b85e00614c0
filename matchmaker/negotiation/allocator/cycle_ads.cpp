#include "matchmaker/negotiation/allocator/cycle_ads.hpp"

#include <utility>

#include "matchmaker/pool/questions.hpp"

namespace updraft::negotiation {
namespace {

using classad::Value;
using namespace pool::attribute;

/// In a moving column, for an account or a group.
ads::Code code_for(std::uint32_t id) { return id + 1; }

/// Adds attributes that follow from the account that owns each ad of a list.
class OwnedAttributes {
 public:
  OwnedAttributes(ads::AdList& list, std::span<const SubmitterId> owners, const Accounts& accounts)
      : list_(list), owners_(owners) {
    std::vector<ads::Code> code_of(accounts.size());
    for (const SubmitterId owner : owners) {
      if (owner != kNobody && code_of[owner] == ads::kAbsent) {
        distinct_.push_back(&accounts[owner]);
        code_of[owner] = static_cast<ads::Code>(distinct_.size());
      }
      codes_.push_back(owner == kNobody ? ads::kAbsent : code_of[owner]);
    }
  }

  template <class ValueOf>
  void add(const classad::Name& name, const ValueOf& value_of) {
    list_.add(name, codes_, base::mapped(distinct_, [&](const SubmitterAccount* one) { return value_of(*one); }));
  }

  void add_moving(const classad::Name& name) {
    list_.add_moving(name,
                     base::mapped(owners_, [](SubmitterId id) { return id == kNobody ? ads::kAbsent : code_for(id); }));
  }
  void add_moving_by_group(const classad::Name& name) {
    list_.add_moving(name, base::mapped(codes_, [&](ads::Code code) {
                       return code == ads::kAbsent ? code : code_for(distinct_[code - 1]->group);
                     }));
  }

 private:
  ads::AdList& list_;
  std::span<const SubmitterId> owners_;
  std::vector<const SubmitterAccount*> distinct_;
  std::vector<ads::Code> codes_;
};

}  // namespace

CycleAds::CycleAds(const Inputs& inputs, const Accounts& accounts, std::span<const GroupQuota> quotas)
    : inputs_(inputs), accounts_(accounts), jobs_(inputs.demand.ads.copy()), slots_(inputs.pool.ads.copy()) {
  owners_.job.resize(jobs_.size());
  for (SubmitterId id{}; id < inputs.demand.submitters.size(); ++id) {
    for (const pool::Request& request : inputs.demand.submitters[id].requests) owners_.job[request.ad] = id;
  }
  std::vector<ads::Code> held;
  for (CandidateId candidate{}; candidate < slots_.size(); ++candidate) {
    owners_.slot.push_back(accounts.holder_of(candidate));
    held.push_back(accounts.holder_of(candidate) == kNobody ? 1 : 2);
  }
  slots_.add(kHeld, held, std::array{Value::boolean(false), Value::boolean(true)});

  OwnedAttributes of_jobs(jobs_, owners_.job, accounts);
  OwnedAttributes of_slots(slots_, owners_.slot, accounts);
  const auto priority = [](const SubmitterAccount& account) { return Value::real(account.record.priority); };
  of_jobs.add(kSubmitterUserPrio, priority);
  of_jobs.add(kSubmittorPrio, priority);
  of_slots.add(kRemoteUserPrio, [](const SubmitterAccount& account) {
    return Value::real(static_cast<float>(account.record.priority));
  });
  of_slots.add(kRemoteUserFloor,
               [](const SubmitterAccount& account) { return Value::integer(classad::truncate(account.record.floor)); });
  for (const classad::Name& name : {kSubmitterUsage, kNegotiatingGroup, kAutoregroup}) of_jobs.add_moving(name);
  of_slots.add_moving(kRemoteUsage);

  const policy::GroupTree& groups = inputs.policy.groups;
  if (!groups.has_named_groups()) return;
  const auto group = [&](const SubmitterAccount& account) { return Value::string(groups[account.group].name); };
  const auto quota = [&](const SubmitterAccount& account) {
    const bool has_all = account.group == policy::kRootGroup && groups.any_autoregroup();
    return Value::real(has_all ? quotas[account.group].subtree : quotas[account.group].own);
  };
  of_jobs.add(kSubmitterGroup, group);
  of_jobs.add(kSubmitterGroupQuota, quota);
  of_jobs.add_moving_by_group(kSubmitterGroupUsage);
  of_slots.add(kRemoteGroup, group);
  of_slots.add(kRemoteGroupQuota, quota);
  of_slots.add_moving_by_group(kRemoteGroupUsage);
}

classad::AmendedAd CycleAds::added_to_jobs_of(SubmitterId submitter) {
  classad::AmendedAd added;
  if (inputs_.demand.submitters[submitter].requests.empty()) return added;
  const AutoclusterId job = inputs_.ad_of(submitter, 0);
  for (const classad::Name& name : {kSubmitterUserPrio, kSubmittorPrio, kSubmitterGroupQuota}) {
    if (const classad::Expr* literal = jobs_.ad(job).find(name)) added.set(name, literal->value);
  }
  const policy::GroupTree& groups = inputs_.policy.groups;
  if (groups.has_named_groups()) added.set(kSubmitterGroup, Value::string(groups[accounts_[submitter].group].name));
  set_negotiating_group(accounts_[submitter].group);
  amend(plan::Side::kJob, job, added);
  return added;
}

void CycleAds::amend(plan::Side side, std::uint32_t index, classad::AmendedAd& ad) const {
  if (owners_[side][index] == kNobody) return;
  const SubmitterAccount& account = accounts_[owners_[side][index]];
  const policy::GroupTree& groups = inputs_.policy.groups;
  const bool is_job = side == plan::Side::kJob;
  ad.set(is_job ? kSubmitterUsage : kRemoteUsage, Value::real(account.usage));
  if (groups.has_named_groups()) {
    ad.set(is_job ? kSubmitterGroupUsage : kRemoteGroupUsage, Value::real(accounts_.group_usage(account.group)));
  }
  if (!is_job) return;
  ad.set(kNegotiatingGroup, Value::string(groups[negotiating_group_.value_or(policy::kRootGroup)].name));
  ad.set(kAutoregroup, Value::boolean(groups.any_autoregroup() && !negotiating_group_));
}

std::vector<plan::MovingNumber> UsageFeed::numbers_in(const plan::MatchInputs& lists) {
  constexpr double kMostUsage = 1e15;
  const auto usage = [&](plan::Side side, const classad::Name& name) {
    const ads::Column* column = lists[side].column(name);  // An ad may have one of these that the cycle does not add.
    return plan::MovingNumber{side, column != nullptr && column->is_moving() ? column : nullptr, classad::Type::kReal,
                              -kMostUsage, kMostUsage};
  };
  return {usage(plan::Side::kJob, kSubmitterUsage), usage(plan::Side::kSlot, kRemoteUsage),
          usage(plan::Side::kJob, kSubmitterGroupUsage), usage(plan::Side::kSlot, kRemoteGroupUsage)};
}

void UsageFeed::tell(plan::Matrix& matrix) {
  const Accounts& accounts = ads_.accounts_;
  for (const SubmitterId id : accounts.changes().subspan(std::exchange(told_, accounts.changes().size()))) {
    const policy::GroupId group = accounts[id].group;
    for (const std::size_t number : {0U, 1U}) matrix.move(number, code_for(id), accounts[id].usage);
    for (const std::size_t number : {2U, 3U}) matrix.move(number, code_for(group), accounts.group_usage(group));
  }
}

}  // namespace updraft::negotiation
