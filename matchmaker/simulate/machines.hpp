#pragma once

#include <unordered_map>

#include "matchmaker/driver/driver.hpp"
#include "matchmaker/negotiation/inputs.hpp"
#include "matchmaker/pool/resources/slot_resources.hpp"

namespace updraft::simulate {

/// What a running job holds.
struct Claim {
  std::uint32_t machine;
  const shares::Account* account;
  shares::Amount size{};
  double cores = 0;
  pool::DynamicSlot dynamic_slot{};  ///< Of a partitionable slot.
  pool::ConcurrencyDemand limits{};
};

/// Stands in for the startds: it carves and frees slots, and tells each cycle what they would.
class Machines {
 public:
  /// `empty` is the pool without a job, in which every slot is on offer. It borrows both.
  Machines(const pool::Pool& empty, const policy::Policy& policy, classad::EvalGlobals globals);

  /// Claimed slots count for usage and for the pool's size. They are not offered, so nobody is preempted.
  [[nodiscard]] pool::Pool survey(classad::EvalGlobals globals) const;
  [[nodiscard]] driver::InUse in_use() const;
  [[nodiscard]] bool any_free() const { return free_cores_ > 0; }
  /// No cycle starts more jobs, unless it is the first to start one on less than a core.
  [[nodiscard]] std::size_t most_starts() const;
  [[nodiscard]] double cores() const { return cores_; }
  [[nodiscard]] std::uint32_t partition_of(const Claim& claim) const {
    return empty_.candidates[claim.machine].partition;
  }

  /// For a job with the demand's ad `job`, on the cycle's candidate. Nothing if it asks for more than is left there.
  [[nodiscard]] std::optional<Claim> claim(const negotiation::Inputs& inputs, plan::Pair pair,
                                           const shares::Account& account);
  /// The cores that a job would use of a claim that another has left. Nothing if it cannot run there.
  [[nodiscard]] std::optional<double> cores_if_reused(const Claim& claim, const classad::Ad& job,
                                                      classad::EvalGlobals globals) const;
  void release(const Claim& claim);

 private:
  /// The claims in the whole pool, or in a partition.
  struct Claims {
    std::map<std::string, accounting::Usage> usage;
    shares::Holdings holdings;
    std::map<shares::Account, double> counts_by_account;
    std::map<double, double> counts_by_weight;

    void count(const Claim& claim, double sign);
    void add_to(pool::Pool& pool, const pool::Pool& empty) const;
  };

  struct Machine {
    pool::SlotResources free;
    classad::AmendedAd ad;    ///< What `free` shows.
    bool is_claimed = false;  ///< If it is static.
  };

  [[nodiscard]] classad::AmendedAd ad_of(const Claim& claim, const classad::Ad& slot) const;
  void count(const Claim& claim, double sign);
  void show(ads::AdList& slots, const classad::Name& attribute, std::span<const std::uint32_t> machines) const;

  const pool::Pool& empty_;
  const policy::Policy& policy_;
  std::vector<Machine> machines_;
  std::unordered_map<std::uint32_t, std::uint32_t> machine_of_row_;  // Names may repeat.
  double cores_ = 0;
  double free_cores_ = 0;
  bool has_light_jobs_ = false;  // Some job has taken less than a core.
  Claims all_;
  std::vector<Claims> by_partition_;
  pool::ConcurrencyDemand concurrency_;
};

}  // namespace updraft::simulate
