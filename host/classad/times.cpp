#include "host/classad/times.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "host/base/ascii.hpp"

namespace updraft::classad {
namespace {

constexpr std::string_view kDigits = "0123456789";

double to_number(std::string_view digits) { return std::strtod(std::string(digits).c_str(), nullptr); }
int to_int(std::string_view digits) { return static_cast<int>(std::strtol(std::string(digits).c_str(), nullptr, 10)); }

/// Takes a trailing "Z", "+hhmm" or "+hh:mm" off `written`.
std::optional<int> take_zone(std::string_view& written) {
  if (written.size() > 1 && base::to_lower(written.back()) == 'z') {
    written.remove_suffix(1);
    return 0;
  }
  const std::size_t sign = written.find_last_of("+-");
  if (sign == std::string_view::npos || sign == 0) return std::nullopt;
  std::string zone(written.substr(sign + 1));
  if (zone.size() == 5 && zone[2] == ':') zone.erase(2, 1);
  if (zone.size() != 4 || !std::ranges::all_of(zone, base::is_digit)) return std::nullopt;
  const int offset = (to_int(zone.substr(0, 2)) * 3600 + to_int(zone.substr(2)) * 60) * (written[sign] == '-' ? -1 : 1);
  written = written.substr(0, sign);
  return offset;
}

/// Takes the next `width` characters that start with a digit off `written`.
std::optional<int> take_field(std::string_view& written, std::size_t width) {
  written.remove_prefix(std::min(written.find_first_of(kDigits), written.size()));
  if (written.size() < width) return std::nullopt;
  const int field = to_int(written.substr(0, width));
  written.remove_prefix(width);
  return field;
}

std::string_view take_trailing(std::string_view& written, std::string_view characters) {
  const std::string_view tail = written.substr(written.find_last_not_of(characters) + 1);
  written = base::trim(written.substr(0, written.size() - tail.size()));
  return tail;
}

bool take_unit(std::string_view& written, std::string_view units) {
  if (written.empty() || units.find(written.back()) == std::string_view::npos) return false;
  written = base::trim(written.substr(0, written.size() - 1));
  return true;
}

std::string format_abs_time(const Value& time) {
  const std::tm fields = calendar(time);
  const std::int64_t minutes = std::abs(std::int64_t{time.zone_offset()}) / 60;
  return fmt::format("{}-{:02}-{:02}T{:02}:{:02}:{:02}{}{:02}:{:02}", std::int64_t{fields.tm_year} + 1900,
                     fields.tm_mon + 1, fields.tm_mday, fields.tm_hour, fields.tm_min, fields.tm_sec,
                     time.zone_offset() > 0 ? '+' : '-', minutes / 60, minutes % 60);
}

std::string format_rel_time(double seconds) {
  const Duration parts = split_duration(seconds);
  std::string result = seconds < 0 ? "-" : "";
  if (parts.days != 0) result += fmt::format("{}+", parts.days);
  if (parts.days != 0 || parts.hours != 0) result += fmt::format("{:02}:", parts.hours);
  if (parts.days != 0 || parts.hours != 0 || parts.minutes != 0) result += fmt::format("{:02}:", parts.minutes);
  return result + fmt::format("{:02g}", parts.seconds);
}

}  // namespace

Duration split_duration(double seconds) {
  const double length = std::fabs(seconds);
  const std::int64_t whole = truncate(length);
  return {whole / 86400, whole % 86400 / 3600, whole % 3600 / 60,
          static_cast<double>(whole % 60) + (length - std::floor(length))};
}

Value local_time(std::int64_t epoch) {
  std::tm fields{};
  ::localtime_r(&epoch, &fields);
  return Value::abs_time(epoch, static_cast<std::int32_t>(fields.tm_gmtoff));
}

std::tm calendar(const Value& time) {
  const std::time_t shifted = truncate(time.as_real() + time.zone_offset());
  std::tm fields{};
  if (::gmtime_r(&shifted, &fields) == nullptr) return {};
  return fields;
}

std::optional<Value> parse_abs_time(std::string_view written) {
  written = base::trim(written);
  const std::optional<int> zone = take_zone(written);
  const std::optional<int> year = take_field(written, 4);
  if (!year) return std::nullopt;
  std::tm fields{};
  fields.tm_year = *year - 1900;
  fields.tm_mon = take_field(written, 2).value_or(1) - 1;
  for (int* field : {&fields.tm_mday, &fields.tm_hour, &fields.tm_min, &fields.tm_sec}) {
    *field = take_field(written, 2).value_or(0);
  }
  if (take_field(written, 1)) return std::nullopt;
  fields.tm_isdst = -1;
  return zone ? Value::abs_time(::timegm(&fields) - *zone, *zone) : local_time(std::mktime(&fields));
}

std::optional<Value> parse_rel_time(std::string_view written) {
  struct Unit {
    std::string_view marks;
    double seconds;
  };
  written = base::trim(written);
  take_unit(written, "sS");
  double seconds = to_number(take_trailing(written, "0123456789."));
  for (const Unit& unit : {Unit{"mM:", 60}, Unit{"hH:", 3600}, Unit{"dD+", 86400}}) {
    if (take_unit(written, unit.marks)) seconds += unit.seconds * to_number(take_trailing(written, kDigits));
  }
  const bool negative = take_unit(written, "-");
  return written.empty() ? std::optional(Value::real(negative ? -seconds : seconds)) : std::nullopt;
}

std::string format_time(const Value& time) {
  return time.is(Type::kAbsTime) ? format_abs_time(time) : format_rel_time(time.as_real());
}

}  // namespace updraft::classad
