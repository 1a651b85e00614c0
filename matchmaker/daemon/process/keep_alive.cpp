#include "matchmaker/daemon/process/keep_alive.hpp"

#include <unistd.h>

#include "host/cedar/error.hpp"

namespace updraft::daemon {

void KeepAlive::send_if_due(const Site& site) {
  using std::chrono::seconds;
  constexpr seconds kLongestWait{5};
  constexpr seconds kLongestPause{60};  // So that a cycle has nearly the whole time, whenever it starts.
  const Duration longest_hang = site.settings.longest_hang;
  const cedar::Clock::time_point now = cedar::Clock::now();
  if (inheritance_.master_address.empty() || (now < next_ && announced_ == longest_hang)) return;
  next_ = now + std::min<Duration>(longest_hang / 4, kLongestPause);
  announced_ = longest_hang;
  try {
    site.client
        .start(cedar::Address::parse(inheritance_.master_address), cedar::Command::kChildAlive,
               {kLongestWait, now + kLongestWait}, inheritance_.master_capability)
        .put(::getpid())
        .put(std::chrono::ceil<seconds>(longest_hang).count())
        .send();
  } catch (const cedar::WireError& error) {
    log_.once(fmt::format("cannot tell condor_master that we are alive: {}", error.what()));
  }
}

}  // namespace updraft::daemon
