#include "matchmaker/policy/catalogue.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "host/base/ascii.hpp"
#include "host/base/system_users.hpp"

namespace updraft::policy {
namespace {

using enum Support;

// The first that fits a name counts.
constexpr auto kKnobs = std::to_array<Knob>({
    {"ACCOUNTANT_LOCAL_DOMAIN", kHonoured},
    {"ADD_SIGNIFICANT_ATTRIBUTES", kHonoured},
    {"CLAIM_PARTITIONABLE_LEFTOVERS", kHonoured, "$(NEGOTIATOR_USE_SLOT_WEIGHTS)"},
    {"CLASSAD_USER_MAPDATA_*", kHonoured},
    {"CLASSAD_USER_MAPFILE_*", kHonoured},
    {"CONCURRENCY_LIMIT_DEFAULT", kHonoured, "2308032"},
    {"CONCURRENCY_LIMIT_DEFAULT_*", kHonoured},
    {"DEFAULT_PRIO_FACTOR", kHonoured, "1000", 0},
    {"FORCE_NEGOTIATOR_SLOT_WEIGHT", kHonoured, "false"},
    {"GROUP_ACCEPT_SURPLUS", kHonoured, "false"},
    {"GROUP_ACCEPT_SURPLUS_*", kHonoured},
    {"GROUP_AUTOREGROUP", kHonoured, "false"},
    {"GROUP_AUTOREGROUP_*", kHonoured},
    {"GROUP_DYNAMIC_MACH_CONSTRAINT", kHonoured},
    {"GROUP_NAMES", kHonoured},
    {"GROUP_PRIO_FACTOR_*", kHonoured, "", 0},
    {"GROUP_QUOTA_MAX_ALLOCATION_ROUNDS", kHonoured, "3", 1},
    {"GROUP_QUOTA_ROUND_ROBIN_RATE", kHonoured, "1.0e100", 1},
    {"GROUP_QUOTA_DYNAMIC_*", kHonoured, "", 0, 1},
    {"GROUP_QUOTA_*", kHonoured, "", 0},
    {"GROUP_SORT_EXPR", kHonoured,
     R"(ifThenElse(AccountingGroup=?="<none>",3.4e+38,ifThenElse(GroupQuota>0,GroupResourcesInUse/GroupQuota,3.3e+38)))"},
    {"MAX_GLOBAL_JOB_PRIOS", kHonoured, "500", 1},
    {"NEGOTIATOR_ALLOW_QUOTA_OVERSUBSCRIPTION", kHonoured, "true"},
    {"NEGOTIATOR_CLASSAD_USER_MAP_NAMES", kHonoured},
    {"NEGOTIATOR_CONSIDER_EARLY_PREEMPTION", kHonoured, "false"},
    {"NEGOTIATOR_CONSIDER_PREEMPTION", kHonoured, "true"},
    {"NEGOTIATOR_DEPTH_FIRST", kHonoured, "false"},
    {"NEGOTIATOR_DISCOUNT_SUSPENDED_RESOURCES", kHonoured, "false"},
    {"NEGOTIATOR_IGNORE_USER_PRIORITIES", kHonoured, "false"},
    {"NEGOTIATOR_INTERVAL", kHonoured, "60", 0},
    {"NEGOTIATOR_JOB_CONSTRAINT", kHonoured},
    {"NEGOTIATOR_MATCH_EXPRS", kHonoured},
    {"NEGOTIATOR_MATCHLIST_CACHING", kHonoured, "true"},
    {"NEGOTIATOR_POST_JOB_RANK", kHonoured,
     "(RemoteOwner =?= UNDEFINED) * (ifthenElse(isUndefined(KFlops), 1000, Kflops) - SlotID - "
     "1.0e10*(Offline=?=True))"},
    {"NEGOTIATOR_PRE_JOB_RANK", kHonoured,
     "(10000000 * My.Rank) + (1000000 * (RemoteOwner =?= UNDEFINED)) - (100000 * Cpus) - Memory"},
    {"NEGOTIATOR_SLOT_CONSTRAINT", kHonoured},
    {"NEGOTIATOR_SLOT_POOLSIZE_CONSTRAINT", kHonoured},
    {"NEGOTIATOR_STRICT_ENFORCE_QUOTA", kHonoured, "true"},
    {"NEGOTIATOR_SUBMITTER_CONSTRAINT", kHonoured},
    {"NEGOTIATOR_USE_SLOT_WEIGHTS", kHonoured, "true"},
    {"NEGOTIATOR_USE_WEIGHTED_DEMAND", kHonoured, "true"},
    {"NICE_USER_PRIO_FACTOR", kHonoured, "1e10", 0},
    {"PREEMPTION_RANK", kHonoured,
     "(RemoteUserPrio * 1000000) - ifThenElse(isUndefined(TotalJobRuntime), 0, TotalJobRuntime)"},
    {"PREEMPTION_REQUIREMENTS", kHonoured, "False"},
    {"PRIORITY_HALFLIFE", kHonoured, "86400", 1},
    {"REMOTE_PRIO_FACTOR", kHonoured, "1e7", 0},
    {"REMOVE_SIGNIFICANT_ATTRIBUTES", kHonoured},
    {"REMOVE_SIGNIFICANT_ATTRIBUTES_REGEX", kHonoured, "^Slot[0-9]*_"},
    {"SCHEDD_SLOT_WEIGHT", kHonoured},
    {"SCHEDD_USE_SLOT_WEIGHT", kHonoured, "true"},
    {"SLOT_WEIGHT", kHonoured, "Cpus"},
    {"UID_DOMAIN", kHonoured, "$(FULL_HOSTNAME)"},
    {"UPDRAFT_CONDOR_VERSION", kHonoured},
    {"UPDRAFT_MAUI_CONFIG", kHonoured},
    {"UPDRAFT_MAUI_CONFIG_*", kHonoured},
    {"UPDRAFT_PARTITIONS", kHonoured},
    {"UPDRAFT_PARTITION_*", kHonoured},
    {"UPDRAFT_SHARE_TREE", kHonoured},
    {"UPDRAFT_SHARE_TREE_*", kHonoured},
    {"USE_GLOBAL_JOB_PRIOS", kHonoured, "false"},

    {"ALLOW_PSLOT_PREEMPTION", kNotHonoured},
    {"CLASSAD_USER_LIBS", kNotHonoured},
    {"CLASSAD_USER_MAP_PREFIX_*", kNotHonoured},
    {"ENABLE_CLAIMABLE_PARTITIONABLE_SLOTS", kNotHonoured, "false"},
    {"MATCH_WORKING_CM_SLOTS", kNotHonoured},
    {"NEGOTIATOR_CROSS_SLOT_PRIOS", kNotHonoured, "false"},
    {"NEGOTIATOR_IGNORE_JOB_RANKS", kNotHonoured},
    {"NEGOTIATOR_TRIM_SHUTDOWN_THRESHOLD", kNotHonoured, "0"},
    {"SIGNIFICANT_ATTRIBUTES", kNotHonoured},
    {"STARTD_AD_REEVAL_EXPR", kNotHonoured},
    {"STRICT_CLASSAD_EVALUATION", kNotHonoured, "false"},
    {"USE_RESOURCE_REQUEST_COUNTS", kNotHonoured, "true"},

    {"CCB_ADDRESS", kNotServed},
    {"COLLECTOR_HOST_FOR_NEGOTIATOR", kNotServed},
    {"DAEMON_SHUTDOWN", kNotServed, "false"},
    {"DAEMON_SHUTDOWN_FAST", kNotServed, "false"},
    {"HAD_USE_PRIMARY", kNotServed, "false"},
    {"NEGOTIATOR_INFORM_STARTD", kNotServed, "false"},
    {"PRIVATE_NETWORK_NAME", kNotServed},
    {"TCP_FORWARDING_HOST", kNotServed},

    {"NEGOTIATOR_MAX_TIME_PER_CYCLE", kTimeLimit, "1200", 0},
    {"NEGOTIATOR_MAX_TIME_PER_PIESPIN", kTimeLimit, "120", 0},
    {"NEGOTIATOR_MAX_TIME_PER_SCHEDD", kTimeLimit, "120", 0},
    {"NEGOTIATOR_MAX_TIME_PER_SUBMITTER", kTimeLimit, "60", 0},

    {"ACCOUNTANT_DATABASE_FILE", kNoBearing, "$(SPOOL)/Accountantnew.log"},
    {"ACCOUNTANT_HOST", kNoBearing},
    {"CLAIM_WORKLIFE", kNoBearing, "1200"},
    {"MAX_ACCOUNTANT_DATABASE_SIZE", kNoBearing, "1000000"},
    {"NEGOTIATION_CYCLE_STATS_LENGTH", kNoBearing, "3", 0},
    {"NEGOTIATOR_ADVERTISE_ACCOUNTING", kNoBearing, "true"},
    {"NEGOTIATOR_CYCLE_DELAY", kNoBearing, "20", 0},
    {"NEGOTIATOR_DEBUG", kNoBearing, "D_MATCH"},
    {"NEGOTIATOR_LOG", kNoBearing, "$(LOG)/NegotiatorLog"},
    {"NEGOTIATOR_MATCH_LOG", kNoBearing, "$(LOG)/MatchLog"},
    {"NEGOTIATOR_MIN_INTERVAL", kNoBearing, "5", 0},
    {"NEGOTIATOR_NUM_THREADS", kNoBearing, "1"},
    {"NEGOTIATOR_PREFETCH_REQUESTS", kNoBearing, "true"},
    {"NEGOTIATOR_PREFETCH_REQUESTS_MAX_TIME", kNoBearing, "60"},
    {"NEGOTIATOR_READ_CONFIG_BEFORE_CYCLE", kNoBearing, "false"},
    {"NEGOTIATOR_RESOURCE_REQUEST_LIST_SIZE", kNoBearing, "200"},
    {"NEGOTIATOR_SOCKET_CACHE_SIZE", kNoBearing, "500"},
    {"NEGOTIATOR_TIMEOUT", kNoBearing, "30", 0},
    {"NEGOTIATOR_UPDATE_AFTER_CYCLE", kNoBearing, "false"},
    {"NEGOTIATOR_UPDATE_INTERVAL", kNoBearing, "300", 0},
    {"NEGOTIATOR_USE_NONBLOCKING_STARTD_CONTACT", kNoBearing, "true"},
    {"NEGOTIATOR_ADDRESS_FILE", kNoBearing},
    {"NEGOTIATOR_ARGS", kNoBearing},
    {"NEGOTIATOR_ATTRS", kNoBearing},
    {"NEGOTIATOR_EXPRS", kNoBearing},
    {"NEGOTIATOR_HOST", kNoBearing},
    {"NEGOTIATOR_NAME", kNoBearing},
    {"NEGOTIATOR_NOT_RESPONDING_TIMEOUT", kNoBearing, "", 0},
    {"NEGOTIATOR_*", kUnknown},
    {"NOT_RESPONDING_TIMEOUT", kNoBearing, "3600", 0},
    {"PREEMPTION_*_STABLE", kNoBearing},
    {"QUERY_TIMEOUT", kNoBearing, "60", 0},
    {"CERTIFICATE_MAPFILE", kNoBearing},
    {"SEC_ENABLE_MATCH_PASSWORD_AUTHENTICATION", kNoBearing, "true"},
    {"SEC_TOKEN_MAX_AGE", kNoBearing},
    {"SEC_TOKEN_REVOCATION_EXPR", kNoBearing},
    {"UPDATE_INTERVAL", kNoBearing, "300", 0},
    {"UPDRAFT_METRICS_ADDRESS", kNoBearing},
    {"UPDRAFT_METRICS_PORT", kNoBearing, "", 1, 65'535},
    {"UPDRAFT_QUICK_ROUNDS", kNoBearing, "true"},
    {"UPDRAFT_STATE", kNoBearing},

    // Knobs of other daemons that only look like concurrency limits.
    {"ARC_GAHP_COMMAND_LIMIT", kNoBearing},
    {"DETECTED_CPUS_LIMIT", kNoBearing},
    {"GRIDMANAGER_JM_EXIT_LIMIT", kNoBearing},
    {"*_LIMIT", kHonoured},
});

constexpr auto kMacros = std::to_array<std::pair<const char*, const char*>>({
    {"ActivityTimer", "(time() - EnteredCurrentActivity)"},
    {"ALLOW_CLIENT", "*"},
    {"BIND_ALL_INTERFACES", "true"},
    {"COLLECTOR_ADDRESS_FILE", "$(LOG)/.collector_address"},
    {"COLLECTOR_HOST", "$(CONDOR_HOST)"},
    {"COLLECTOR_PORT", "9618"},
    {"CONDOR_VERSION", "23.9.6"},
    {"DAEMON_LIST", "MASTER"},
    {"ETC", "$(LOCAL_DIR)"},
    {"HOUR", "3600"},
    {"IsLinux", "true"},
    {"IsNegotiator", "true"},
    {"LOCAL_CONFIG_DIR_EXCLUDE_REGEXP",
     R"(^((\..*)|(.*\.pl)|(.*\.py)|(.*\.sh)|(.*~)|(#.*)|(.*\.rpmsave)|(.*\.rpmnew)|(.*\.dpkg-old)|(.*\.dpkg-dist)|(.*\.cfsaved))$)"},
    {"LOCAL_DIR", "$(TILDE)"},
    {"LOCK", "$(LOG)"},
    {"LOG", "$(LOCAL_DIR)/log"},
    {"MAX_DEFAULT_LOG", "10 Mb"},
    {"MAX_NEGOTIATOR_LOG", "$(MAX_DEFAULT_LOG)"},
    {"MAX_NEGOTIATOR_MATCH_LOG", "$(MAX_DEFAULT_LOG)"},
    {"MINUTE", "60"},
    {"NEGOTIATOR", "$(SBIN)/condor_negotiator"},
    {"NETWORK_INTERFACE", "*"},
    {"OPSYS", "LINUX"},
    {"RELEASE_DIR", "/usr"},
    {"SBIN", "$(RELEASE_DIR)/sbin"},
    {"SEC_PASSWORD_DIRECTORY", "$(ETC)/passwords.d"},
    {"SEC_PASSWORD_FILE", "$(SEC_PASSWORD_DIRECTORY)/POOL"},
    {"SEC_TOKEN_POOL_SIGNING_KEY_FILE", "$(SEC_PASSWORD_FILE)"},
    {"SEC_TOKEN_SYSTEM_DIRECTORY", "$(ETC)/tokens.d"},
    {"SHARED_PORT_DAEMON_AD_FILE", "$(LOCK)/shared_port_ad"},
    {"SPOOL", "$(LOCAL_DIR)/spool"},
    {"StateTimer", "(time() - EnteredCurrentState)"},
    {"SUBSYSTEM", "NEGOTIATOR"},
    {"TILDE", "/var/lib/condor"},
    {"TRUST_DOMAIN", "$(UID_DOMAIN)"},
});

bool fits(std::string_view pattern, std::string_view name) {
  const std::size_t star = pattern.find('*');
  if (star == std::string_view::npos) return pattern == name;
  return name.size() >= pattern.size() && name.starts_with(pattern.substr(0, star)) &&
         name.ends_with(pattern.substr(star + 1));
}

}  // namespace

std::span<const Knob> all_knobs() { return kKnobs; }

const Knob* find_knob(std::string_view name) {
  const std::string key = base::upper(name);
  const auto* found = std::ranges::find_if(kKnobs, [&](const Knob& knob) { return fits(knob.pattern, key); });
  return found != kKnobs.end() ? found : nullptr;
}

config::Config default_config(std::string_view local_name, config::Environment environment) {
  config::Config config(local_name, std::move(environment));
  const auto set = [&](std::string_view name, std::string_view value) {
    if (!value.empty()) config.set({std::string(name), std::string(value), {"(default)"}, true});
  };
  for (const Knob& knob : kKnobs) set(knob.pattern, knob.default_value);
  for (const auto& [name, value] : kMacros) set(name, value);
  std::array<char, 256> host{};
  ::gethostname(host.data(), host.size() - 1);
  const std::string_view full_name = host.data();
  set("FULL_HOSTNAME", full_name);
  set("HOSTNAME", full_name.substr(0, full_name.find('.')));
  set("USERNAME", base::user_with_id(::getuid()).value_or(base::SystemUser()).name);
  set("CondorIsAdmin", ::getuid() == 0 ? "true" : "false");
  set("LOCALNAME", local_name.empty() ? "NEGOTIATOR" : local_name);
  return config;
}

}  // namespace updraft::policy
