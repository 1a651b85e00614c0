#include "tests/ptx/opcodes.hpp"

#include <algorithm>
#include <initializer_list>
#include <string>

#include "tests/ptx/arithmetic.hpp"
#include "tests/ptx/finding.hpp"

namespace updraft::ptx {
namespace {

/// An opcode that has no variants.
struct Fixed {
  std::string_view opcode;
  Kind kind;
  std::size_t operands;
};

constexpr auto kFixed = std::to_array<Fixed>({
    {"bra", Kind::kBranch, 0},
    {"bra.uni", Kind::kBranch, 0},
    {"brx.idx", Kind::kBranch, 1},
    {"brx.idx.uni", Kind::kBranch, 1},
    {"ret", Kind::kExit, 0},
    {"exit", Kind::kExit, 0},
    {"trap", Kind::kTrap, 0},
    {"prefetch.global.L2", Kind::kNothing, 0},
    {"bar.sync", Kind::kBlockBarrier, 1},
    {"barrier.sync", Kind::kBlockBarrier, 1},
    {"bar.warp.sync", Kind::kWarpBarrier, 1},
    {"vote.sync.ballot.b32", Kind::kBallot, 3},
    {"vote.sync.any.pred", Kind::kAny, 3},
    {"vote.sync.all.pred", Kind::kAll, 3},
    {"shfl.sync.idx.b32", Kind::kShuffleIndex, 6},
    {"shfl.sync.up.b32", Kind::kShuffleUp, 6},
    {"shfl.sync.down.b32", Kind::kShuffleDown, 6},
    {"shfl.sync.bfly.b32", Kind::kShuffleXor, 6},
});

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

/// Takes the text up to the next dot, and drops the dot.
std::string_view take_part(std::string_view& opcode) {
  const std::string_view part = opcode.substr(0, opcode.find('.'));
  opcode.remove_prefix(std::min(opcode.size(), part.size() + 1));
  return part;
}

/// Makes room for a result that the instruction leaves out.
void insert_sink(Instruction& instruction, std::size_t position) {
  std::shift_right(instruction.operands.begin() + position, instruction.operands.end(), 1);
  instruction.operands[position] = kSink;
  ++instruction.operand_count;
}

bool decode_fixed(const Fixed& fixed, Instruction& instruction) {
  instruction.kind = fixed.kind;
  if (fixed.opcode.starts_with("shfl") && instruction.operand_count == 5) insert_sink(instruction, 1);
  const bool guarded_sync = instruction.guard != kSink && fixed.opcode.find(".sync") != std::string_view::npos;
  return instruction.operand_count == fixed.operands && !guarded_sync &&
         instruction.targets.empty() != (fixed.kind == Kind::kBranch);
}

bool use_arithmetic(const std::string& opcode, std::size_t sources, Instruction& instruction) {
  const Arithmetic* arithmetic = find_arithmetic(opcode);
  if (arithmetic == nullptr || arithmetic->sources != sources) return false;
  instruction.compute = arithmetic->compute;
  return true;
}

/// Reads the space and the type, and returns the modifiers that are neither these nor hints.
std::string decode_modifiers(std::string_view modifiers, Instruction& instruction) {
  std::string rest;
  while (!modifiers.empty()) {
    const std::string_view part = take_part(modifiers);
    if (part == "global") {
      instruction.space = Space::kGlobal;
    } else if (part == "shared") {
      instruction.space = Space::kShared;
    } else if (part == "local") {
      instruction.space = Space::kLocal;
    } else if (part == "param") {
      instruction.space = Space::kParam;
    } else if (part == "const") {
      instruction.space = Space::kConst;
    } else if (size_of_type(part) != 0) {
      instruction.bytes = static_cast<std::uint8_t>(size_of_type(part));
      instruction.is_signed = part.front() == 's';
    } else if (!is_one_of(part, {"nc", "ca", "cg", "cs", "volatile"})) {
      rest += part;
    }
  }
  return rest;
}

bool decode_transfer(Kind kind, std::string_view modifiers, Instruction& instruction) {
  instruction.kind = kind;
  const std::string vector = instruction.operand_count == 1 ? "" : 'v' + std::to_string(instruction.operand_count);
  return decode_modifiers(modifiers, instruction) == vector && instruction.bytes != 0;
}

bool decode_atomic(std::string_view modifiers, Instruction& instruction) {
  instruction.kind = Kind::kAtomic;
  const std::string type(modifiers.substr(modifiers.rfind('.') + 1));
  const std::string operation = decode_modifiers(modifiers, instruction);
  return use_arithmetic(operation + (type.starts_with('f') ? ".rn." : ".") + type, instruction.operand_count,
                        instruction);
}

bool try_decode(std::string_view opcode, Instruction& instruction) {
  if (const auto* fixed = std::ranges::find(kFixed, opcode, &Fixed::opcode); fixed != kFixed.end())
    return decode_fixed(*fixed, instruction);

  std::string_view modifiers = opcode;
  const std::string_view name = take_part(modifiers);
  if (name == "ld" || name == "ldu") return decode_transfer(Kind::kLoad, modifiers, instruction);
  if (name == "st") return decode_transfer(Kind::kStore, modifiers, instruction);
  if (name == "red") insert_sink(instruction, 0);
  if (name == "red" || name == "atom") return decode_atomic(modifiers, instruction);
  if (name == "mov" && instruction.operand_count > 2) {
    const bool parts_first = instruction.text.find('{') < instruction.text.find(',');
    instruction.kind = parts_first ? Kind::kUnpack : Kind::kPack;
    instruction.bytes = static_cast<std::uint8_t>(size_of_type(modifiers));
    return instruction.bytes != 0;
  }
  if (is_one_of(name, {"add", "sub", "mul"}) && is_one_of(modifiers, {"f32", "f64"}))
    throw Finding("ptxas may fuse this, since it lacks .rn: compile with --fmad=false");
  instruction.kind = Kind::kCompute;
  return use_arithmetic(std::string(opcode), instruction.operand_count - std::size_t{1}, instruction);
}

}  // namespace

std::size_t size_of_type(std::string_view type) {
  if (type.find_first_of("bsuf") != 0) return 0;
  const std::string_view bits = type.substr(1);
  return bits == "8" ? 1 : bits == "16" ? 2 : bits == "32" ? 4 : bits == "64" ? 8 : 0;
}

void decode(std::string_view opcode, Instruction& instruction) {
  if (!try_decode(opcode, instruction))
    throw Finding("the interpreter does not know " + std::string(opcode) + " in this form: add it to tests/ptx");
}

}  // namespace updraft::ptx
