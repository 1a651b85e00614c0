#include "matchmaker/negotiation/tree/tree_policy.hpp"

#include <algorithm>

#include "matchmaker/negotiation/allocator/turns.hpp"
#include "matchmaker/shares/caps.hpp"
#include "matchmaker/shares/division.hpp"

namespace updraft::negotiation {
namespace {

using shares::NodeId;

/// What one match may have.
struct Room {
  enum class Fit : bool { kWithin, kFirstJobMayPass };

  ShareBounds share;
  Fit fit;
};

/// The weight that any match of a partitionable slot may have, even past its leaf's quota.
///
/// A slot is matched once in a cycle, so what a match may not use idles until the next. With short jobs, that would
/// keep many cores idle, while a job too many is soon over. So the slack is twice what is freed between two cycles,
/// divided among the slots: with 40 cores freed and 10 slots that have a free core, each may start 8 cores.
double slack_for(const Inputs& inputs, const shares::UsageHistory& history) {
  const auto machines = std::ranges::count_if(inputs.pool.candidates, [](const pool::CandidateSlot& candidate) {
    return candidate.is_carved_by_startd() && candidate.cores > 0;
  });
  return machines > 0
             ? 2 * history.turnover * static_cast<double>(inputs.policy.interval) / static_cast<double>(machines)
             : 0;
}

class QuotaTurns {
 public:
  QuotaTurns(const Inputs& inputs, const PartitionInputs& partition, Claimants& claimants, Allocator& allocator)
      : inputs_(inputs),
        claimants_(claimants),
        allocator_(allocator),
        slack_(slack_for(inputs, partition.history)),
        caps_(partition.rules, partition.history, partition.holdings, static_cast<double>(inputs.policy.interval)),
        leaf_of_(claimants.all.size()) {
    std::vector<const shares::Account*> accounts;
    for (Claimant& claimant : claimants.all) {
      if (!claimant.competes()) continue;
      accounts.push_back(claimant.account);
      const auto past = partition.history.accounts.find(*claimant.account);
      members_.push_back({&claimant, past != partition.history.accounts.end() ? past->second.decayed.weight : 0});
    }
    tree_ = tree_for(inputs, partition, accounts);
    leaves_.resize(tree_.nodes.size());
    for (std::size_t index = 0; index < members_.size(); ++index) {
      Leaf& leaf = leaves_[tree_.leaf_of[index]];
      leaf.members.push_back(&members_[index]);
      leaf.most += members_[index].claimant->held + members_[index].claimant->reach;
      leaf.reach = std::max(leaf.reach, members_[index].claimant->reach);
      leaf_of_[static_cast<std::size_t>(members_[index].claimant - claimants.all.data())] = tree_.leaf_of[index];
    }
  }

  void run() {
    while (allocator_.picker->any_candidate()) {
      const auto demands =
          base::mapped(leaves_, [](const Leaf& leaf) { return leaf.is_spent() ? leaf.held() : leaf.most; });
      division_ = divide(tree_, demands, claimants_.capacity);
      order_ = serving_order(tree_, division_, demands);
      std::erase_if(order_, [&](NodeId id) { return leaves_[id].is_spent(); });
      if (order_.empty()) return;
      if (serve_allotments() && serve_whole_quotas()) serve_odd_slots();
    }
  }

 private:
  struct Member {
    Claimant* claimant;
    double past_usage;
    std::size_t next = 0;  ///< Those of its requests that come before have no more jobs, or no more candidates.

    [[nodiscard]] bool is_spent() const { return next == claimant->requests.size(); }
  };

  struct Leaf {
    std::vector<Member*> members;
    double most = 0;
    double reach = 0;

    [[nodiscard]] bool is_spent() const { return std::ranges::all_of(members, &Member::is_spent); }
    [[nodiscard]] double held() const {
      double weight = 0;
      for (const Member* member : members) weight += member->claimant->held;
      return weight;
    }
  };

  [[nodiscard]] double shortfall(NodeId id) const { return division_.quotas[id] - leaves_[id].held(); }

  [[nodiscard]] double whole_quota(NodeId id) const {
    constexpr double kRounding = 1e-6;
    return std::floor(division_.quotas[id] + kRounding);
  }

