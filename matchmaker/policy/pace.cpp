#include "matchmaker/policy/pace.hpp"

#include "matchmaker/policy/knobs.hpp"

namespace updraft::policy {

Pace pace_of_cycles(const config::Config& config) {
  return {Knobs(config).duration("NEGOTIATOR_CYCLE_DELAY"), Knobs(config).duration("NEGOTIATOR_MIN_INTERVAL")};
}

std::optional<Pace> pace_of_rounds(const config::Config& config) {
  if (!Knobs(config).boolean("UPDRAFT_QUICK_ROUNDS")) return std::nullopt;
  const auto if_set = [&](const char* knob) {
    const std::optional<config::Setting> setting = config.find(knob);
    return setting && !setting->is_default ? Knobs(config).duration(knob) : std::chrono::seconds();
  };
  return Pace{if_set("NEGOTIATOR_CYCLE_DELAY"), if_set("NEGOTIATOR_MIN_INTERVAL")};
}

}  // namespace updraft::policy
