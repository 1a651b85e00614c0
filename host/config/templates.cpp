#include "host/config/templates.hpp"

#include <algorithm>
#include <map>

#include "host/text/ascii.hpp"

namespace updraft::config {
namespace {

bool is_among(std::string_view word, std::string_view list) {
  return std::ranges::any_of(text::list_items(list),
                             [&](std::string_view item) { return text::equal_ignoring_case(item, word); });
}

constexpr std::string_view kPoliciesOfStartds =
    "Limit_Job_Runtimes Preempt_If_Runtime_Exceeds Hold_If_Runtime_Exceeds Startd_Publish_CpusUsage "
    "Preempt_If_Cpus_Exceeded Hold_If_Cpus_Exceeded Preempt_If_Disk_Exceeded Hold_If_Disk_Exceeded "
    "Preempt_If_Memory_Exceeded Hold_If_Memory_Exceeded Preempt_If Want_Hold_If OnlyRegisteredCheckpointDestinations";

}  // namespace

bool is_template_category(std::string_view category) {
  return is_among(category, "FEATURE POLICY ROLE SECURITY EXPERIMENTAL UPGRADE");
}

std::optional<std::string_view> template_text(std::string_view category, std::string_view name) {
  static const std::map<std::string, std::string_view> kTexts = {
      {"policy:always_run_jobs", "PREEMPTION_REQUIREMENTS = False\nNEGOTIATOR_CONSIDER_PREEMPTION = False"},
      {"feature:policy_expr_fragments", "ActivationTimer = ifThenElse(JobStart =!= UNDEFINED, (time() - JobStart), 0)"},
      {"policy:desktop", "use FEATURE : POLICY_EXPR_FRAGMENTS"},
      {"feature:testingmode_policy_values",
       "TESTINGMODE_PREEMPTION_REQUIREMENTS = False\nTESTINGMODE_PREEMPTION_RANK = 0"},
      {"feature:uwcs_desktop_policy_values", R"(
use FEATURE : POLICY_EXPR_FRAGMENTS
UWCS_NEGOTIATOR_PRE_JOB_RANK = (10000000 * My.Rank) + (1000000 * (RemoteOwner =?= UNDEFINED)) - (100000 * Cpus) - Memory
UWCS_NEGOTIATOR_POST_JOB_RANK = (RemoteOwner =?= UNDEFINED) * (ifthenElse(isUndefined(KFlops), 1000, Kflops) - SlotID \
  - 1.0e10*(Offline=?=True))
UWCS_PREEMPTION_REQUIREMENTS = ((SubmitterGroup =?= RemoteGroup) && ($(StateTimer) > (1 * $(HOUR))) && \
  (RemoteUserPrio > TARGET.SubmitterUserPrio * 1.2)) || (MY.NiceUser == True)
UWCS_PREEMPTION_RANK = (RemoteUserPrio * 1000000) - ifThenElse(isUndefined(TotalJobRuntime), 0, TotalJobRuntime))"},
      {"policy:uwcs_desktop", R"(
use FEATURE : UWCS_DESKTOP_POLICY_VALUES
PREEMPTION_REQUIREMENTS = $(UWCS_PREEMPTION_REQUIREMENTS)
PREEMPTION_RANK = $(UWCS_PREEMPTION_RANK)
NEGOTIATOR_PRE_JOB_RANK = $(UWCS_NEGOTIATOR_PRE_JOB_RANK)
NEGOTIATOR_POST_JOB_RANK = $(UWCS_NEGOTIATOR_POST_JOB_RANK))"},
  };
  const auto found = kTexts.find(text::lower(category) + ':' + text::lower(name));
  if (found != kTexts.end()) return found->second;
  const bool has_no_bearing = !text::equal_ignoring_case(category, "POLICY") || is_among(name, kPoliciesOfStartds);
  return has_no_bearing ? std::optional<std::string_view>("") : std::nullopt;
}

}  // namespace updraft::config
