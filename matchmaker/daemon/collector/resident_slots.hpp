#pragma once

#include "matchmaker/clients/slot_fetcher.hpp"
#include "matchmaker/daemon/collector/claim_ids.hpp"
#include "matchmaker/daemon/collector/pulse.hpp"
#include "matchmaker/daemon/collector/received_ad.hpp"

namespace updraft::daemon {

/// What an update of the resident slots found.
struct SlotNews {
  bool has_changed = false;  ///< Any ad or claim id.
  bool has_moved = false;    ///< A slot has appeared, vanished or changed its state.
  bool was_read_afresh = false;
  std::size_t corrections = 0;  ///< The ads that differed, although a query for changes would not have brought them.

  SlotNews& operator+=(const SlotNews& more);
};

/// A collector's slots and their claim ids, kept from one cycle to the next.
class ResidentSlots {
 public:
  /// Each includes those before it, and costs the collector more.
  enum class Reading : std::uint8_t {
    /// The ads that the collector has heard of since the last reading. A dynamic slot is known to have vanished when
    /// its parent lists it no longer.
    kChanges,
    /// Also the name and the last update of each slot, which shows all that have vanished. If it names an update that
    /// we lack, everything is read afresh. That happens where a child collector's clock is behind, since the child's
    /// time stays in the ads that it forwards.
    kRollCall,
    /// Every ad. Only this shows attributes that were merged into an ad.
    kAfresh,
  };

  /// `pulse` must have been taken just before. It reads afresh also where the collector or the query is another.
  /// If it throws, the slots stay as they were.
  SlotNews update(const clients::AdSource& collector, const Pulse& pulse, const policy::Policy& policy,
                  Reading reading);

  [[nodiscard]] const ads::AdList& ads() const { return ads_; }
  [[nodiscard]] const ClaimIds& claim_ids() const { return claim_ids_; }
  /// That was taken before the last update.
  [[nodiscard]] const Pulse& pulse() const { return pulse_; }

 private:
  class Update;
  /// By the `slot` mark of a partitionable slot, those of the dynamic slots that it lists.
  using Children = boost::unordered_flat_map<std::size_t, std::vector<std::size_t>>;

  [[nodiscard]] std::optional<std::int64_t> known_until(const Pulse& pulse) const;
  [[nodiscard]] std::optional<SlotNews> read_changes(const clients::AdSource& collector, std::int64_t since,
                                                     Reading reading);
  SlotNews read_afresh(const clients::AdSource& collector, const Pulse& pulse);

  ads::AdList ads_;
  std::vector<ReceivedAd::Marks> marks_;  // Of those.
  Children children_;
  ClaimIds claim_ids_;
  clients::SlotQuery query_;
  std::string answered_query_;
  Pulse pulse_;
  std::int64_t lag_ = 0;  // By how many seconds an ad's time may be behind the collector's when it arrives.
};

}  // namespace updraft::daemon
