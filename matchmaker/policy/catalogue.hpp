// The knobs of a negotiator: their defaults in HTCondor 23.9.6, and what Updraft makes of each.
#pragma once

#include <span>

#include "host/config/config.hpp"

namespace updraft::policy {

enum class Support : std::uint8_t {
  kHonoured,
  kNotHonoured,  ///< Anything but its default would change decisions.
  kNotServed,    ///< Anything but its default asks of the daemon what it does not do.
  kTimeLimit,    ///< It bounds the daemon's waits for schedds.
  kNoBearing,    ///< It is about the daemon, and decides no match.
  kUnknown,      ///< It only looks like a negotiator's knob.
};

struct Knob {
  std::string_view pattern;  ///< A name, in which one `*` may stand for a group or the like.
  Support support;
  std::string_view default_value{};
  double least = -1e308;  ///< Of a number.
  double most = 1e308;

  [[nodiscard]] bool is_family() const { return pattern.find('*') != std::string_view::npos; }
};

[[nodiscard]] std::span<const Knob> all_knobs();

/// Null if the name is not a negotiator's knob.
[[nodiscard]] const Knob* find_knob(std::string_view name);

/// A table with the defaults, and with the macros that HTCondor provides.
[[nodiscard]] config::Config default_config(std::string_view local_name = "", config::Environment environment = {});

}  // namespace updraft::policy
