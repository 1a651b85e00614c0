#include "matchmaker/daemon/collector/resident_slots.hpp"

#include <fmt/core.h>

#include "host/ads/append.hpp"

namespace updraft::daemon {

using cedar::Command;
using cedar::WireAd;

SlotNews& SlotNews::operator+=(const SlotNews& more) {
  has_changed = has_changed || more.has_changed;
  has_moved = has_moved || more.has_moved;
  was_read_afresh = was_read_afresh || more.was_read_afresh;
  corrections += more.corrections;
  return *this;
}

/// Sets the slot ads that arrive against the resident ones, and changes those only at the end.
class ResidentSlots::Update {
 public:
  enum class Verdict : std::uint8_t { kKnown, kNew, kAmended, kUpdated };

  Update(ResidentSlots& slots, const std::string& origin) : slots_(slots), stream_(origin) {
    index_.reserve(slots.marks_.size());
    for (std::uint32_t slot = 0; slot < slots.marks_.size(); ++slot) index_.emplace(slots.marks_[slot].slot, slot);
  }

  Verdict add(const ReceivedAd& ad) {
    const ReceivedAd::Marks marks = ad.marks();
    const auto called = roll_call_.find(marks.update);
    called != roll_call_.end() && called->second.slots > 0 ? --called->second.slots : ++later_by_name_[marks.name];
    const auto found = index_.find(marks.slot);
    const bool is_new = found == index_.end() || fates_[found->second] != Fate::kUnheard;
    const ReceivedAd::Marks old = is_new ? ReceivedAd::Marks() : slots_.marks_[found->second];
    if (!is_new) fates_[found->second] = old.content == marks.content ? Fate::kKept : Fate::kReplaced;
    if (!is_new && old.content == marks.content) return Verdict::kKnown;
    news_.has_moved = news_.has_moved || is_new || old.state != marks.state;
    if (auto children = ad.children()) children_.emplace(marks.slot, *std::move(children));
    stream_.read(ad.lines());
    added_.push_back(marks);
    if (is_new) return Verdict::kNew;
    return old.update == marks.update ? Verdict::kAmended : Verdict::kUpdated;
  }

  /// The roll call must come first, and be no later than the ads.
  void add_to_roll_call(const ReceivedAd::Marks& marks) {
    ++roll_call_.try_emplace(marks.update, Called{marks.name}).first->second.slots;
  }

  /// Keeps the slots that it names. False if it names an update that is neither known nor outdated, or leaves a doubt.
  [[nodiscard]] bool follow_roll_call() {
    std::vector<Called*> of_kept;
    for (std::size_t slot = 0; slot < fates_.size(); ++slot) {
      const auto called = roll_call_.find(slots_.marks_[slot].update);
      if (fates_[slot] != Fate::kUnheard || called == roll_call_.end() || called->second.slots == 0) continue;
      fates_[slot] = Fate::kKept;
      of_kept.push_back(&called->second);
    }
    for (Called* called : of_kept) --called->slots;
    return std::ranges::all_of(roll_call_, [&](const auto& entry) {
      const auto [name, slots] = entry.second;
      return slots == 0 || (slots > 0 && (later_by_name_[name] -= slots) >= 0);
    });
  }

  /// Without a roll call: keeps all slots but those that their parents have stopped listing.
  void follow_parents() {
    std::vector<std::size_t> gone;
    for (const auto& [parent, children] : children_) {
      const auto before = slots_.children_.find(parent);
      if (before != slots_.children_.end())
        std::ranges::set_difference(before->second, children, std::back_inserter(gone));
    }
    std::ranges::sort(gone);
    for (std::size_t slot = 0; slot < fates_.size(); ++slot) {
      if (fates_[slot] == Fate::kUnheard && !std::ranges::binary_search(gone, slots_.marks_[slot].slot))
        fates_[slot] = Fate::kKept;
    }
  }

  /// The slots of which nothing has been heard have vanished.
  SlotNews commit() {
    std::vector<std::uint32_t> kept;
    std::vector<ReceivedAd::Marks> marks;
    for (std::uint32_t slot = 0; slot < fates_.size(); ++slot) {
      if (fates_[slot] == Fate::kUnheard) {
        slots_.claim_ids_.forget(slots_.ads_.ad(slot));
        news_.has_moved = true;
      }
      if (fates_[slot] == Fate::kKept) {
        kept.push_back(slot);
        marks.push_back(slots_.marks_[slot]);
      } else {
        slots_.children_.erase(slots_.marks_[slot].slot);
      }
    }
    news_.has_changed = news_.has_moved || !added_.empty();
    if (!news_.has_changed) return news_;
    slots_.children_.merge(children_);
    marks.insert(marks.end(), added_.begin(), added_.end());
    slots_.ads_ = appended(slots_.ads_, kept, stream_.finish());
    slots_.marks_ = std::move(marks);
    return news_;
  }

 private:
  enum class Fate : std::uint8_t { kUnheard, kKept, kReplaced };

  /// Several slots may share a name and an update.
  struct Called {
    std::size_t name;
    std::int32_t slots = 0;  ///< That no ad stands for yet.
  };

