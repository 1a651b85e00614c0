// The slots that the daemon keeps between cycles, against those that are read afresh.
#include "matchmaker/daemon/collector/resident_slots.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/dice.hpp"
#include "tests/support/mock_collector.hpp"
#include "tests/support/site.hpp"

namespace updraft::daemon {
namespace {

using Reading = ResidentSlots::Reading;
using Picture = std::multiset<std::map<std::string, std::string>>;

/// A startd with one partitionable slot.
struct Startd {
  std::string host;
  int port = 1;
  std::int64_t clock_offset = 0;  ///< Of the child collector that it reports to.
  std::set<int> children{};
  std::map<int, int> updates{};  ///< By child, or 0 for the parent.
};

/// A collector, and what happens to its slots.
class History {
 public:
  explicit History(std::uint64_t seed) : dice(seed) {}

  /// Two hosts in a row have the same name.
  void add_startds(int count) {
    for (int number = 0; number < count; ++number) advertise(startds.emplace_back(fmt::format("10.0.0.{}", number)), 0);
  }

  void advertise(Startd& startd, int child) {
    const std::scoped_lock lock(collector.mutex);
    const std::string address = fmt::format("<{}:{}>", startd.host, startd.port);
    cedar::WireAd both;
    both.set("Name", name_of(startd, child)).set("MyAddress", address).set("LastHeardFrom", now + startd.clock_offset);
    both.set("UpdateSequenceNumber", ++startd.updates[child]);
    cedar::WireAd ad = both;
    ad.set("MyType", "Machine").set("StartdIpAddr", address).set("State", child > 0 ? "Claimed" : "Unclaimed");
    ad.set("Load", dice.below(3)).set(fmt::format("Rare{}", dice.below(50)), true);
    if (child == 0) {
      const auto names = base::mapped(startd.children, [&](int one) { return cedar::quoted(name_of(startd, one)); });
      ad.set("PartitionableSlot", true).set_expression("ChildName", fmt::format("{{ {} }}", fmt::join(names, ",")));
    }
    collector.slots[key_of(startd, child)] = {ad, both.set("Capability", fmt::format("id{}#secret", ++claims_))};
    last_update_ = now;
  }

  /// What a reading of the changes alone must see.
  void let_jobs_come_and_go() {
    now += static_cast<std::int64_t>(dice.below(3));
    Startd& startd = startds[dice.below(startds.size())];
    const int child = 1 + static_cast<int>(dice.below(4));
    if (startd.children.contains(child) && dice.one_in(2)) {
      startd.children.erase(child);
      remove(startd, child);
    } else {
      startd.children.insert(child);
      advertise(startd, child);
    }
    advertise(startd, 0);
  }

  /// What needs a roll call, or makes the collector another.
  void let_something_fail() {
    Startd& startd = startds[dice.below(startds.size())];
    switch (dice.below(5)) {
      case 0: remove(startd, static_cast<int>(dice.below(5))); break;
      case 1: startd.clock_offset = dice.pick<std::int64_t>({-1000, -30, 0, 30}); break;
      case 2:
        ++now;
        startd = {startd.host, startd.port + 1, startd.clock_offset};
        advertise(startd, 0);
        break;
      case 3: now -= dice.one_in(4) ? 100 : 0; break;
      default:
        if (dice.one_in(3)) restart_collector();
    }
  }

  void restart_collector() {
    const std::scoped_lock lock(collector.mutex);
    collector.slots.clear();
    ++started_;
  }

  SlotNews update(ResidentSlots& slots, Reading reading) {
    const Pulse pulse{"collector", started_, {25, 14, 1}, last_update_};
    return slots.update({site->client, collector.address(), testing::kTimeouts}, pulse, site->policy, reading);
  }

  /// With each slot's claim id.
  static Picture picture_of(const ads::AdList& ads, const ClaimIds& claim_ids) {
    Picture picture;
    for (std::uint32_t slot = 0; slot < ads.size(); ++slot) {
      std::map<std::string, std::string> texts{{"ids", fmt::to_string(fmt::join(claim_ids.of(ads.ad(slot)), " "))}};
      ads.for_each_text(
          slot, [&](const classad::Name& name, std::string_view text) { texts.emplace(name.spelling(), text); });
      picture.insert(std::move(texts));
    }
    return picture;
  }

  void expect_as_if_read_afresh(const ResidentSlots& slots) {
    ClaimIds claim_ids;
    for (const std::scoped_lock lock(collector.mutex); const auto& [key, slot] : collector.slots)
      claim_ids.take_from(slot.private_ad.value_or(cedar::WireAd()));
    const ads::AdList fresh =
        clients::fetch_slots({site->client, collector.address(), testing::kTimeouts}, &site->policy);
    ASSERT_EQ(picture_of(slots.ads(), slots.claim_ids()), picture_of(fresh, claim_ids));
    EXPECT_LE(slots.ads().table().size(), 2 * slots.ads().size());
  }

