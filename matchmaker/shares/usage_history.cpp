#include "matchmaker/shares/usage_history.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/decay.hpp"

namespace updraft::shares {
namespace {

/// What some seconds make of a total, and add to it for each unit that is held meanwhile.
struct Decay {
  Decay(double retention, double seconds)
      : kept(std::pow(retention, seconds)), added(retention == 1 ? seconds : (kept - 1) / std::log(retention)) {}

  [[nodiscard]] double of(double total, double held) const { return total * kept + held * added; }

  double kept;
  double added;
};

/// Windows start at whole multiples of their length since 1970.
void charge_windows(AccountUsage& usage, std::int64_t from, std::int64_t until, const TargetRules& rules) {
  const std::int64_t length = rules.window_seconds;
  const std::int64_t present = until / length;
  const auto count = static_cast<std::int64_t>(rules.windows);
  usage.windows.insert(usage.windows.begin(), static_cast<std::size_t>(std::min(present - from / length, count)), 0);
  usage.windows.resize(rules.windows);
  for (std::int64_t age = 0; age < count && (present - age + 1) * length > from; ++age) {
    const std::int64_t start = (present - age) * length;
    usage.windows[static_cast<std::size_t>(age)] +=
        usage.in_use.weight * static_cast<double>(std::min(until, start + length) - std::max(from, start));
  }
}

void note_turnover(UsageHistory& history, const Holdings& held, double seconds) {
  constexpr double kHalfLife = 420;
  double freed = 0;
  for (const auto& [account, usage] : history.accounts) {
    const auto now_held = held.find(account);
    freed += std::max(0.0, usage.in_use.weight - (now_held != held.end() ? now_held->second.weight : 0));
  }
  history.turnover = std::lerp(freed / seconds, history.turnover, kernels::retention(seconds, kHalfLife));
}

bool is_forgotten(const AccountUsage& usage) {
  constexpr double kTrace = 1e-6;
  return usage.mean_weight + usage.decayed.weight + usage.decayed.memory < kTrace &&
         std::ranges::all_of(usage.windows, [](double seconds) { return seconds == 0; });
}

template <class Kind>
const Kind& own_or_default(const Rules& rules) {
  static const Kind kDefault{};
  return std::holds_alternative<Kind>(rules) ? std::get<Kind>(rules) : kDefault;
}

}  // namespace

const char* words_for(Gap gap) {
  constexpr std::array kWords = {
      "", "no demand", "jobs fit nothing", "ceiling", "concurrency limit", "slots busy", "past usage", "cap"};
  return kWords[static_cast<std::size_t>(gap)];
}

void advance(UsageHistory& history, const Holdings& held, std::int64_t now, const Rules& rules, double half_life) {
  const std::int64_t before = history.updated.value_or(now);
  if (before > now) return;
  const auto seconds = static_cast<double>(now - before);
  const Amount retention = own_or_default<TreeRules>(rules).retention;
  const Decay of_weight(retention.weight, seconds);
  const Decay of_memory(retention.memory, seconds);
  if (seconds > 0) note_turnover(history, held, seconds);
  const double of_mean = kernels::retention(seconds, half_life);
  for (auto& [account, usage] : history.accounts) {
    usage.mean_weight = of_mean * usage.mean_weight + (1 - of_mean) * usage.in_use.weight;
    usage.decayed = {of_weight.of(usage.decayed.weight, usage.in_use.weight),
                     of_memory.of(usage.decayed.memory, usage.in_use.memory)};
    charge_windows(usage, before, now, own_or_default<TargetRules>(rules));
    usage.in_use = {};
  }
  std::erase_if(history.accounts, [](const auto& entry) { return is_forgotten(entry.second); });
  for (const auto& [account, amount] : held) history.accounts[account].in_use = amount;
  history.updated = now;
}

}  // namespace updraft::shares
