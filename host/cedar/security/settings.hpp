// The pool's `SEC_*` knobs.
#pragma once

#include <array>
#include <chrono>

#include "host/config/config.hpp"

namespace updraft::cedar {

/// The levels of authorisation. `kClient` is for the connections that we make.
enum class Level : std::uint8_t {
  kRead,
  kWrite,
  kNegotiator,
  kAdministrator,
  kConfig,
  kDaemon,
  kAdvertiseStartd,
  kAdvertiseSchedd,
  kAdvertiseMaster,
  kClient,
};

inline constexpr std::array kLevels = {
    Level::kRead,   Level::kWrite,           Level::kNegotiator,      Level::kAdministrator,   Level::kConfig,
    Level::kDaemon, Level::kAdvertiseStartd, Level::kAdvertiseSchedd, Level::kAdvertiseMaster, Level::kClient};

[[nodiscard]] std::string_view name_of(Level level);
/// The level that comes with this one, as reading does with writing.
[[nodiscard]] std::optional<Level> implied_by(Level level);

/// The knob `PREFIX<level>SUFFIX`, or that of a level that it falls back on. With `of_subsystem`, one that ends in
/// `_NEGOTIATOR` as well goes first.
[[nodiscard]] std::optional<config::Setting> find_for(const config::Config& config, std::string_view prefix,
                                                      Level level, std::string_view suffix, bool of_subsystem = false);

enum class Wish : std::uint8_t { kNever, kOptional, kPreferred, kRequired };

[[nodiscard]] std::string_view name_of(Wish wish);
/// As in HTCondor, the first letter decides.
[[nodiscard]] std::optional<Wish> wish_named(std::string_view word);
/// Whether two sides use a feature. Nothing if they cannot agree.
[[nodiscard]] std::optional<bool> reconcile(Wish one, Wish other);

/// The ways to authenticate that we have, each with its bit.
enum class Method : std::uint16_t { kFileSystem = 4, kAnonymous = 128, kToken = 2048 };

[[nodiscard]] std::string_view name_of(Method method);
/// Those of a list that we have, in its order.
[[nodiscard]] std::vector<Method> methods_in(std::string_view list);
[[nodiscard]] std::string list_of(const std::vector<Method>& methods);

/// What connections at one level need.
struct Terms {
  /// A value that HTCondor would refuse is a `base::InputError`.
  Terms(const config::Config& config, Level level);

  /// Whether a connection without a key falls short.
  [[nodiscard]] bool needs_key() const { return authentication == Wish::kRequired; }
  [[nodiscard]] bool takes(Method method) const;

  Wish negotiation;
  Wish own_authentication;  ///< As it is configured.
  Wish authentication;      ///< At least as strong as the next two, which need its key before HTCondor 23.10.
  Wish encryption;
  Wish integrity;
  std::vector<Method> methods;
  /// Why we cannot authenticate or encrypt at this level, or else empty.
  std::string obstacle;
  std::chrono::seconds session_duration;
};

}  // namespace updraft::cedar
