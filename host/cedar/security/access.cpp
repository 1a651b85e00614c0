#include "host/cedar/security/access.hpp"

#include <netdb.h>

#include <algorithm>
#include <mutex>

#include "host/base/ascii.hpp"
#include "host/cedar/transport/hosts.hpp"

namespace updraft::cedar {
namespace {

/// An entry is `USER/HOST`, or either alone, and a host may be a network with a slash of its own.
std::pair<std::string_view, std::string_view> user_and_host(std::string_view entry) {
  const std::size_t slash = entry.find('/');
  if (entry.starts_with('+') || is_network(entry)) return {"*", entry};
  if (slash != std::string_view::npos) return {entry.substr(0, slash), entry.substr(slash + 1)};
  if (entry.find('@') != std::string_view::npos) return {entry, "*"};
  return {"*", entry};
}

/// `condor` and `condor_pool` stand for each other.
std::vector<std::string> spellings_of(std::string_view user, const config::Config& config) {
  const std::string lower = base::lower(user);
  std::vector<std::string> spellings{lower};
  if (base::lower(config.value("USE_POOL_USERNAME_EQUIVALENT")) == "false") return spellings;
  if (lower.starts_with("condor@")) spellings.push_back("condor_pool" + lower.substr(lower.find('@')));
  if (lower.starts_with("condor_pool@")) spellings.push_back("condor" + lower.substr(lower.find('@')));
  return spellings;
}

/// `$(CONDOR_HOST)` may bring a port along.
std::string_view without_port(std::string_view host) {
  return std::ranges::count(host, ':') == 1 ? host.substr(0, host.find(':')) : host;
}

bool is_in_netgroup(const std::string& group, const std::string& host, const std::string& user) {
  static std::mutex one_at_a_time;
  const std::scoped_lock lock(one_at_a_time);
  const std::size_t at = user.find('@');
  // NOLINTNEXTLINE(concurrency-mt-unsafe)
  return ::innetgr(group.c_str(), host.c_str(), user.substr(0, at).c_str(), user.substr(at + 1).c_str()) == 1;
}

}  // namespace

bool fits_pattern(std::string_view pattern, std::string_view text) {
  const std::string wanted = base::lower(pattern);
  const std::string given = base::lower(text);
  const std::size_t star = wanted.find('*');
  if (star == std::string::npos) return wanted == given;
  std::string tail = wanted.substr(star + 1);
  if (!given.starts_with(wanted.substr(0, star))) return false;
  if (!tail.ends_with('*')) return given.size() >= star + tail.size() && given.ends_with(tail);
  tail.pop_back();
  return given.find(tail, star) != std::string::npos;
}

class AccessRules::Caller {
 public:
  Caller(const std::string& user, const std::string& ip, bool uses_dns) : user_(user), ip_(ip) {
    if (!uses_dns) name_.emplace();
  }

  bool is_among(const std::vector<Entry>& entries) {
    return std::ranges::any_of(
        entries, [&](const Entry& entry) { return fits_pattern(entry.user, user_) && is_at(entry.host); });
  }

 private:
  bool is_at(const std::string& host) {
    if (host == "*") return true;
    if (is_network(host)) return is_in_network(ip_, host);
    // A pattern for addresses must not be met by a name that starts like one, nor the reverse.
    if (host.find_first_not_of("0123456789.*") == std::string::npos || host.find(':') != std::string::npos) {
      return fits_pattern(host, ip_);
    }
    if (!name_) name_ = confirmed_name_of(ip_);
    if (host.starts_with('+')) return is_in_netgroup(host.substr(1), name_->empty() ? ip_ : *name_, user_);
    return !name_->empty() && fits_pattern(host, *name_);
  }

  const std::string& user_;
  const std::string& ip_;
  std::optional<std::string> name_;
};

AccessRules::AccessRules(const config::Config& config) : uses_dns_(base::lower(config.value("NO_DNS")) != "true") {
  for (const Level level : kLevels) {
    allowed_[static_cast<std::size_t>(level)] = read_entries(config, "ALLOW_", level);
    denied_[static_cast<std::size_t>(level)] = read_entries(config, "DENY_", level);
  }
}

std::vector<AccessRules::Entry> AccessRules::read_entries(const config::Config& config, std::string_view prefix,
                                                          Level level) const {
  std::vector<Entry> entries;
  const std::string list = find_for(config, prefix, level, "", true).value_or(config::Setting()).value;
  for (const std::string_view item : base::list_items(list)) {
    const auto [user, host] = user_and_host(item);
    std::vector<std::string> hosts{std::string(without_port(host))};
    if (uses_dns_ && host.find_first_of("*/+") == std::string_view::npos) {
      std::ranges::move(addresses_of(hosts.front()), std::back_inserter(hosts));
    }
    for (const std::string& spelling : spellings_of(user, config)) {
      for (const std::string& place : hosts) entries.push_back({spelling, place});
    }
  }
  return entries;
}

bool AccessRules::allow(Level level, const Identity& identity, const std::string& ip) const {
  if (identity.is_family) return true;
  if (identity.scope && !identity.scope->contains(level)) return false;
  Caller caller(identity.user, ip, uses_dns_);
  return allow(level, caller);
}

bool AccessRules::allow(Level level, Caller& caller) const {
  const auto index = static_cast<std::size_t>(level);
  if (caller.is_among(denied_[index])) return false;
  return caller.is_among(allowed_[index]) ||
         std::ranges::any_of(kLevels, [&](Level above) { return implied_by(above) == level && allow(above, caller); });
}

}  // namespace updraft::cedar
