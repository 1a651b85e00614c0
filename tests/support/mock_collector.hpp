#pragma once

#include <atomic>

#include "host/cedar/messages/wire_ad.hpp"
#include "tests/support/peers.hpp"

namespace updraft::testing {

/// Answers queries for slots and their private ads from its tables, by the rules of `condor_collector`.
/// Hold the mutex to use the tables.
class MockCollector {
 public:
  struct Slot {
    cedar::WireAd ad;
    std::optional<cedar::WireAd> private_ad{};
  };

  [[nodiscard]] cedar::Address address() const { return peer_.address(); }

  std::mutex mutex;
  std::map<std::string, Slot> slots;  ///< By name and host.
  std::atomic<std::size_t> whole_ads_sent = 0;

 private:
  cedar::Services services();
  void answer(cedar::Channel& channel, std::string_view tables);

  Peer peer_{security_of("ALLOW_READ = *"), services()};
};

}  // namespace updraft::testing