  testing::Dice dice;
  std::shared_ptr<const Site> site = testing::site_of("");
  testing::MockCollector collector;
  std::vector<Startd> startds;
  std::int64_t now = 1'000'000;

 private:
  static std::string name_of(const Startd& startd, int child) {
    const int number = std::stoi(startd.host.substr(startd.host.rfind('.') + 1));
    return fmt::format("slot1{}@node{}", child > 0 ? fmt::format("_{}", child) : "", number / 2);
  }
  static std::string key_of(const Startd& startd, int child) { return name_of(startd, child) + startd.host; }

  void remove(const Startd& startd, int child) {
    const std::scoped_lock lock(collector.mutex);
    collector.slots.erase(key_of(startd, child));
  }

  std::int64_t started_ = 1;
  std::int64_t last_update_ = now;
  int claims_ = 0;
};

TEST(ResidentSlots, AfterAnyHistoryARollCallLeavesThemAsIfReadAfresh) {
  for (std::uint64_t seed = 0; seed < testing::seeds(12); ++seed) {
    History history(seed);
    history.add_startds(8);
    ResidentSlots slots;
    for (int step = 0; step < 40; ++step) {
      SCOPED_TRACE(fmt::format("seed {}, step {}", seed, step));
      if (step % 20 == 0) {
        history.site = testing::site_of(
            history.dice.pick({"", "NEGOTIATOR_CONSIDER_PREEMPTION = false", "NEGOTIATOR_SLOT_CONSTRAINT = Load < 2"}));
      }
      for (std::size_t events = history.dice.below(5); events > 0; --events)
        history.dice.one_in(3) ? history.let_something_fail() : history.let_jobs_come_and_go();
      const Reading reading = history.dice.pick({Reading::kChanges, Reading::kRollCall, Reading::kRollCall});
      history.update(slots, reading);
      if (reading == Reading::kRollCall) {
        ASSERT_NO_FATAL_FAILURE(history.expect_as_if_read_afresh(slots));
      }
    }
  }
}

/// 40 machines that have been read.
class ResidentMachines : public ::testing::Test, public History {
 protected:
  ResidentMachines() : History(1) {
    add_startds(40);
    now += 10;
    advertise(startds[0], 0);
    update(slots, Reading::kChanges);
  }

  ResidentSlots slots;
};

TEST_F(ResidentMachines, FollowTheirJobsByTheChangesAloneInBoundedMemory) {
  const std::size_t sent_before = collector.whole_ads_sent;
  for (int step = 0; step < 300; ++step) {
    let_jobs_come_and_go();
    const SlotNews news = update(slots, Reading::kChanges);
    ASSERT_TRUE(news.has_changed && !news.was_read_afresh);
  }
  EXPECT_LT(collector.whole_ads_sent - sent_before, 300U * 10);
  EXPECT_LE(slots.ads().table().segments().size(), 8U);
  EXPECT_FALSE(update(slots, Reading::kRollCall).has_changed);
  expect_as_if_read_afresh(slots);
}

TEST_F(ResidentMachines, CountAMergedAttributeAsACorrection) {
  {
    const std::scoped_lock lock(collector.mutex);
    collector.slots.rbegin()->second.ad.set("MachineLastMatchTime", 5);
  }
  advertise(startds[2], 0);
  EXPECT_EQ(update(slots, Reading::kAfresh).corrections, 1U);
  expect_as_if_read_afresh(slots);
}

TEST_F(ResidentMachines, LearnHowFarAChildCollectorsClockIsBehind) {
  startds[5].clock_offset = -30;
  for (const std::size_t corrections : {1U, 0U, 0U}) {
    now += 60;
    advertise(startds[0], 0);
    update(slots, Reading::kChanges);
    advertise(startds[5], 0);
    const SlotNews news = update(slots, Reading::kRollCall);
    EXPECT_EQ(news.corrections, corrections);
    EXPECT_EQ(news.was_read_afresh, corrections > 0);
    expect_as_if_read_afresh(slots);
  }
}

TEST_F(ResidentMachines, AreReadAfreshAfterARestart) {
  restart_collector();
  advertise(startds[3], 0);
  EXPECT_TRUE(update(slots, Reading::kChanges).was_read_afresh);
  EXPECT_EQ(slots.ads().size(), 1U);
}

}  // namespace
}  // namespace updraft::daemon
