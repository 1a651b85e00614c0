#include <fmt/core.h>

#include <cstdlib>
#include <string>

#include "host/classad/functions/families.hpp"
#include "host/classad/syntax/parser.hpp"
#include "host/classad/syntax/unparse.hpp"
#include "host/classad/times.hpp"

namespace updraft::classad {
namespace {

Value now(const Call& call) { return local_time(static_cast<std::int64_t>(call.evaluator.globals().now)); }

/// HTCondor keeps a count of seconds in 32 bits in several of these functions.
std::int32_t short_seconds(const Value& value) { return static_cast<std::int32_t>(to_integer(value).as_integer()); }

bool counts_seconds(const Value& value) {
  return value.is(Type::kInteger) || value.is(Type::kReal) || value.is(Type::kRelTime);
}

Value day_time(const Call& call) {
  const std::tm fields = calendar(now(call));
  return Value::rel_time(fields.tm_hour * 3600 + fields.tm_min * 60 + fields.tm_sec);
}

Value abs_time(const Call& call) {
  if (call.size() == 0) return now(call);
  if (call.size() == 2 && !counts_seconds(call[1])) return Value::error();
  if (call[0].is_undefined() || call[0].is(Type::kAbsTime) || call[0].is_string()) return call[0];
  if (!counts_seconds(call[0])) return Value::error();
  const std::int64_t epoch = short_seconds(call[0]);
  return call.size() == 2 ? Value::abs_time(epoch, short_seconds(call[1])) : local_time(epoch);
}

Value rel_time(const Call& call) {
  if (call[0].is_string()) return Value::rel_time(0);  // Only the parser reads a time from a string.
  if (call[0].is(Type::kInteger)) return Value::rel_time(short_seconds(call[0]));
  if (call[0].is(Type::kReal) || call[0].is_time()) return Value::rel_time(call[0].as_real());
  return call[0].is_undefined() ? call[0] : Value::error();
}

template <int std::tm::* kField, int kBase = 0>
Value calendar_field(const Call& call) {
  if (!call[0].is(Type::kAbsTime)) return Value::error();
  return Value::integer(std::int64_t{calendar(local_time(call[0].as_integer())).*kField} + kBase);
}

/// A field that a relative time has too: `kCount` units of `kUnit` seconds make the next larger one.
template <int std::tm::* kField, std::int64_t kUnit, std::int64_t kCount>
Value clock_field(const Call& call) {
  if (!call[0].is(Type::kRelTime)) return calendar_field<kField>(call);
  return Value::integer(truncate(call[0].as_real()) % (kUnit * kCount) / kUnit);
}

Value days(const Call& call) {
  return call[0].is(Type::kRelTime) ? Value::integer(truncate(call[0].as_real()) / 86400) : Value::error();
}

std::optional<Value> as_abs_time(const Value& value) {
  if (value.is(Type::kInteger)) return local_time(value.as_integer());
  if (value.is(Type::kReal)) return local_time(short_seconds(value));
  return value.is(Type::kAbsTime) ? std::optional(value) : std::nullopt;
}

std::string duration_ad(double seconds) {
  Duration parts = split_duration(seconds);
  if (seconds < 0) {  // The largest part carries the sign.
    std::int64_t& largest = parts.days > 0 ? parts.days : parts.hours > 0 ? parts.hours : parts.minutes;
    if (largest == 0) parts.seconds = -parts.seconds;
    largest = -largest;
  }
  return fmt::format(R"([Type = "RelativeTime"; Days = {}; Hours = {}; Minutes = {}; Seconds = {}])", parts.days,
                     parts.hours, parts.minutes, unparse(Value::real(parts.seconds)));
}

std::string calendar_ad(const Value& time) {
  const std::tm at = calendar(time);
  return fmt::format(
      R"([Type = "AbsoluteTime"; Year = {}; Month = {}; Day = {}; Hours = {}; Minutes = {}; Seconds = {}; Offset = {}])",
      std::int64_t{at.tm_year} + 1900, at.tm_mon + 1, at.tm_mday, at.tm_hour, at.tm_min, at.tm_sec, time.zone_offset());
}

Value split_time(const Call& call) {
  const std::optional<Value> time = as_abs_time(call[0]);
  if (!time && !call[0].is(Type::kRelTime)) return call[0].is_undefined() ? call[0] : Value::error();
  base::Arena& arena = call.evaluator.arena();
  const std::string_view source = arena.keep_text(time ? calendar_ad(*time) : duration_ad(call[0].as_real()));
  return Value::ad(*arena.keep(Scope{.nested = &parse(source, Syntax::kNew, arena)}));
}

/// The fields of an ad like those that `splitTime` makes.
std::tm fields_of(const Scope& ad, Evaluator& evaluator) {
  const auto field = [&](const char* name, std::int64_t base) {
    const Value value = evaluator.evaluate({ad.find(name), &ad});
    return value.is(Type::kInteger) ? static_cast<int>(static_cast<std::int32_t>(value.as_integer()) - base) : 0;
  };
  std::tm fields{};
  fields.tm_year = field("Year", 1900);
  fields.tm_mon = field("Month", 1);
  fields.tm_mday = field("Day", 0);
  fields.tm_hour = field("Hours", 0);
  fields.tm_min = field("Minutes", 0);
  fields.tm_sec = field("Seconds", 0);
  std::tm normalised = fields;
  ::timegm(&normalised);
  fields.tm_wday = normalised.tm_wday;
  fields.tm_yday = normalised.tm_yday;
  return fields;
}

Value format(const Call& call) {
  const std::optional<Value> time = call.size() == 0 ? now(call) : as_abs_time(call[0]);
  if ((!time && !call[0].is(Type::kAd)) || (call.size() == 2 && !call[1].is_string())) return Value::error();
  std::tm fields = time ? calendar(*time) : fields_of(*call[0].scope(), call.evaluator);
  fields.tm_zone = nullptr;
  std::array<char, 1023> out{};
  const std::size_t length =
      std::strftime(out.data(), out.size(), std::string(call.string_or(1, "%c")).c_str(), &fields);
  return call.evaluator.make_string({out.data(), length});
}

Value interval(const Call& call) {
  if (!to_integer(call[0]).is(Type::kInteger)) return Value::error();
  const int total = short_seconds(call[0]);
  const int days = total / 86400;
  const int hours = total % 86400 / 3600;
  const int minutes = total % 3600 / 60;
  const int seconds = std::abs(total % 60);
  return call.evaluator.make_string(
      days != 0      ? fmt::format("{}+{:02}:{:02}:{:02}", days, std::abs(hours), std::abs(minutes), seconds)
      : hours != 0   ? fmt::format("{}:{:02}:{:02}", hours, std::abs(minutes), seconds)
      : minutes != 0 ? fmt::format("{}:{:02}", minutes, seconds)
                     : std::to_string(total));
}

constexpr auto kTimeFunctions = std::to_array<Function>({
    {"time", 0, 0,
     [](const Call& call) { return Value::integer(static_cast<std::int64_t>(call.evaluator.globals().now)); }},
    {"currentTime", 0, 0, now},
    {"dayTime", 0, 0, day_time},
    {"timeZoneOffset", 0, 0, [](const Call& call) { return Value::rel_time(now(call).zone_offset()); }},
    {"absTime", 0, 2, abs_time},
    {"relTime", 1, 1, rel_time},
    {"splitTime", 1, 1, split_time},
    {"formatTime", 0, 2, format},
    {"interval", 1, 1, interval},
    {"getYear", 1, 1, calendar_field<&std::tm::tm_year, 1900>},
    {"getMonth", 1, 1, calendar_field<&std::tm::tm_mon, 1>},
    {"getDayOfYear", 1, 1, calendar_field<&std::tm::tm_yday>},
    {"getDayOfMonth", 1, 1, calendar_field<&std::tm::tm_mday>},
    {"getDayOfWeek", 1, 1, calendar_field<&std::tm::tm_wday>},
    {"getDays", 1, 1, days},
    {"getHours", 1, 1, clock_field<&std::tm::tm_hour, 3600, 24>},
    {"getMinutes", 1, 1, clock_field<&std::tm::tm_min, 60, 60>},
    {"getSeconds", 1, 1, clock_field<&std::tm::tm_sec, 1, 60>},
});

}  // namespace

std::span<const Function> time_functions() { return kTimeFunctions; }

}  // namespace updraft::classad
