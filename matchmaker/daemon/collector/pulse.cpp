#include "matchmaker/daemon/collector/pulse.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/cedar/error.hpp"
#include "host/cedar/transport/hosts.hpp"

namespace updraft::daemon {
namespace {

/// A collector also lists others that report to it: from other ports, other machines, or behind its own shared port.
bool may_be_of(const cedar::Address& collector, const cedar::WireAd& ad, bool by_machine) try {
  const cedar::Address address = cedar::Address::parse(ad.string("MyAddress"));
  const auto name_at = [](const cedar::Address& at) {
    return at.shared_port_name.empty() ? "collector" : at.shared_port_name;
  };
  return address.port == collector.port && name_at(address) == name_at(collector) &&
         (!by_machine || std::ranges::count(cedar::addresses_of(collector.host), address.host) > 0);
} catch (const cedar::WireError&) {
  return false;
}

}  // namespace

Pulse pulse_of(const clients::AdSource& collector, Log& log) {
  cedar::WireAd query = clients::query_for("Collector");
  query.set("Projection",
            "Name CondorVersion MyAddress StatsLifetime StatsLastUpdateTime UpdatesTotal_Slot UpdatesInitial_Slot "
            "UpdatesTotal_Submittor");
  std::vector<cedar::WireAd> ads = collector.ads(cedar::Command::kQueryCollectors, query);
  for (const bool by_machine : {false, true}) {
    if (ads.size() > 1)
      std::erase_if(ads, [&](const cedar::WireAd& ad) { return !may_be_of(collector.address(), ad, by_machine); });
  }
  if (ads.empty()) return {collector.address().text};
  const auto whole = [&](const char* attribute) {
    const std::optional<double> number = ads.front().number(attribute);
    return number ? std::optional(classad::truncate(*number)) : std::nullopt;
  };
  // Unlike other daemons, a collector does not put `DaemonStartTime` into the ad that it keeps of itself.
  return {collector.address().text,
          whole("StatsLastUpdateTime").value_or(0) - whole("StatsLifetime").value_or(0),
          note_version("the collector " + collector.address().text, ads.front(), log),
          whole("StatsLastUpdateTime"),
          whole("UpdatesTotal_Slot"),
          whole("UpdatesInitial_Slot"),
          whole("UpdatesTotal_Submittor")};
}

config::Version note_version(std::string_view daemon, const cedar::WireAd& ad, Log& log) {
  const std::optional<config::Version> version = config::version_in(ad.string("CondorVersion"));
  if (version && (*version < config::Version{23, 9, 6} || *version >= config::Version{25, 15, 0})) {
    log.once(
        fmt::format("{} runs HTCondor {}, and Updraft follows only 23.9.6 to 25.14", daemon, fmt::join(*version, ".")));
  }
  return version.value_or(config::Version());
}

}  // namespace updraft::daemon