  struct Allotment {
    NodeId leaf;
    double held;  ///< Once it is served.
  };

  /// What the leaves would get in their order if all slots were alike. Those that can use few slots come first, lest
  /// the others take just those.
  [[nodiscard]] std::map<double, std::vector<Allotment>> allotments_by_reach() const {
    constexpr double kClasses = 8;
    double free = claimants_.capacity;
    for (const Member& member : members_) free -= member.claimant->held;
    const double widest = std::ranges::max(leaves_, {}, &Leaf::reach).reach;
    std::map<double, std::vector<Allotment>> allotments;
    for (const NodeId id : order_) {
      const double more = std::min(whole_quota(id) - leaves_[id].held(), free);
      if (!(more > 0)) continue;
      allotments[std::round(kClasses * leaves_[id].reach / widest)].push_back({id, leaves_[id].held() + more});
      free -= more;
    }
    return allotments;
  }

  /// The leaves take one partitionable slot each in turn, since a match closes its slot for this cycle however little
  /// of it is used. False if a leaf has run out of jobs below its quota, so that the partition must be divided again.
  bool serve_allotments() {
    for (auto& [reach, waiting] : allotments_by_reach()) {
      while (!waiting.empty())
        std::erase_if(waiting, [&](const Allotment& allotment) { return !serve_up_to_a_machine(allotment); });
    }
    return std::ranges::none_of(order_, [&](NodeId id) { return leaves_[id].is_spent(); });
  }

  /// False if the leaf has its allotment, or can get no more.
  bool serve_up_to_a_machine(const Allotment& allotment) {
    for (const Leaf& leaf = leaves_[allotment.leaf]; allotment.held > leaf.held();) {
      const Match* match =
          serve_next_job(allotment.leaf, whole_quota(allotment.leaf) - leaf.held(), Room::Fit::kWithin);
      if (match == nullptr || inputs_.pool.candidates[match->candidate].is_carved_by_startd()) return match != nullptr;
    }
    return false;
  }

  /// Hands out what is left when some leaves could not use their allotments. False if a leaf has run out of jobs.
  bool serve_whole_quotas() {
    return std::ranges::all_of(order_, [&](NodeId id) {
      while (serve_up_to_a_machine({id, whole_quota(id)})) {
      }
      return !leaves_[id].is_spent();
    });
  }

  /// Hands out the slots that rounding has left, until a leaf runs out of jobs.
  void serve_odd_slots() {
    while (allocator_.picker->any_candidate()) {
      const NodeId id = std::ranges::max(order_, {}, [&](NodeId leaf) { return shortfall(leaf); });
      if (serve_next_job(id, shortfall(id), Room::Fit::kFirstJobMayPass) == nullptr) return;
    }
  }

  /// The member that holds the least goes first, and among equals the one that has used the least.
  const Match* serve_next_job(NodeId id, double weight, Room::Fit fit) {
    Leaf& leaf = leaves_[id];
    const Room room{{weight, slack_, [&](AutoclusterId ad) { return leaf_of_[claimants_.of_ad[ad]] == id; }}, fit};
    std::ranges::stable_sort(leaf.members, {}, [](const Member* member) {
      return std::tie(member->claimant->held, member->past_usage, *member->claimant->account);
    });
    for (Member* member : leaf.members) {
      if (const Match* match = serve_next_job(*member, room)) return match;
    }
    return nullptr;
  }

