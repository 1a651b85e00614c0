#include <fmt/core.h>

#include <filesystem>
#include <ostream>

#include "matchmaker/accounting/store/state_file.hpp"
#include "matchmaker/cli/configuration.hpp"
#include "matchmaker/cli/format/phrases.hpp"
#include "matchmaker/cli/format/table.hpp"
#include "matchmaker/cli/run.hpp"
#include "matchmaker/policy/review.hpp"

namespace updraft::cli {
namespace {

void print_value(const config::Config& config, const std::string& knob, std::ostream& out) {
  const policy::Knob* known = policy::find_knob(knob);
  if (config.unexpanded(knob) == nullptr && (known == nullptr || known->is_family()))
    throw std::runtime_error(knob + " is not defined");
  const std::string value = config.value(knob);
  // A value may have several lines, but no other control characters reach the terminal.
  for (std::size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
    end = value.find('\n', start);
    out << base::printable(std::string_view(value).substr(start, end - start), "\t") << '\n';
  }
}

const char* verdict(const config::Config& config, const std::string& name, policy::Support support) {
  switch (support) {
    case policy::Support::kHonoured: return "yes";
    case policy::Support::kNotHonoured:
    case policy::Support::kNotServed:
      if (policy::is_overlooked(config, name)) return "NO";
      return policy::find_knob(name)->default_value == "true" ? "yes, while it is on" : "yes, while it is off";
    case policy::Support::kTimeLimit: return "by serve";
    case policy::Support::kUnknown: return "not known";
    default: return "decides no match";
  }
}

/// Null for what is no knob of ours, or is set for another daemon. The schedd's own knobs bear on a cycle.
const policy::Knob* knob_to_list(std::string_view name) {
  const bool is_of_schedds = name.starts_with("schedd.");
  if (is_of_schedds && name != "schedd.claim_partitionable_leftovers" && !name.starts_with("schedd.schedd_"))
    return nullptr;
  const std::size_t dot = name.find('.');
  const policy::Knob* knob = policy::find_knob(is_of_schedds ? name.substr(dot + 1) : name);
  const bool for_another_daemon =
      dot != std::string_view::npos && knob != nullptr && knob->support >= policy::Support::kNoBearing;
  return for_another_daemon ? nullptr : knob;
}

void print_knobs(const config::Config& config, std::ostream& out) {
  constexpr std::size_t kValueWidth = 60;
  Table table("llll");
  table.add({"Knob", "Honoured", "Set at", "Value"});
  for (const std::string& name : config.names()) {
    const policy::Knob* knob = knob_to_list(name);
    const config::Setting& setting = *config.unexpanded(name);
    if (knob == nullptr || setting.is_default) continue;
    std::string value = config.value(name);
    std::ranges::replace_if(value, base::is_blank, ' ');
    value = shortened(value, kValueWidth);
    const base::Location& where = setting.where;
    table.add({setting.name, verdict(config, name, knob->support),
               where.line > 0 ? fmt::format("{}:{}", where.file, where.line) : where.file, value});
  }
  table.print(out);
}

base::Diagnostics mistakes_in_records(const ConfigOptions& options, const policy::Policy& policy,
                                      const Console& console) {
  if (!options.userprio.empty())
    return likely_mistakes(read_records(options.userprio, policy, console), options.userprio);
  if (options.state.empty()) return {};
  if (!std::filesystem::exists(options.state)) throw base::InputError({{options.state}, "there is no such file"});
  return likely_mistakes(store::StateFile(options.state, store::StateFile::Access::kRead).records(), options.state);
}

}  // namespace

void run_config(const ConfigOptions& options, const Console& console) {
  const Configuration site(options.site, console);
  if (!options.knob.empty()) {
    warn(console, policy::overlooked_knobs(site.config()));
    print_value(site.config(), options.knob, console.out);
    return;
  }
  const policy::Policy policy = site.policy();
  base::Diagnostics mistakes = policy::likely_mistakes(site.config(), policy.groups);
  std::ranges::move(mistakes_in_records(options, policy, console), std::back_inserter(mistakes));
  console.out << "From " << base::printable(site.source()) << "\n\n";
  print_knobs(site.config(), console.out);
  if (config::pool_version(site.config()) >= policy::kHidesNewJobs && !site.config().find("SCHEDD_INTERVAL") &&
      !site.config().find("SCHEDD.SCHEDD_INTERVAL")) {
    console.out << "\nA schedd of HTCondor 25.14 that has idle jobs may tell of a new user's jobs only after 300 s.\n"
                   "SCHEDD_INTERVAL = 10 on the access points shortens that to 10 s.\n";
  }
  console.out.flush();
  warn(console, mistakes);
}

}  // namespace updraft::cli
