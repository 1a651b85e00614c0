#include "host/cedar/security/session.hpp"

#include <algorithm>

#include "host/cedar/security/crypto.hpp"

namespace updraft::cedar {

std::optional<Session> Session::embedded_in(std::string_view capability) {
  const std::size_t settings = capability.rfind("#[");
  const std::size_t secret = capability.rfind(']') + 1;
  if (settings == std::string_view::npos || secret <= settings || secret == capability.size() ||
      capability.substr(settings, secret - settings).find("AES") == std::string_view::npos) {
    return std::nullopt;
  }
  return Session{std::string(capability.substr(0, settings)),
                 session_key(capability.substr(secret)),
                 {.user = "condor@family", .is_family = true}};
}

void SessionCache::keep(const std::string& name, Session session) {
  constexpr std::size_t kMostSessions = 4096;
  const std::scoped_lock lock(mutex_);
  std::erase_if(sessions_, [now = Clock::now()](const auto& entry) { return entry.second.expires < now; });
  if (sessions_.size() >= kMostSessions) {
    sessions_.erase(std::ranges::min_element(sessions_, {}, [](const auto& entry) { return entry.second.expires; }));
  }
  sessions_.insert_or_assign(name, std::move(session));
}

std::optional<Session> SessionCache::find(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  const auto found = sessions_.find(name);
  return found != sessions_.end() && found->second.expires > Clock::now() ? std::optional(found->second) : std::nullopt;
}

void SessionCache::forget(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  sessions_.erase(name);
}

}  // namespace updraft::cedar
