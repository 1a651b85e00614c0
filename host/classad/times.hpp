// Absolute and relative times, as text and as calendar fields.
#pragma once

#include <cstdint>
#include <ctime>
#include <optional>
#include <string>
#include <string_view>

#include "host/classad/value.hpp"

namespace updraft::classad {

/// A relative time without its sign.
struct Duration {
  std::int64_t days;
  std::int64_t hours;
  std::int64_t minutes;
  double seconds;
};

[[nodiscard]] Duration split_duration(double seconds);

/// `epoch` in the local time zone.
[[nodiscard]] Value local_time(std::int64_t epoch);

/// The calendar fields of an absolute time, in its own zone.
[[nodiscard]] std::tm calendar(const Value& time);

/// "2021-03-04T05:06:07-08:00", with any separators and with any tail left out.
[[nodiscard]] std::optional<Value> parse_abs_time(std::string_view written);

/// "1+02:03:04.5" or "1d 2h 3m 4s", with any head left out. HTCondor's result is a real, and so is ours.
[[nodiscard]] std::optional<Value> parse_rel_time(std::string_view written);

[[nodiscard]] std::string format_time(const Value& time);

}  // namespace updraft::classad
