// A kernel's PTX, decoded once so that running it reads no text.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "tests/ptx/lanes.hpp"

namespace updraft::ptx {

/// An index into a warp's registers. Constants and special registers have one too, so that all operands are alike.
using Register = std::uint32_t;

/// The registers that every kernel has. `kSink` takes the results that nobody wants.
enum Special : Register { kSink, kThreadX, kBlockX, kBlockY, kThreadsX, kBlocksX, kBlocksY, kLane, kSpecials };

/// Computes all lanes of `out` from the registers that `sources` names. `out` may be one of them.
using Compute = void (*)(Lanes& out, const Lanes* registers, const Register* sources);

enum class Space : std::uint8_t { kGeneric, kGlobal, kShared, kLocal, kParam, kConst };

/// Variables lie far apart, so that running off one never lands in the next. Their addresses in their own spaces fit
/// in 32 bits, and their generic addresses are `kVariableWindow` higher.
inline constexpr std::uint64_t kVariableSpacing = std::uint64_t{1} << 22;
inline constexpr std::uint64_t kVariableWindow = std::uint64_t{1} << 60;

struct Variable {
  std::string_view name;
  Space space = Space::kGeneric;
  std::uint64_t address = 0;  ///< Generic.
  std::size_t size = 0;       ///< 0 for dynamic shared memory.
  std::vector<std::byte> initial;
};

/// What an instruction does, and what its operands are.
enum class Kind : std::uint8_t {
  kCompute,       ///< Result, sources.
  kPack,          ///< Whole, parts.
  kUnpack,        ///< Parts, whole.
  kLoad,          ///< Elements.
  kStore,         ///< Elements.
  kAtomic,        ///< Old value, sources.
  kBranch,        ///< None, or an index into the targets.
  kBallot,        ///< Result, predicate, members.
  kAny,           ///< The same.
  kAll,           ///< The same.
  kShuffleIndex,  ///< Result, whether in range, value, lane, clamp, members.
  kShuffleUp,     ///< The same.
  kShuffleDown,   ///< The same.
  kShuffleXor,    ///< The same.
  kWarpBarrier,   ///< Members.
  kBlockBarrier,
  kExit,
  kTrap,
  kNothing,
};

/// An index into a program's code.
using Place = std::uint32_t;
inline constexpr Place kNowhere = ~Place{0};

struct Instruction {
  Kind kind = Kind::kNothing;
  bool guard_negated = false;
  Register guard = kSink;  ///< `kSink` if there is none.
  Compute compute = nullptr;
  std::array<Register, 6> operands{};
  std::uint8_t operand_count = 0;

  Space space = Space::kGeneric;
  std::uint8_t bytes = 0;  ///< Of an element in memory, or of the whole that is packed.
  bool is_signed = false;
  Register base = kSink;  ///< The address is `base` plus `offset`.
  std::uint64_t offset = 0;

  std::vector<Place> targets;
  Place join = kNowhere;  ///< Where the lanes that part at this branch meet again.

  std::string_view text;
};

/// Borrows from the module's text. The code ends in an exit.
struct Program {
  std::vector<Instruction> code;
  std::vector<Variable> variables;  ///< In order of address. The parameters come first.
  std::vector<std::pair<Register, std::uint64_t>> constants;
  Register registers = kSpecials;
  unsigned most_threads = 1024;
};

}  // namespace updraft::ptx
