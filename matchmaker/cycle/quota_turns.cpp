#include "matchmaker/cycle/quota_turns.hpp"

#include <algorithm>

#include "matchmaker/shares/division.hpp"

namespace updraft::cycle {
namespace {

using shares::NodeId;

class QuotaTurns {
 public:
  QuotaTurns(const Inputs& inputs, const PartitionInputs& partition, Claimants& claimants, Turns& turns)
      : inputs_(inputs), claimants_(claimants), turns_(turns) {
    std::vector<const shares::Account*> accounts;
    for (Claimant& claimant : claimants.all) {
      if (!claimant.competes()) continue;
      accounts.push_back(claimant.account);
      const auto past = partition.ledger.accounts.find(*claimant.account);
      members_.push_back({&claimant, past != partition.ledger.accounts.end() ? past->second.decayed.weight : 0});
    }
    tree_ = tree_for(inputs, partition, accounts);
    leaves_.resize(tree_.nodes.size());
    for (std::size_t index = 0; index < members_.size(); ++index) {
      Leaf& leaf = leaves_[tree_.leaf_of[index]];
      leaf.members.push_back(&members_[index]);
      leaf.most += members_[index].claimant->held + members_[index].claimant->reach;
    }
  }

  void run() {
    while (turns_.any_offer()) {
      std::vector<double> demands(leaves_.size());
      std::ranges::transform(leaves_, demands.begin(),
                             [](const Leaf& leaf) { return leaf.is_spent() ? leaf.held() : leaf.most; });
      division_ = divide(tree_, demands, claimants_.capacity);
      order_ = serving_order(tree_, division_, demands);
      std::erase_if(order_, [&](NodeId id) { return leaves_[id].is_spent(); });
      if (order_.empty()) return;
      if (serve_whole_quotas()) serve_odd_slots();
    }
  }

 private:
  struct Member {
    Claimant* claimant;
    double past_usage;
    std::size_t next = 0;  ///< Those of its requests that come before have no more jobs, or no more offers.

    [[nodiscard]] bool is_spent() const { return next == claimant->requests.size(); }
  };

  struct Leaf {
    std::vector<Member*> members;
    double most = 0;

    [[nodiscard]] bool is_spent() const { return std::ranges::all_of(members, &Member::is_spent); }
    [[nodiscard]] double held() const {
      double weight = 0;
      for (const Member* member : members) weight += member->claimant->held;
      return weight;
    }
  };

  [[nodiscard]] double shortfall(NodeId id) const { return division_.quotas[id] - leaves_[id].held(); }

  /// False if a leaf has run out below its quota, so that the others' grow.
  bool serve_whole_quotas() {
    constexpr double kRounding = 1e-6;
    return std::ranges::all_of(order_, [&](NodeId id) {
      const double quota = std::floor(division_.quotas[id] + kRounding);
      while (quota > leaves_[id].held() &&
             serve_next_job(leaves_[id], {quota - leaves_[id].held(), Room::Fit::kWithin})) {
      }
      return !leaves_[id].is_spent();
    });
  }

  /// Until a leaf runs out.
  void serve_odd_slots() {
    while (turns_.any_offer()) {
      const NodeId id = std::ranges::max(order_, {}, [&](NodeId leaf) { return shortfall(leaf); });
      if (!serve_next_job(leaves_[id], {shortfall(id), Room::Fit::kFirstJobMayPass})) return;
    }
  }

  /// The member that holds the least goes first, and among equals the one that has used the least.
  bool serve_next_job(Leaf& leaf, Room room) {
    std::ranges::stable_sort(leaf.members, {}, [](const Member* member) {
      return std::tie(member->claimant->held, member->past_usage, *member->claimant->account);
    });
    return std::ranges::any_of(leaf.members, [&](Member* member) { return serve_next_job(*member, room); });
  }

  /// A job that is too large for the room lets no later one pass it, since that would keep it out for good.
  bool serve_next_job(Member& member, Room room) {
    Claimant& claimant = *member.claimant;
    for (; !member.is_spent(); ++member.next) {
      const std::variant<const Grant*, Cause> outcome =
          turns_.take_one(claimant.submitter, claimant.requests[member.next], room);
      if (const auto* grant = std::get_if<const Grant*>(&outcome)) {
        claimants_.credit(inputs_, **grant);
        return true;
      }
      const Cause cause = std::get<Cause>(outcome);
      if (cause == Cause::kSubmitterLimit) return false;
      if (cause == Cause::kCeiling || cause == Cause::kConcurrencyLimit) claimant.limit = cause;
    }
    return false;
  }

  const Inputs& inputs_;
  Claimants& claimants_;
  Turns& turns_;
  std::vector<Member> members_;
  shares::Tree tree_;
  std::vector<Leaf> leaves_;  // By node.
  shares::Division division_;
  std::vector<NodeId> order_;
};

}  // namespace

void serve_by_quotas(const Inputs& inputs, const PartitionInputs& partition, Claimants& claimants, Turns& turns) {
  QuotaTurns(inputs, partition, claimants, turns).run();
}

}  // namespace updraft::cycle
