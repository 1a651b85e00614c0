#include "host/classad/value.hpp"

#include <array>
#include <functional>

namespace updraft::classad {

std::string_view type_name(Type type) {
  static constexpr std::array<std::string_view, 11> kNames = {
      "undefined", "error", "error", "boolean", "integer", "real", "string", "list", "classad", "abstime", "reltime"};
  return kNames[static_cast<std::size_t>(type)];
}

bool operator==(const Value& left, const Value& right) {
  if (left.type_ != right.type_ || left.bits_ != right.bits_) return false;
  if (left.is_string()) return left.as_string() == right.as_string();
  return left.zone_offset_ == right.zone_offset_ && left.pointer_ == right.pointer_ && left.scope_ == right.scope_;
}

std::size_t hash_value(const Value& value) {
  if (value.is_string()) return std::hash<std::string_view>()(value.as_string());
  return mix_hash(static_cast<std::size_t>(value.type_) << 56U, static_cast<std::size_t>(value.bits_));
}

}  // namespace updraft::classad
