#include "tests/ptx/arithmetic.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <limits>
#include <type_traits>
#include <unordered_map>

namespace updraft::ptx {
namespace {

using U16 = std::uint16_t;
using U32 = std::uint32_t;
using U64 = std::uint64_t;
using S16 = std::int16_t;
using S32 = std::int32_t;
using S64 = std::int64_t;

template <class T>
constexpr U32 kBits = 8 * sizeof(T);

/// Twice as wide as `T`, with the same sign.
template <class T>
using Wide = std::conditional_t<std::is_signed_v<T>, std::conditional_t<sizeof(T) == 8, __int128_t, S64>,
                                std::conditional_t<sizeof(T) == 8, __uint128_t, U64>>;

template <class T>
T from_bits(U64 bits) {
  if constexpr (std::is_same_v<T, double>) return std::bit_cast<double>(bits);
  if constexpr (std::is_same_v<T, float>) return std::bit_cast<float>(static_cast<U32>(bits));
  return static_cast<T>(bits);
}

template <class T>
U64 to_bits(T value) {
  if constexpr (std::is_same_v<T, double>) return std::bit_cast<U64>(value);
  if constexpr (std::is_same_v<T, float>) return std::bit_cast<U32>(value);
  return static_cast<U64>(value);
}

/// Makes a `Compute` from a lambda for one lane, whose parameters say how to read the sources.
template <class Lambda, class Call = decltype(&Lambda::operator())>
struct Lanewise;

template <class Lambda, class Result, class... Source>
struct Lanewise<Lambda, Result (Lambda::*)(Source...) const> {
  static constexpr std::size_t kSources = sizeof...(Source);

  static void compute(Lanes& out, const Lanes* registers, const Register* sources) {
    loop(out, registers, sources, std::index_sequence_for<Source...>());
  }

