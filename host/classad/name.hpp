#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "host/base/ascii.hpp"

namespace updraft::classad {

/// The name of an attribute or function. It compares without regard to case, and borrows its spelling.
class Name {
 public:
  constexpr Name() = default;
  constexpr Name(const char* spelling) : Name(std::string_view(spelling)) {}
  constexpr Name(std::string_view spelling) : spelling_(spelling) {
    for (const char c : spelling) hash_ = (hash_ ^ static_cast<unsigned char>(base::to_lower(c))) * 0x100000001B3U;
  }

  [[nodiscard]] constexpr std::string_view spelling() const { return spelling_; }

  friend bool operator==(const Name& left, const Name& right) {
    return left.hash_ == right.hash_ &&
           (left.spelling_ == right.spelling_ || base::equal_ignoring_case(left.spelling_, right.spelling_));
  }
  friend constexpr std::size_t hash_value(const Name& name) { return name.hash_; }

  struct Hash {
    constexpr std::size_t operator()(const Name& name) const { return name.hash_; }
  };

 private:
  std::string_view spelling_;
  std::uint64_t hash_ = 0xCBF29CE484222325U;
};

/// What a name means in an ad that does not define it.
enum class Keyword : std::uint8_t { kNone, kMy, kTarget, kParent, kRoot, kCurrentTime };

[[nodiscard]] inline Keyword keyword_of(const Name& name) {
  static constexpr Name kMy = "my";
  static constexpr Name kSelf = "self";
  static constexpr Name kTarget = "target";
  static constexpr Name kOther = "other";
  static constexpr Name kParent = "parent";
  static constexpr Name kRoot = "root";
  static constexpr Name kTopLevel = "toplevel";
  static constexpr Name kCurrentTime = "currenttime";
  if (name == kMy || name == kSelf) return Keyword::kMy;
  if (name == kTarget || name == kOther) return Keyword::kTarget;
  if (name == kParent) return Keyword::kParent;
  if (name == kRoot || name == kTopLevel) return Keyword::kRoot;
  return name == kCurrentTime ? Keyword::kCurrentTime : Keyword::kNone;
}

}  // namespace updraft::classad