  /// A job that is too large for the room lets no later one pass it, since that would keep it out for good.
  const Match* serve_next_job(Member& member, Room room) {
    Claimant& claimant = *member.claimant;
    const shares::Caps::Room capped = caps_.room_for(*claimant.account);
    const bool is_capped =
        capped.cap != nullptr && (room.fit != Room::Fit::kWithin || capped.weight <= room.share.weight);
    if (is_capped) room = {{capped.weight, 0, room.share.includes}, Room::Fit::kWithin};
    room.share.slack = std::min(room.share.slack, capped.weight);
    for (; !member.is_spent(); ++member.next) {
      const std::variant<const Match*, Cause> outcome =
          take_one(claimant.submitter, claimant.requests[member.next], room);
      if (const auto* match = std::get_if<const Match*>(&outcome)) {
        claimants_.credit(inputs_, **match);
        caps_.take(*claimant.account, (*match)->weight);
        return *match;
      }
      const Cause cause = std::get<Cause>(outcome);
      if (cause == Cause::kSubmitterLimit && is_capped) {
        allocator_.refusals[inputs_.ad_of(claimant.submitter, claimant.requests[member.next])] = {Cause::kCap,
                                                                                                  capped.cap->text};
        claimant.limit = Cause::kCap;
        continue;
      }
      if (cause == Cause::kSubmitterLimit) return nullptr;
      if (cause == Cause::kCeiling || cause == Cause::kConcurrencyLimit) claimant.limit = cause;
    }
    return nullptr;
  }

  /// One match, which on a partitionable slot weighs just the jobs that it starts, and lives until the next call. Or
  /// why there is none, where `kSubmitterLimit` means that only the room is too small.
  std::variant<const Match*, Cause> take_one(SubmitterId submitter, std::uint32_t request, const Room& room) {
    if (allocator_.progress.left[submitter][request] == 0) return Cause::kNoMatch;
    const double most = room.fit == Room::Fit::kWithin ? room.share.weight : HUGE_VAL;
    if (submitter != last_room_.first || most > last_room_.second)
      allocator_.picker->start_turn(submitter, std::nullopt);
    last_room_ = {submitter, most};
    const auto outcome = allocator_.try_match(submitter, request, {.limits = {HUGE_VAL, HUGE_VAL}, .most = most});
    if (const auto* denial = std::get_if<Denial>(&outcome)) {
      const Cause cause = denial->refusal.cause;
      if (cause != Cause::kNoMatch && cause != Cause::kSubmitterLimit)
        allocator_.refusals[inputs_.ad_of(submitter, request)] = denial->refusal;
      return cause;
    }
    Match& match = *std::get<Match*>(outcome);
    if (const pool::CandidateSlot& candidate = inputs_.pool.candidates[match.candidate];
        candidate.is_carved_by_startd()) {
      match.weight = std::min(candidate.weight, allocator_.accounts[submitter].below_ceiling());
      match.is_limited = true;
      allocator_.set_budget(match, std::nullopt);
    }
    const double reserved = room.share.reserved_by(match);
    if (!allocator_.leftovers->fill(match, &room.share)) allocator_.set_budget(match, room.share.weight);
    match.weight = expected_weight(inputs_, match);
    allocator_.accounts.reserve(submitter, std::max(0.0, reserved - match.weight));
    allocator_.charge(match);
    return &match;
  }

  const Inputs& inputs_;
  Claimants& claimants_;
  Allocator& allocator_;
  std::pair<SubmitterId, double> last_room_{kNobody, 0};
  double slack_;
  shares::Caps caps_;
  std::vector<NodeId> leaf_of_;  // By claimant.
  std::vector<Member> members_;
  shares::Tree tree_;
  std::vector<Leaf> leaves_;  // By node.
  shares::Division division_;
  std::vector<NodeId> order_;
};

}  // namespace

ShareOutcome TreePolicy::serve(Allocator& allocator, const PartitionInputs& partition) const {
  const Inputs& inputs = allocator.inputs;
  SlotPicker& picker = *allocator.picker;
  Claimants claimants(inputs, partition, allocator.progress.left, allocator.accounts, &picker);
  picker.withhold_held_candidates();
  QuotaTurns(inputs, partition, claimants, allocator).run();
  picker.restore_held_candidates();
  // A slot that prefers a job to its present one is no matter of shares, so each submitter gets a turn for those.
  Turns turns(allocator);
  double no_pie = 0;
  for (const SubmitterEntry& entry :
       picker.any_held_candidate() ? all_entries(inputs.demand) : std::vector<SubmitterEntry>())
    turns.take(entry, {.limits = {}, .room = HUGE_VAL, .lenient = true, .group = {}, .quota = 0}, no_pie);
  if (!inputs.wants_reasons()) return {};
  return {.node_shares = claimants.node_shares(inputs, partition, allocator.progress.left, allocator.engine)};
}

}  // namespace updraft::negotiation
