#include "host/config/templates.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "host/base/ascii.hpp"

namespace updraft::config {
namespace {

bool is_among(std::string_view word, std::string_view list) {
  return std::ranges::any_of(base::list_items(list),
                             [&](std::string_view item) { return base::equal_ignoring_case(item, word); });
}

constexpr std::string_view kPoliciesOfStartds =
    "Limit_Job_Runtimes Preempt_If_Runtime_Exceeds Hold_If_Runtime_Exceeds Startd_Publish_CpusUsage "
    "Preempt_If_Cpus_Exceeded Hold_If_Cpus_Exceeded Preempt_If_Disk_Exceeded Hold_If_Disk_Exceeded "
    "Preempt_If_Memory_Exceeded Hold_If_Memory_Exceeded Preempt_If Want_Hold_If OnlyRegisteredCheckpointDestinations "
    "Desktop_Idle Desktop_Hours";

std::string required(std::initializer_list<const char*> features) {
  std::string text;
  for (const char* feature : features) text += fmt::format("SEC_DEFAULT_{} = required\n", feature);
  return text;
}

std::string allowed(std::string_view administrators, std::string_view daemons, std::string_view negotiators,
                    std::string_view writers) {
  return fmt::format(
      "ALLOW_READ = *\nALLOW_ADMINISTRATOR = {}\nALLOW_DAEMON = {}\nALLOW_NEGOTIATOR = {}\nALLOW_WRITE = {}\n",
      administrators, daemons, negotiators, writers);
}

/// The arguments are the account of the daemons, and then the administrators. `pool_user` knows the pool's password.
std::string recommended_rights(std::string_view arguments, std::string_view pool_user) {
  const std::size_t comma = arguments.find(',');
  const std::string_view account = base::trim(arguments.substr(0, comma));
  const std::string_view administrators =
      comma == std::string_view::npos ? "" : base::trim(arguments.substr(comma + 1));
  const std::string daemons = fmt::format("{}@* {}", account.empty() ? "condor" : account, pool_user);
  return "use SECURITY : strong\nSEC_READ_AUTHENTICATION = OPTIONAL\n" +
         allowed(fmt::format("{} {}", daemons, administrators.empty() ? "root@*" : administrators), daemons, daemons,
                 "*");
}

std::string get_htcondor_security() {
  constexpr std::string_view kDaemons = "condor@$(TRUST_DOMAIN)";
  return R"(
TRUST_DOMAIN = $(CONDOR_HOST)
if version >= 23.10.0
use SECURITY : recommended
SEC_READ_AUTHENTICATION_METHODS = $(SEC_DEFAULT_AUTHENTICATION_METHODS:FS IDTOKENS), ANONYMOUS
SEC_CLIENT_AUTHENTICATION_METHODS = $(SEC_DEFAULT_AUTHENTICATION_METHODS:FS IDTOKENS), ANONYMOUS
else
use SECURITY : strong
SEC_DEFAULT_AUTHENTICATION_METHODS = IDTOKENS, FS
SEC_READ_AUTHENTICATION_METHODS = IDTOKENS, FS, ANONYMOUS
SEC_CLIENT_AUTHENTICATION_METHODS = IDTOKENS, FS, ANONYMOUS
)" + allowed("root@* condor@$(TRUST_DOMAIN)", kDaemons, kDaemons, kDaemons) +
         "endif";
}

std::optional<std::string> security_text(const std::string& name, std::string_view arguments) {
  if (name == "with_authentication") return required({"AUTHENTICATION", "INTEGRITY"});
  if (name == "strong") return required({"AUTHENTICATION", "INTEGRITY", "ENCRYPTION"});
  if (name == "fips") return "use SECURITY : strong\nSEC_DEFAULT_CRYPTO_METHODS = AES,3DES";
  if (name == "recommended_v9_0") {
    return recommended_rights(arguments, "condor_pool@*") +
           "SEC_READ_ENCRYPTION = OPTIONAL\nSEC_READ_INTEGRITY = OPTIONAL\nSECURITY_MODEL = 9.0";
  }
  if (name == "recommended_v24_0" || name == "recommended")
    return recommended_rights(arguments, "condor@password") +
           "SEC_CLIENT_AUTHENTICATION = OPTIONAL\nSECURITY_MODEL = 24.0";
  if (name == "host_based") {
    constexpr std::string_view kHere = "$(FULL_HOSTNAME) $(IPV4_ADDRESS) $(IPV6_ADDRESS)";
    return allowed("$(CONDOR_HOST)", kHere, "$(CONDOR_HOST)", kHere) + "LEGACY_ALLOW_SEMANTICS = TRUE";
  }
  if (name == "user_based") {
    constexpr std::string_view kHere = "$(authuser)@$(FULL_HOSTNAME) $(authuser)@$(IP_ADDRESS)";
    return "authuser = $(USERNAME)\nif $(CondorIsAdmin)\nauthuser = condor\nendif\nuse SECURITY : "
           "with_authentication\n" +
           allowed("$(authuser)@$(CONDOR_HOST)", kHere, "$(authuser)@$(CONDOR_HOST)", kHere);
  }
  return name == "get_htcondor_idtokens" ? std::optional(get_htcondor_security()) : std::nullopt;
}

}  // namespace

bool is_template_category(std::string_view category) {
  return is_among(category, "FEATURE POLICY ROLE SECURITY EXPERIMENTAL UPGRADE");
}

std::optional<std::string> template_text(std::string_view category, std::string_view name, std::string_view arguments) {
  if (base::equal_ignoring_case(category, "SECURITY")) return security_text(base::lower(name), arguments);
  static const std::map<std::string, std::string_view> kTexts = {
      {"role:personal", "CONDOR_HOST = 127.0.0.1\nCOLLECTOR_HOST = $(CONDOR_HOST):0"},
      {"role:get_htcondor_central_manager", "use SECURITY : get_htcondor_idtokens"},
      {"role:get_htcondor_execute", "use SECURITY : get_htcondor_idtokens"},
      {"role:get_htcondor_submit",
       "use SECURITY : get_htcondor_idtokens\nif version < 23.10.0\nALLOW_WRITE = $(ALLOW_WRITE) *\nendif"},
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
  const auto found = kTexts.find(base::lower(category) + ':' + base::lower(name));
  if (found != kTexts.end()) return std::string(found->second);
  const bool has_no_bearing = !base::equal_ignoring_case(category, "POLICY") || is_among(name, kPoliciesOfStartds);
  return has_no_bearing ? std::optional<std::string>("") : std::nullopt;
}

}  // namespace updraft::config