  ResidentSlots& slots_;
  boost::unordered_flat_map<std::size_t, std::uint32_t> index_;
  std::vector<Fate> fates_ = std::vector<Fate>(slots_.marks_.size());
  boost::unordered_flat_map<std::size_t, Called> roll_call_;            // By update.
  boost::unordered_flat_map<std::size_t, std::int32_t> later_by_name_;  // The ads that are newer than the roll call.
  Children children_;
  cedar::AdStream stream_;
  std::vector<ReceivedAd::Marks> added_;
  SlotNews news_;
};

/// Every update that the slots may lack has this `LastHeardFrom` or a later one.
std::optional<std::int64_t> ResidentSlots::known_until(const Pulse& pulse) const {
  constexpr std::int64_t kForwarding = 1;
  if (!pulse.continues(pulse_) || !pulse_.last_update || answered_query_ != query_.constraint() + query_.projection())
    return std::nullopt;
  return *pulse_.last_update - kForwarding - lag_;
}

/// The collector answers a query of two tables from one copy of its memory, so each claim id belongs to its slot's ad.
std::optional<SlotNews> ResidentSlots::read_changes(const clients::AdSource& collector, std::int64_t since,
                                                    Reading reading) {
  std::optional<cedar::Channel> roll_call;
  if (reading == Reading::kRollCall) {
    WireAd query = clients::query_for("Machine", query_.constraint());
    roll_call.emplace(collector.ask(Command::kQuerySlots, query.set("Projection", ReceivedAd::kRollCallProjection)));
  }
  const std::string is_recent = fmt::format("LastHeardFrom >= {}", since);
  WireAd query = clients::query_for("Machine,MachinePrivate", is_recent);
  query.set_expression("MachineRequirements", fmt::format("{} && ({})", is_recent, query_.constraint()))
      .set_expression("MachineProjection", query_.projection())
      .set("MachinePrivateProjection", ClaimIds::kProjection);
  cedar::Channel changes = collector.ask(Command::kQuerySeveralTables, query);

  Update update(*this, collector.address().text);
  ReceivedAd ad;
  const auto call = [&](cedar::Channel& channel) {
    ad.read(channel);
    if (ad.has_name()) update.add_to_roll_call(ad.marks_in_roll_call());
  };
  if (roll_call) clients::AdSource::read_answer(*std::move(roll_call), call);
  std::vector<WireAd> private_ads;
  clients::AdSource::read_answer(std::move(changes), [&](cedar::Channel& channel) {
    ad.read(channel);
    if (ad.is_private()) private_ads.push_back(ad.parsed());
    if (!ad.is_private() && ad.has_name()) update.add(ad);
  });
  if (reading == Reading::kChanges) update.follow_parents();
  if (reading == Reading::kRollCall && !update.follow_roll_call()) return std::nullopt;
  SlotNews news = update.commit();
  for (const WireAd& private_ad : private_ads) news.has_changed = claim_ids_.take_from(private_ad) || news.has_changed;
  return news;
}

SlotNews ResidentSlots::read_afresh(const clients::AdSource& collector, const Pulse& pulse) {
  constexpr std::int64_t kMostLag = 300;  // By then every slot has sent an update, so that nothing would be spared.
  // The ids come first: one that is older than its slot's ad only fails, but a newer one may preempt.
  ClaimIds claim_ids;
  WireAd query = clients::query_for("Machine");
  query.set("SendPrivateAttributes", true).set("Projection", ClaimIds::kProjection);
  collector.for_each(Command::kQueryClaims, query,
                     [&](cedar::Channel& channel) { claim_ids.take_from(WireAd::read(channel)); });

  const std::int64_t since = known_until(pulse).value_or(INT64_MIN);
  std::int64_t lag = lag_;
  std::size_t corrections = 0;
  Update update(*this, collector.address().text);
  ReceivedAd ad;
  collector.for_each(Command::kQuerySlots, query_.for_all_slots(), [&](cedar::Channel& channel) {
    ad.read(channel);
    if (!ad.has_name()) return;
    const Update::Verdict verdict = update.add(ad);
    if (verdict == Update::Verdict::kKnown || ad.last_heard_from() >= since) return;
    ++corrections;
    const std::int64_t now = pulse.last_update.value_or(since);
    if (verdict == Update::Verdict::kUpdated && ad.last_heard_from() >= now - kMostLag)
      lag = std::max(lag, now - ad.last_heard_from());
  });
  SlotNews news = update.commit();
  claim_ids_ = std::move(claim_ids);
  lag_ = lag;
  answered_query_ = query_.constraint() + query_.projection();
  return news += {.has_changed = true, .was_read_afresh = true, .corrections = corrections};
}

SlotNews ResidentSlots::update(const clients::AdSource& collector, const Pulse& pulse, const policy::Policy& policy,
                               Reading reading) {
  constexpr config::Version kHasSeveralTables{23, 9, 6};
  query_.follow(&policy);
  const std::optional<std::int64_t> since = known_until(pulse);
  std::optional<SlotNews> changes;
  if (since && reading != Reading::kAfresh && pulse.version >= kHasSeveralTables)
    changes = read_changes(collector, *since, reading);
  SlotNews news = changes ? *changes : read_afresh(collector, pulse);
  if (query_.learn_from(ads_, &policy)) news += read_afresh(collector, pulse);
  if (reading == Reading::kAfresh && news.corrections == 0) lag_ -= lag_ / 8;  // The clock may have been put right.
  pulse_ = pulse;
  return news;
}

}  // namespace updraft::daemon
