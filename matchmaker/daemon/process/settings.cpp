#include "matchmaker/daemon/process/settings.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "matchmaker/policy/catalogue.hpp"
#include "matchmaker/policy/knobs.hpp"
#include "matchmaker/policy/review.hpp"

namespace updraft::daemon {
namespace {

using policy::Knobs;

std::string local_name_in(const config::Config& config) {
  const std::string name = config.value("LOCALNAME");
  return name == "NEGOTIATOR" ? "" : name;
}

/// For what a second negotiator must not take over from the first.
std::string own_knob(const config::Config& config, const char* knob) {
  const std::string local_name = local_name_in(config);
  return local_name.empty() ? knob : local_name + '.' + knob;
}

std::string name_in(const config::Config& config) {
  std::string host = config.value("FULL_HOSTNAME");
  const std::string name = config.value("NEGOTIATOR_NAME", local_name_in(config));
  if (name.empty() || name == host || name == config.value("HOSTNAME")) return host;
  return name.find('@') == std::string::npos ? name + '@' + host : name;
}

std::optional<cedar::Endpoint> metrics_in(const config::Config& config) {
  const std::optional<double> port = Knobs(config).number_if_set(own_knob(config, "UPDRAFT_METRICS_PORT"));
  if (!port) return std::nullopt;
  return cedar::Endpoint{config.value("UPDRAFT_METRICS_ADDRESS", "127.0.0.1"), static_cast<std::uint16_t>(*port)};
}

/// A collector drops a whole ad for one line that it cannot read.
bool is_expression(const std::string& source) try {
  static_cast<void>(classad::Expression(source, "an attribute", {"updraft"}));
  return true;
} catch (const base::InputError&) {
  return false;
}

std::map<std::string, std::string> attributes_in(const config::Config& config) {
  std::map<std::string, std::string> attributes;
  for (const char* list : {"NEGOTIATOR_ATTRS", "NEGOTIATOR_EXPRS", "SYSTEM_NEGOTIATOR_ATTRS"}) {
    for (const std::string& name : Knobs(config).list(list)) {
      const std::string source = config.value(name);
      if (base::is_name(name) && is_expression(source)) attributes.emplace(name, source);
    }
  }
  return attributes;
}

/// Such as "10 Mb". HTCondor also takes a length of time, for which we go by its usual size.
std::size_t log_size(const config::Config& config, const char* knob) {
  constexpr std::size_t kUsualSize = std::size_t{10} << 20U;
  const std::string value = base::lower(config.value(knob));
  std::uint32_t count = 0;
  const auto [rest, error] = std::from_chars(value.data(), value.data() + value.size(), count);
  const std::string_view unit = base::trim(rest);
  const std::size_t power = unit.empty() ? 0 : std::string_view("bkmg").find(unit.front());
  const bool is_size = error == std::errc() && power != std::string_view::npos && !unit.starts_with("min");
  return is_size ? std::size_t{count} << (10 * power) : kUsualSize;
}

/// One with a local name shares no log with the first, even if the plain knob is set.
std::string log_path(const config::Config& config, const std::string& knob, std::string_view ending) {
  std::string name = base::lower(local_name_in(config));
  if (name.empty()) return config.value(knob);
  const std::string own = config.value(name + '.' + knob);
  name.front() = base::to_upper(name.front());
  return own.empty() ? fmt::format("{}/{}{}", config.value("LOG"), name, ending) : own;
}

bool has_milliseconds(const config::Config& config) {
  return base::upper(config.value("NEGOTIATOR_DEBUG") + config.value("ALL_DEBUG")).find("D_SUB_SECOND") !=
         std::string::npos;
}

}  // namespace

Settings::Settings(const config::Config& config)
    : name(name_in(config)),
      interval(Knobs(config).duration("NEGOTIATOR_INTERVAL")),
      cycle_pace(policy::pace_of_cycles(config)),
      round_pace(policy::pace_of_rounds(config)),
      update_interval(
          std::max<Duration>(Knobs(config).duration("NEGOTIATOR_UPDATE_INTERVAL"), std::chrono::seconds(1))),
      startd_update_interval(Knobs(config).duration("UPDATE_INTERVAL")),
      longest_hang(Knobs(config).timeout(config.find("NEGOTIATOR_NOT_RESPONDING_TIMEOUT")
                                             ? "NEGOTIATOR_NOT_RESPONDING_TIMEOUT"
                                             : "NOT_RESPONDING_TIMEOUT")),
      collector_timeout(Knobs(config).timeout("QUERY_TIMEOUT")),
      schedd_timeout(Knobs(config).timeout("NEGOTIATOR_TIMEOUT")),
      most_per_cycle(Knobs(config).duration("NEGOTIATOR_MAX_TIME_PER_CYCLE")),
      most_per_spin(Knobs(config).duration("NEGOTIATOR_MAX_TIME_PER_PIESPIN")),
      most_per_schedd(Knobs(config).duration("NEGOTIATOR_MAX_TIME_PER_SCHEDD")),
      most_per_submitter(Knobs(config).duration("NEGOTIATOR_MAX_TIME_PER_SUBMITTER")),
      cycles_in_ad(static_cast<std::size_t>(std::min(100.0, Knobs(config).number("NEGOTIATION_CYCLE_STATS_LENGTH")))),
      advertises_accounting(Knobs(config).boolean("NEGOTIATOR_ADVERTISE_ACCOUNTING")),
      rereads_before_cycle(Knobs(config).boolean("NEGOTIATOR_READ_CONFIG_BEFORE_CYCLE")),
      own_attributes(attributes_in(config)),
      address_file(config.value(own_knob(config, "NEGOTIATOR_ADDRESS_FILE"))),
      metrics(metrics_in(config)) {}

/// Beside `SPOOL`, since `condor_preen` deletes what it does not know inside.
std::string state_path(const config::Config& config) {
  const std::string spool = (std::filesystem::path(config.value("SPOOL")) / "").parent_path().lexically_normal();
  return config.value(own_knob(config, "UPDRAFT_STATE"),
                      fmt::format("{}-updraft/{}.db", spool, base::lower(config.value("LOCALNAME"))));
}

LogFile main_log(const config::Config& config) {
  return {log_path(config, "NEGOTIATOR_LOG", "Log"), log_size(config, "MAX_NEGOTIATOR_LOG"), has_milliseconds(config)};
}

std::optional<LogFile> match_log(const config::Config& config) {
  const LogFile file{log_path(config, "NEGOTIATOR_MATCH_LOG", "MatchLog"), log_size(config, "MAX_NEGOTIATOR_MATCH_LOG"),
                     has_milliseconds(config)};
  return file.path.empty() ? std::nullopt : std::optional(file);
}

base::Diagnostics unsupported_in(const config::Config& config) {
  base::Diagnostics found;
  const config::Setting daemons = config.find("DAEMON_LIST").value_or(config::Setting());
  const std::string upper = base::upper(daemons.value);
  if (std::ranges::count(base::list_items(upper), "REPLICATION") > 0) {
    found.push_back({daemons.where,
                     "replication for high availability is not supported: it does not copy Updraft's state, so each "
                     "central manager keeps its own"});
  }
  for (const policy::Knob& knob : policy::all_knobs()) {
    if (knob.support != policy::Support::kNotServed || !policy::is_overlooked(config, knob.pattern)) continue;
    const config::Setting& setting = *config.unexpanded(knob.pattern);
    found.push_back({setting.where, setting.name + " is not supported, and has no effect on this daemon"});
  }
  for (const char* knob : {"NEGOTIATOR_LOG", "LOG_TO_SYSLOG"}) {
    const config::Setting setting = config.find(knob).value_or(config::Setting());
    if (setting.value == "SYSLOG" || base::lower(setting.value) == "true")
      found.push_back({setting.where, "syslog is not supported, so the log is a file"});
  }
  const std::string state = std::filesystem::path(state_path(config)).lexically_normal();
  if (state.starts_with((std::filesystem::path(config.value("SPOOL")) / "").lexically_normal().string())) {
    found.push_back({{state}, "condor_preen deletes this state from SPOOL, unless VALID_SPOOL_FILES names it"});
  }
  return found;
}

}  // namespace updraft::daemon
