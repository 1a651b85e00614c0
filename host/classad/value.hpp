#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>

#include "host/base/arena.hpp"

namespace updraft::classad {

struct Expr;
struct Scope;

enum class Type : std::uint8_t {
  kUndefined,
  kError,
  kAborted,  ///< A circular reference or a spent limit. Unlike `error`, no operator or function can catch it.
  kBoolean,
  kInteger,
  kReal,
  kString,
  kList,
  kAd,
  kAbsTime,
  kRelTime,
};

/// The name that `updraft eval --json` prints. An aborted evaluation is an "error".
[[nodiscard]] std::string_view type_name(Type type);

/// The result of an expression. Strings, lists and ads are borrowed from an expression or from the evaluator.
class Value {
 public:
  /// `=?=` tells a list written in braces from one that a function made.
  enum class ListKind : std::uint8_t { kWritten, kComputed };

  constexpr Value() = default;
  static constexpr Value undefined() { return {}; }
  static constexpr Value error() { return {Type::kError, 0}; }
  static constexpr Value aborted() { return {Type::kAborted, 0}; }
  static constexpr Value boolean(bool truth) { return {Type::kBoolean, truth ? 1 : 0}; }
  static constexpr Value integer(std::int64_t number) { return {Type::kInteger, number}; }
  static constexpr Value real(double number) { return {Type::kReal, std::bit_cast<std::int64_t>(number)}; }
  static constexpr Value rel_time(double seconds) { return {Type::kRelTime, std::bit_cast<std::int64_t>(seconds)}; }
  static constexpr Value abs_time(std::int64_t epoch, std::int32_t zone_offset) {
    Value value(Type::kAbsTime, epoch);
    value.zone_offset_ = zone_offset;
    return value;
  }
  static constexpr Value string(std::string_view text) {
    return {Type::kString, static_cast<std::int64_t>(text.size()), text.data()};
  }
  /// The elements are the children of `list`, still unevaluated. `owner` is the ad in which they were written.
  static constexpr Value list(const Expr& list, const Scope* owner, ListKind kind) {
    return {Type::kList, static_cast<std::int64_t>(kind), &list, owner};
  }
  static constexpr Value ad(const Scope& scope) { return {Type::kAd, 0, nullptr, &scope}; }

  [[nodiscard]] constexpr Type type() const { return type_; }
  [[nodiscard]] constexpr bool is(Type type) const { return type_ == type; }
  [[nodiscard]] constexpr bool is_undefined() const { return is(Type::kUndefined); }
  [[nodiscard]] constexpr bool is_error() const { return is(Type::kError); }
  [[nodiscard]] constexpr bool is_aborted() const { return is(Type::kAborted); }
  [[nodiscard]] constexpr bool is_string() const { return is(Type::kString); }
  [[nodiscard]] constexpr bool is_integral() const { return is(Type::kInteger) || is(Type::kBoolean); }
  [[nodiscard]] constexpr bool is_number() const { return is_integral() || is(Type::kReal); }
  [[nodiscard]] constexpr bool is_time() const { return is(Type::kAbsTime) || is(Type::kRelTime); }
  [[nodiscard]] constexpr bool is_compound() const { return is(Type::kList) || is(Type::kAd); }

  /// Of a boolean, an integer or an absolute time.
  [[nodiscard]] constexpr std::int64_t as_integer() const { return bits_; }
  /// Of a number or a time.
  [[nodiscard]] constexpr double as_real() const {
    return is(Type::kReal) || is(Type::kRelTime) ? std::bit_cast<double>(bits_) : static_cast<double>(bits_);
  }
  [[nodiscard]] std::string_view as_string() const {
    return {static_cast<const char*>(pointer_), static_cast<std::size_t>(bits_)};
  }
  [[nodiscard]] const Expr& as_list() const { return *static_cast<const Expr*>(pointer_); }
  [[nodiscard]] constexpr ListKind list_kind() const { return static_cast<ListKind>(bits_); }
  /// An ad, or the owner of a list.
  [[nodiscard]] constexpr const Scope* scope() const { return scope_; }
  [[nodiscard]] constexpr std::int32_t zone_offset() const { return zone_offset_; }

  /// What `&&`, `?:` and a match make of it: booleans and numbers have a truth, and nothing else does.
  [[nodiscard]] constexpr std::optional<bool> truth() const {
    return is_number() ? std::optional(as_real() != 0) : std::nullopt;
  }
  [[nodiscard]] constexpr bool is_true() const { return truth().value_or(false); }
  [[nodiscard]] constexpr double number_or(double otherwise) const { return is_number() ? as_real() : otherwise; }
  [[nodiscard]] std::string_view string_or(std::string_view otherwise) const {
    return is_string() ? as_string() : otherwise;
  }

  /// No expression can tell the two apart. Lists and ads are the same only at the same address.
  friend bool operator==(const Value& left, const Value& right);
  friend std::size_t hash_value(const Value& value);

 private:
  constexpr Value(Type type, std::int64_t bits, const void* pointer = nullptr, const Scope* scope = nullptr)
      : type_(type), bits_(bits), pointer_(pointer), scope_(scope) {}

  Type type_ = Type::kUndefined;
  std::int32_t zone_offset_ = 0;
  std::int64_t bits_ = 0;
  const void* pointer_ = nullptr;
  const Scope* scope_ = nullptr;
};

/// `value`, with its string copied to `arena`.
[[nodiscard]] inline Value kept(const Value& value, base::Arena& arena) {
  return value.is_string() ? Value::string(arena.keep_text(value.as_string())) : value;
}

/// Drops the fraction. What does not fit becomes the smallest integer, as in HTCondor on x86-64.
[[nodiscard]] constexpr std::int64_t truncate(double number) {
  return number >= -0x1p63 && number < 0x1p63 ? static_cast<std::int64_t>(number) : INT64_MIN;
}

/// Folds `value` into a running hash.
[[nodiscard]] constexpr std::size_t mix_hash(std::size_t hash, std::size_t value) {
  const std::size_t mixed = (hash ^ value) * 0x9E3779B97F4A7C15U + 0x7F4A7C15U;
  return mixed ^ (mixed >> 29U);
}

}  // namespace updraft::classad
