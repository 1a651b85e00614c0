// The instruction set of the kernels. Every operand is 64 bits wide and travels as a double.
// A truth is 0.0 or 1.0. The "wide" operations take and give an int64's bits.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include "kernels/host_device.hpp"

namespace updraft::kernels {

enum class Op : std::uint8_t {
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kQuotient,  ///< a / b without its fraction, or 0 if b is 0. Exact for integers below 2^52.
  kLess,
  kLessOrEqual,
  kEqual,
  kNotEqual,
  kAnd,
  kOr,
  kSelect,     ///< a ? b : c
  kToFloat,    ///< Rounds to the nearest `float`.
  kLookUp,     ///< tables[a + b + c]
  kLookUpBit,  ///< Bit b of the row of bits that starts at tables[a + c]. See `kWordsBehindBits`.
  kToWide,
  kFromWide,
  kWideAdd,
  kWideSubtract,
  kWideMultiply,
  kWideDivide,
  kWideRemainder,
  kWideLess,
  kWideEqual,
  kWideAnd,
  kWideOr,
  kWideXor,
  kWideShiftLeft,
  kWideShiftRight,
  kWideShiftRightUnsigned,
};

struct Operand {
  enum class Source : std::uint8_t {
    kConstant,   ///< `Problem::scalars[index]`
    kParameter,  ///< `Problem::scalars[Call::parameters + index]`: what a job brings
    kColumn,     ///< What a slot brings
    kRegister,
  };

  Source source = Source::kConstant;
  std::uint32_t index = 0;
};

struct Instruction {
  Op op = Op::kAdd;
  std::uint8_t target = 0;
  Operand a;
  Operand b;
  Operand c;
};

/// It bounds the scratch memory of a thread or a warp.
inline constexpr std::uint32_t kMaxRegisters = 40;

/// So many entries of the tables can be read from the start of any row of bits, which lets a CPU load them at once.
inline constexpr std::size_t kWordsBehindBits = 8;

template <class To, class From>
UPDRAFT_HD To same_bits(From from) {
  To to;
  memcpy(&to, &from, sizeof(to));
  return to;
}

UPDRAFT_HD inline double truth(bool condition) { return condition ? 1.0 : 0.0; }

UPDRAFT_HD inline double bit_at(const double* row, std::size_t place) {
  return truth((same_bits<std::uint64_t>(row[place / 64]) >> (place % 64) & 1U) != 0);
}

UPDRAFT_HD inline std::int64_t wide_result(Op op, std::int64_t a, std::int64_t b) {
  const auto left = static_cast<std::uint64_t>(a);
  const auto right = static_cast<std::uint64_t>(b);
  const std::uint64_t count = right % 64;
  switch (op) {
    case Op::kWideAdd: return static_cast<std::int64_t>(left + right);
    case Op::kWideSubtract: return static_cast<std::int64_t>(left - right);
    case Op::kWideMultiply: return static_cast<std::int64_t>(left * right);
    case Op::kWideDivide: return b == 0 ? 0 : a == INT64_MIN && b == -1 ? INT64_MAX : a / b;
    case Op::kWideRemainder: return b == 0 || b == -1 ? 0 : a % b;
    case Op::kWideAnd: return a & b;
    case Op::kWideOr: return a | b;
    case Op::kWideXor: return a ^ b;
    case Op::kWideShiftLeft: return static_cast<std::int64_t>(left << count);
    case Op::kWideShiftRight: return a >> count;
    default: return a < 0 && count == 0 ? 0 : static_cast<std::int64_t>(left >> count);
  }
}

/// One operation on one element. It is defined for all operands, since both branches of a select are computed.
UPDRAFT_HD inline double execute(Op op, double a, double b, double c, const double* tables) {
  switch (op) {
    case Op::kAdd: return a + b;
    case Op::kSubtract: return a - b;
    case Op::kMultiply: return a * b;
    case Op::kDivide: return a / b;
    case Op::kQuotient: return b == 0 ? 0.0 : trunc(a / b);
    case Op::kLess: return truth(a < b);
    case Op::kLessOrEqual: return truth(a <= b);
    case Op::kEqual: return truth(a == b);
    case Op::kNotEqual: return truth(a != b);
    case Op::kAnd: return truth(a != 0 && b != 0);
    case Op::kOr: return truth(a != 0 || b != 0);
    case Op::kSelect: return a != 0 ? b : c;
    case Op::kToFloat: return static_cast<float>(a);
    case Op::kLookUp: return tables[static_cast<std::size_t>(a + b + c)];
    case Op::kLookUpBit: return bit_at(tables + static_cast<std::size_t>(a + c), static_cast<std::size_t>(b));
    case Op::kToWide: return same_bits<double>(fabs(a) < 0x1p63 ? static_cast<std::int64_t>(a) : 0);
    case Op::kFromWide: return static_cast<double>(same_bits<std::int64_t>(a));
    case Op::kWideLess: return truth(same_bits<std::int64_t>(a) < same_bits<std::int64_t>(b));
    case Op::kWideEqual: return truth(same_bits<std::int64_t>(a) == same_bits<std::int64_t>(b));
    default: return same_bits<double>(wide_result(op, same_bits<std::int64_t>(a), same_bits<std::int64_t>(b)));
  }
}

}  // namespace updraft::kernels