  template <std::size_t... Index>
  static void loop(Lanes& out, const Lanes* registers, const Register* sources, std::index_sequence<Index...>) {
    const std::array<const U64*, kSources> in{registers[sources[Index]].data()...};
#pragma omp simd
    for (unsigned lane = 0; lane < kLanes; ++lane) out[lane] = to_bits(Lambda()(from_bits<Source>(in[Index][lane])...));
  }
};

using Table = std::unordered_map<std::string, Arithmetic>;
using Types = std::initializer_list<const char*>;

void enter(Table& table, std::string_view name, Types types, Arithmetic arithmetic) {
  for (const char* type : types) table[std::string(name) + '.' + type] = arithmetic;
}

template <class Lambda>
void define(Table& table, std::string_view name, Types types, Lambda) {
  enter(table, name, types, {Lanewise<Lambda>::compute, Lanewise<Lambda>::kSources});
}

/// The low bits of these results depend only on the low bits of the sources, so one loop serves all widths.
void define_any_width(Table& table) {
  const Types integers = {"s16", "u16", "s32", "u32", "s64", "u64"};
  const Types bits = {"pred", "b16", "b32", "b64"};
  for (const Types types : {integers, bits, Types{"f32", "f64"}}) {
    define(table, "mov", types, [](U64 a) { return a; });
    define(table, "selp", types, [](U64 a, U64 b, U64 pick) { return b ^ ((a ^ b) & (0 - (pick & 1))); });
  }
  define(table, "add", integers, [](U64 a, U64 b) { return a + b; });
  define(table, "sub", integers, [](U64 a, U64 b) { return a - b; });
  define(table, "neg", integers, [](U64 a) { return 0 - a; });
  define(table, "mul.lo", integers, [](U64 a, U64 b) { return a * b; });
  define(table, "mad.lo", integers, [](U64 a, U64 b, U64 c) { return a * b + c; });
  define(table, "and", bits, [](U64 a, U64 b) { return a & b; });
  define(table, "or", bits, [](U64 a, U64 b) { return a | b; });
  define(table, "xor", bits, [](U64 a, U64 b) { return a ^ b; });
  define(table, "not", bits, [](U64 a) { return ~a; });
}

void define_addresses(Table& table) {
  const Types windowed = {"shared.u64", "local.u64", "param.u64", "const.u64"};
  define(table, "cvta", windowed, [](U32 address) { return address + kVariableWindow; });
  define(table, "cvta.to", windowed, [](U64 address) { return address - kVariableWindow; });
  define(table, "cvta", {"global.u64", "to.global.u64"}, [](U64 address) { return address; });
}

/// Each of these is false for a NaN.
template <class T>
void define_comparisons(Table& table, Types types) {
  define(table, "setp.eq", types, [](T a, T b) { return a == b; });
  define(table, "setp.ne", types, [](T a, T b) { return a < b || b < a; });
  define(table, "setp.lt", types, [](T a, T b) { return a < b; });
  define(table, "setp.le", types, [](T a, T b) { return a <= b; });
  define(table, "setp.gt", types, [](T a, T b) { return a > b; });
  define(table, "setp.ge", types, [](T a, T b) { return a >= b; });
}

/// PTX leaves a division by zero unspecified, and nvcc may compute one that it then discards.
template <class T>
T quotient(T a, T b) {
  if (b == 0) return static_cast<T>(-1);
  if (std::is_signed_v<T> && b == static_cast<T>(-1)) return static_cast<T>(0 - to_bits(a));
  return static_cast<T>(a / b);
}

template <class T>
T shift_right(T a, U32 by) {
  return by < kBits<T> || std::is_signed_v<T> ? static_cast<T>(a >> std::min(by, kBits<T> - 1)) : T{0};
}

U64 low_bits(U32 count) { return count >= 64 ? ~U64{0} : (U64{1} << count) - 1; }

template <class T>
U64 extract_field(T a, U32 start, U32 length) {
  const U64 field = to_bits(shift_right(a, start)) & low_bits(length);
  const bool negative = std::is_signed_v<T> && length != 0 && ((field >> (std::min(length, 64U) - 1)) & 1) != 0;
  return negative ? field | ~low_bits(length) : field;
}

template <class T>
U32 highest_bit(T a) {
  const U64 magnitude = std::cmp_less(a, 0) ? ~to_bits(a) : to_bits(a);
  return static_cast<U32>(63 - std::countl_zero(magnitude));
}

template <class T>
void define_integer(Table& table, Types types) {
  define_comparisons<T>(table, types);
  define(table, "min", types, [](T a, T b) { return std::min(a, b); });
  define(table, "max", types, [](T a, T b) { return std::max(a, b); });
  define(table, "div", types, [](T a, T b) { return quotient(a, b); });
  define(table, "rem", types, [](T a, T b) { return to_bits(a) - to_bits(quotient(a, b)) * to_bits(b); });
  define(table, "mul.hi", types, [](T a, T b) { return static_cast<T>((Wide<T>{a} * b) >> kBits<T>); });
  define(table, "shr", types, [](T a, U32 by) { return shift_right(a, by); });
  if constexpr (std::is_signed_v<T>) {
    define(table, "abs", types, [](T a) { return a < 0 ? 0 - to_bits(a) : to_bits(a); });
  } else {
    define(table, "shl", types, [](U64 a, U32 by) { return by < kBits<T> ? a << by : 0; });
  }
  if constexpr (sizeof(T) < 8) {
    define(table, "mul.wide", types, [](T a, T b) { return Wide<T>{a} * b; });
    define(table, "mad.wide", types, [](T a, T b, U64 c) { return to_bits(Wide<T>{a} * b) + c; });
  }
  if constexpr (sizeof(T) > 2) {
    define(table, "bfe", types, [](T a, U32 at, U32 length) { return extract_field(a, at & 255, length & 255); });
    define(table, "bfind", types, [](T a) { return highest_bit(a); });
    define(table, "bfind.shiftamt", types, [](T a) {
      const U32 bit = highest_bit(a);
      return bit < kBits<T> ? kBits<T> - 1 - bit : bit;
    });
  }
}

U64 reverse_bits(U64 a) {
  a = ((a & 0x5555555555555555) << 1) | ((a >> 1) & 0x5555555555555555);
  a = ((a & 0x3333333333333333) << 2) | ((a >> 2) & 0x3333333333333333);
  a = ((a & 0x0F0F0F0F0F0F0F0F) << 4) | ((a >> 4) & 0x0F0F0F0F0F0F0F0F);
  return __builtin_bswap64(a);
}

template <class T>
void define_bits(Table& table, Types types) {
  define(table, "popc", types, [](T a) { return std::popcount(a); });
  define(table, "clz", types, [](T a) { return std::countl_zero(a); });
  define(table, "brev", types, [](T a) { return reverse_bits(a) >> (64 - kBits<T>); });
  define(table, "bfi", types, [](U64 field, U64 into, std::uint8_t at, std::uint8_t length) {
    return at >= kBits<T> ? into : (into & ~(low_bits(length) << at)) | ((field & low_bits(length)) << at);
  });
  // These two only appear in atomics, whose first source is the old value.
  define(table, "exch", types, [](T, T fresh) { return fresh; });
  define(table, "cas", types, [](T old, T expected, T fresh) { return old == expected ? fresh : old; });
}

U64 pair_of(U32 low, U32 high) { return (U64{high} << 32) | low; }

U32 permute(U32 low, U32 high, U32 selectors) {
  U32 result = 0;
  for (U32 index = 0; index < 4; ++index) {
    const U32 selector = selectors >> (4 * index);
    const U32 byte = static_cast<U32>(pair_of(low, high) >> (8 * (selector & 7))) & 255;
    const bool spread_sign = (selector & 8) != 0;
    result |= (spread_sign ? (byte >> 7) * 255 : byte) << (8 * index);
  }
  return result;
}

void define_on_pairs(Table& table) {
  const Types types = {"b32"};
  define(table, "prmt", types, [](U32 a, U32 b, U32 selectors) { return permute(a, b, selectors); });
  define(table, "shf.l.wrap", types, [](U32 a, U32 b, U32 by) { return pair_of(a, b) << (by & 31) >> 32; });
  define(table, "shf.r.wrap", types, [](U32 a, U32 b, U32 by) { return pair_of(a, b) >> (by & 31); });
  define(table, "shf.l.clamp", types, [](U32 a, U32 b, U32 by) { return pair_of(a, b) << std::min(by, 32U) >> 32; });
  define(table, "shf.r.clamp", types, [](U32 a, U32 b, U32 by) { return pair_of(a, b) >> std::min(by, 32U); });
}

template <class T>
void define_real(Table& table, Types types) {
  define_comparisons<T>(table, types);
  define(table, "setp.equ", types, [](T a, T b) { return !std::islessgreater(a, b); });
  define(table, "setp.neu", types, [](T a, T b) { return a != b; });
  define(table, "setp.ltu", types, [](T a, T b) { return !std::isgreaterequal(a, b); });
  define(table, "setp.leu", types, [](T a, T b) { return !std::isgreater(a, b); });
  define(table, "setp.gtu", types, [](T a, T b) { return !std::islessequal(a, b); });
  define(table, "setp.geu", types, [](T a, T b) { return !std::isless(a, b); });
  define(table, "setp.num", types, [](T a, T b) { return !std::isunordered(a, b); });
  define(table, "setp.nan", types, [](T a, T b) { return std::isunordered(a, b); });
  define(table, "add.rn", types, [](T a, T b) { return a + b; });
  define(table, "sub.rn", types, [](T a, T b) { return a - b; });
  define(table, "mul.rn", types, [](T a, T b) { return a * b; });
  define(table, "div.rn", types, [](T a, T b) { return a / b; });
  define(table, "rcp.rn", types, [](T a) { return 1 / a; });
  define(table, "fma.rn", types, [](T a, T b, T c) { return std::fma(a, b, c); });
  define(table, "neg", types, [](T a) { return -a; });
  define(table, "abs", types, [](T a) { return std::abs(a); });
  define(table, "copysign", types, [](T sign, T a) { return std::copysign(a, sign); });
  // Unlike C, PTX puts -0 below +0.
  define(table, "min", types, [](T a, T b) { return a == b ? (std::signbit(a) ? a : b) : std::fmin(a, b); });
  define(table, "max", types, [](T a, T b) { return a == b ? (std::signbit(a) ? b : a) : std::fmax(a, b); });
}

template <class To, class From>
To saturate(From whole) {
  using Limits = std::numeric_limits<To>;
  if (std::isnan(whole)) return sizeof(From) == 8 || sizeof(To) == 8 ? static_cast<To>(U64{1} << (kBits<To> - 1)) : 0;
  if (whole <= static_cast<From>(Limits::min())) return Limits::min();
  return whole >= static_cast<From>(Limits::max()) ? Limits::max() : static_cast<To>(whole);
}

template <class Real>
void define_roundings(Table& table, const char* both) {
  define(table, "cvt.rzi", {both}, [](Real a) { return std::trunc(a); });
  define(table, "cvt.rmi", {both}, [](Real a) { return std::floor(a); });
  define(table, "cvt.rpi", {both}, [](Real a) { return std::ceil(a); });
  define(table, "cvt.rni", {both}, [](Real a) { return std::nearbyint(a); });
}

template <class Integer>
void define_real_conversions(Table& table, const std::string& type) {
  define(table, "cvt.rn.f64", {type.c_str()}, [](Integer a) { return static_cast<double>(a); });
  define(table, "cvt.rn.f32", {type.c_str()}, [](Integer a) { return static_cast<float>(a); });
  define(table, "cvt.rzi." + type, {"f64"}, [](double a) { return saturate<Integer>(std::trunc(a)); });
  define(table, "cvt.rzi." + type, {"f32"}, [](float a) { return saturate<Integer>(std::trunc(a)); });
}

/// Between integers, the narrower type says which bits are kept and how they are extended.
template <class Narrow>
void define_extensions(Table& table, const std::string& narrow, Types at_least_as_wide) {
  const auto extend = [](Narrow a) { return a; };
  for (const char* wide : at_least_as_wide) define(table, std::string("cvt.") + wide, {narrow.c_str()}, extend);
  define(table, "cvt." + narrow, at_least_as_wide, extend);
}

void define_conversions(Table& table) {
  define_extensions<std::int8_t>(table, "s8", {"s8", "s16", "u16", "s32", "u32", "s64", "u64"});
  define_extensions<std::uint8_t>(table, "u8", {"u8", "s16", "u16", "s32", "u32", "s64", "u64"});
  define_extensions<S16>(table, "s16", {"s16", "s32", "u32", "s64", "u64"});
  define_extensions<U16>(table, "u16", {"u16", "s32", "u32", "s64", "u64"});
  define_extensions<S32>(table, "s32", {"s32", "s64", "u64"});
  define_extensions<U32>(table, "u32", {"u32", "s64", "u64"});
  define_real_conversions<S16>(table, "s16");
  define_real_conversions<U16>(table, "u16");
  define_real_conversions<S32>(table, "s32");
  define_real_conversions<U32>(table, "u32");
  define_real_conversions<S64>(table, "s64");
  define_real_conversions<U64>(table, "u64");
  define_roundings<float>(table, "f32.f32");
  define_roundings<double>(table, "f64.f64");
  define(table, "cvt.f64", {"f32"}, [](float a) { return static_cast<double>(a); });
  define(table, "cvt.rn.f32", {"f64"}, [](double a) { return static_cast<float>(a); });
}

Table make_table() {
  Table table;
  define_any_width(table);
  define_addresses(table);
  define_integer<S16>(table, {"s16"});
  define_integer<S32>(table, {"s32"});
  define_integer<S64>(table, {"s64"});
  define_integer<U16>(table, {"u16", "b16"});
  define_integer<U32>(table, {"u32", "b32"});
  define_integer<U64>(table, {"u64", "b64"});
  define_bits<U32>(table, {"b32"});
  define_bits<U64>(table, {"b64"});
  define_on_pairs(table);
  define_real<float>(table, {"f32"});
  define_real<double>(table, {"f64"});
  define_conversions(table);
  return table;
}

}  // namespace

const Arithmetic* find_arithmetic(const std::string& opcode) {
  static const Table kTable = make_table();
  const auto found = kTable.find(opcode);
  return found == kTable.end() ? nullptr : &found->second;
}

}  // namespace updraft::ptx
