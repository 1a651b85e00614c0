#include "matchmaker/clients/host_facts.hpp"

#include <algorithm>

#include "host/cedar/security/access.hpp"
#include "host/cedar/transport/hosts.hpp"
#include "matchmaker/policy/knobs.hpp"

namespace updraft::clients {
namespace {

bool is_v6(const std::string& ip) { return ip.find(':') != std::string::npos; }

/// Those that `NETWORK_INTERFACE` and `ENABLE_IPV*` leave, the best first.
std::vector<std::string> own_addresses(const config::Config& config) {
  const std::vector<std::string> patterns = policy::Knobs(config).list("NETWORK_INTERFACE");
  std::vector<std::string> addresses;
  for (const cedar::Interface& interface : cedar::own_interfaces()) {
    const auto names_it = [&](const std::string& pattern) {
      return cedar::fits_pattern(pattern, interface.name) || cedar::fits_pattern(pattern, interface.ip);
    };
    const bool is_disabled = base::lower(config.value(is_v6(interface.ip) ? "ENABLE_IPV6" : "ENABLE_IPV4")) == "false";
    if (!is_disabled && (patterns.empty() || std::ranges::any_of(patterns, names_it)))
      addresses.push_back(interface.ip);
  }
  return addresses;
}

std::string full_name(const config::Config& config) {
  std::string name = config.value("NETWORK_HOSTNAME");
  if (name.empty() && policy::Knobs(config).boolean("NO_DNS")) {
    name = config.value("IP_ADDRESS");
    std::ranges::replace_if(name, [](char c) { return c == '.' || c == ':'; }, '-');
  }
  if (name.empty()) name = cedar::canonical_name_of(config.value("FULL_HOSTNAME"));
  const std::string domain = config.value("DEFAULT_DOMAIN_NAME");
  return name.find('.') == std::string::npos && !domain.empty() ? name + '.' + domain : name;
}

}  // namespace

void add_host_facts(config::Config& config) {
  const auto set = [&](const char* name, const std::string& value) { config.set({name, value, {"(detected)"}, true}); };
  std::vector<std::string> addresses = own_addresses(config);
  std::ranges::reverse(addresses);  // The last to be set wins.
  for (const std::string& ip : addresses) {
    set(is_v6(ip) ? "IPV6_ADDRESS" : "IPV4_ADDRESS", ip);
    set("IP_ADDRESS", ip);
  }
  const std::string name = full_name(config);
  set("FULL_HOSTNAME", name);
  set("HOSTNAME", name.substr(0, name.find('.')));
}

}  // namespace updraft::clients
