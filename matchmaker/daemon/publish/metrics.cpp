#include "matchmaker/daemon/publish/metrics.hpp"

#include <fmt/core.h>
#include <prometheus/counter.h>
#include <prometheus/exposer.h>
#include <prometheus/gauge.h>
#include <prometheus/registry.h>

namespace updraft::daemon {

using prometheus::Labels;
using prometheus::Registry;

namespace {

void add(Registry& registry, const std::string& name, const char* help, double amount, const Labels& labels = {}) {
  prometheus::BuildCounter()
      .Name("updraft_" + name + "_total")
      .Help(help)
      .Register(registry)
      .Add(labels)
      .Increment(amount);
}

template <class Number>
void show(Registry& registry, const std::string& name, const char* help, Number value, const Labels& labels = {}) {
  prometheus::BuildGauge()
      .Name("updraft_" + name)
      .Help(help)
      .Register(registry)
      .Add(labels)
      .Set(static_cast<double>(value));
}

/// The name and the help of each `Metrics::Counter`.
constexpr std::array<std::pair<const char*, const char*>, 8> kCounters = {
    {{"cycles", "Cycles that were run"},
     {"matches", "Grants that were sent"},
     {"failed_cycles", "Cycles that could not be run"},
     {"fallbacks", "Times that the CPU took over from the GPU"},
     {"refused_calls", "Calls to the daemon that were denied or failed"},
     {"quick_rounds", "Times that free slots were negotiated between cycles"},
     {"fresh_readings", "Times that all slot ads were read"},
     {"corrected_ads", "Slot ads that a fresh reading found changed, and a query for changes had missed"}}};

/// Made anew each cycle, so that a group or a submitter that is gone leaves no figure behind.
std::shared_ptr<Registry> gauges_of(const CycleReport& report, const accounting::Records& records,
                                    std::string_view backend) {
  auto made = std::make_shared<Registry>();
  Registry& gauges = *made;
  const CycleFigures& cycle = report.figures;
  for (const auto& [phase, seconds] : cycle.seconds)
    show(gauges, "phase_seconds", "Of the last cycle", seconds, {{"phase", phase}});
  show(gauges, "last_cycle_end_seconds", "Since 1970", cycle.end);
  show(gauges, "slots", "In the pool", cycle.slots);
  show(gauges, "offers", "Slots that the last cycle could hand out", cycle.candidates);
  show(gauges, "idle_jobs", "That the schedds asked for in the last cycle", cycle.idle_jobs);
  show(gauges, "failed_submitters", "Whose schedd failed in the last cycle", cycle.failed_submitters.size());
  show(gauges, "backend", "Where the last cycle's kernels ran", 1, {{"name", std::string(backend)}});
  for (const auto& [name, group] : report.groups) {
    show(gauges, "group_usage", "Weight in use, without subgroups", group.usage, {{"group", name}});
    show(gauges, "group_quota", "Weight, without subgroups", group.quota, {{"group", name}});
  }
  for (const auto& [name, record] : records) {
    if (!record.ceiling) continue;
    show(gauges, "submitter_usage", "Weight in use, of those with a ceiling", record.in_use.weight,
         {{"submitter", name}});
    show(gauges, "submitter_ceiling", "Weight", *record.ceiling, {{"submitter", name}});
  }
  return made;
}

}  // namespace

/// The counters, and the gauges of the last cycle.
struct Metrics::State : prometheus::Collectable {
  std::vector<prometheus::MetricFamily> Collect() const override {
    std::vector<prometheus::MetricFamily> all = counters.Collect();
    const std::scoped_lock lock(mutex);
    std::ranges::move(gauges->Collect(), std::back_inserter(all));
    return all;
  }

  Registry counters;
  mutable std::mutex mutex;
  std::shared_ptr<Registry> gauges = std::make_shared<Registry>();
};

Metrics::Metrics() : state_(std::make_shared<State>()) {
  for (const auto& [name, help] : kCounters) add(state_->counters, name, help, 0);
  show_unwritten_state(std::nullopt);
}

void Metrics::expose(const std::optional<cedar::Endpoint>& where) {
  const bool is_v6 = where && where->ip.find(':') != std::string::npos;
  const std::string address = where ? fmt::format("{}:{}", is_v6 ? '[' + where->ip + ']' : where->ip, where->port) : "";
  if (address == address_) return;
  exposer_.reset();
  address_.clear();
  if (!where) return;
  try {
    exposer_ = std::make_shared<prometheus::Exposer>(address);
  } catch (const std::exception&) {
    throw std::runtime_error("cannot serve metrics at " + address);
  }
  exposer_->RegisterCollectable(state_);
  address_ = address;
}

void Metrics::count_cycle(const CycleReport& report, const accounting::Records& records, std::string_view backend) {
  count(Counter::kCycles);
  count(Counter::kMatches, report.figures.matches);
  for (const auto& [cause, number] : report.figures.rejections) {
    add(state_->counters, "rejections", "Autoclusters that were left with idle jobs", static_cast<double>(number),
        {{"reason", name_of(cause)}});
  }
  const std::scoped_lock lock(state_->mutex);
  state_->gauges = gauges_of(report, records, backend);
}

void Metrics::count_round(const RoundReport& report) {
  if (!report.left_to_cycle) return;
  count(Counter::kQuickRounds);
  count(Counter::kMatches, report.matches);
  show(state_->counters, "machines_left_to_cycle", "That the last quick round left alone for wider jobs",
       *report.left_to_cycle);
}

void Metrics::count_readings(const SlotNews& news) {
  if (!news.was_read_afresh) return;
  count(Counter::kFreshReadings);
  count(Counter::kCorrections, news.corrections);
}

void Metrics::show_unwritten_state(std::optional<std::int64_t> seconds) {
  show(state_->counters, "state_unwritten_seconds", "For how long the state file has lacked a change, or 0",
       seconds ? std::max<std::int64_t>(*seconds, 1) : 0);
}

void Metrics::count(Counter counter, std::size_t more) {
  const auto& [name, help] = kCounters.at(static_cast<std::size_t>(counter));
  add(state_->counters, name, help, static_cast<double>(more));
}

}  // namespace updraft::daemon
