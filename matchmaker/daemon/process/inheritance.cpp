#include "matchmaker/daemon/process/inheritance.hpp"

#include <unistd.h>

#include <charconv>
#include <cstdlib>

#include "host/base/ascii.hpp"

namespace updraft::daemon {
namespace {

constexpr const char* kKeysVariable = "CONDOR_PRIVATE_INHERIT";

std::vector<std::string_view> words_of(const config::Environment& environment, const char* variable) {
  const auto found = environment.find(variable);
  return found != environment.end() ? base::split(found->second, " ") : std::vector<std::string_view>();
}

/// From `SharedPort:FOLDER/NAME*DESCRIPTOR*...`.
std::optional<Inheritance::SharedPort> shared_port_in(std::string_view word) {
  const std::vector<std::string_view> fields = base::split(word, "*");
  if (!word.starts_with("SharedPort:") || fields.size() < 2) return std::nullopt;
  Inheritance::SharedPort port{std::string(fields[0].substr(fields[0].rfind('/') + 1)), -1};
  std::from_chars(fields[1].begin(), fields[1].end(), port.descriptor);
  return port.descriptor > STDERR_FILENO ? std::optional(port) : std::nullopt;
}

}  // namespace

Inheritance::Inheritance(const config::Environment& environment) {
  for (const std::string_view word : words_of(environment, "CONDOR_INHERIT")) {
    is_from_master = true;
    if (master_address.empty() && word.starts_with('<')) master_address = word;
    if (!shared_port) shared_port = shared_port_in(word);
  }
  for (const std::string_view word : words_of(environment, kKeysVariable)) {
    const std::optional<cedar::Session> session = cedar::Session::embedded_in(word.substr(word.find(':') + 1));
    if (session) sessions.push_back(*session);
    if (word.starts_with("SessionKey:")) master_capability = word.substr(word.find(':') + 1);
    if (word.starts_with("FamilySessionKey:")) family = session;
  }
}

void Inheritance::drop_the_rest() const {
  if (!is_from_master) return;
  ::unsetenv(kKeysVariable);  // NOLINT(concurrency-mt-unsafe): there is one thread yet.
  const int kept = shared_port ? shared_port->descriptor : STDERR_FILENO;
  for (int descriptor = STDERR_FILENO + 1; descriptor < kept; ++descriptor) ::close(descriptor);
  ::closefrom(kept + 1);
}

}  // namespace updraft::daemon
