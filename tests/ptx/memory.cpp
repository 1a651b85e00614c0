#include "tests/ptx/memory.hpp"

#include <cstring>
#include <string>

#include "tests/ptx/finding.hpp"

namespace updraft::ptx {
namespace {

Lanes generic_addresses(const Instruction& instruction, const Lanes& bases) {
  const bool windowed = instruction.space != Space::kGeneric && instruction.space != Space::kGlobal;
  const std::uint64_t width = windowed ? 0xFFFFFFFF : ~std::uint64_t{0};
  const std::uint64_t window = windowed ? kVariableWindow : 0;
  const std::uint64_t offset = instruction.offset;
  Lanes addresses;
#pragma omp simd
  for (unsigned lane = 0; lane < kLanes; ++lane) addresses[lane] = ((bases[lane] + offset) & width) + window;
  return addresses;
}

/// The region that `address` is nearest to having meant, or null.
Region* region_near(const Memory& memory, std::uint64_t address) {
  if (address < kVariableWindow) return allocation_at(memory.heap, address);
  const std::uint64_t index = (address - kVariableWindow + kVariableSpacing / 2) / kVariableSpacing - 1;
  return index < memory.variables.size() ? &memory.variables[index] : nullptr;
}

[[noreturn]] void throw_at(const char* what, const Region& region, std::uint64_t offset, unsigned lane) {
  throw Finding(std::string(what) + " at byte " + std::to_string(static_cast<std::int64_t>(offset)) + " of " +
                    std::string(region.name) + ", which has " + std::to_string(region.size),
                lane);
}

Region& checked_region(const Memory& memory, const Instruction& instruction, std::uint64_t address, unsigned bytes,
                       unsigned lane) {
  Region* region = region_near(memory, address);
  if (region == nullptr) throw Finding("out of bounds, in no allocation or variable", lane);
  const std::uint64_t offset = address - region->address;
  if (offset > region->size || offset + bytes > region->size) throw_at("out of bounds", *region, offset, lane);
  if (address % bytes != 0) throw_at("misaligned", *region, offset, lane);
  if (instruction.space != Space::kGeneric && instruction.space != region->space)
    throw_at("wrong address space", *region, offset, lane);
  if (instruction.kind != Kind::kLoad && !region->is_writable) throw_at("read-only", *region, offset, lane);
  return *region;
}

/// The lanes whose accesses are aligned and inside the region.
Mask lanes_inside(const Region& region, const Lanes& offsets, unsigned bytes) {
  const std::uint64_t last = region.size - bytes;
  const std::uint64_t start = region.address;
  return lanes_where([&](unsigned lane) {
    const std::uint64_t offset = offsets[lane];
    return is_zero(((offset | (last - offset)) >> 63) | ((start + offset) & (bytes - 1)));
  });
}

template <class T>
std::uint64_t read(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return static_cast<std::uint64_t>(value);
}

template <class T>
void write(std::byte* to, std::uint64_t bits) {
  const auto value = static_cast<T>(bits);
  std::memcpy(to, &value, sizeof(T));
}

/// Goes lane by lane, since lanes may update the same place.
template <class T>
void update(const Instruction& instruction, Lanes* registers, std::byte* bytes, const Access& access) {
  std::array<Lanes, 3> sources{Lanes{}, registers[instruction.operands[1]], registers[instruction.operands[2]]};
  constexpr std::array<Register, 3> kInOrder{0, 1, 2};
  for (Mask left = access.lanes; left != 0; left &= left - 1) {
    const unsigned lane = first_lane(left);
    sources[0][lane] = read<T>(bytes + access.offsets[lane]);
    Lanes updated;
    instruction.compute(updated, sources.data(), kInOrder.data());
    write<T>(bytes + access.offsets[lane], updated[lane]);
  }
  assign(registers[instruction.operands[0]], sources[0], access.lanes);
}

template <class T>
void transfer(const Instruction& instruction, Lanes* registers, std::byte* bytes, const Access& access) {
  if (instruction.kind == Kind::kAtomic) {
    update<T>(instruction, registers, bytes, access);
    return;
  }
  const Lanes& offsets = access.offsets;
  for (unsigned element = 0; element < instruction.operand_count; ++element, bytes += sizeof(T)) {
    Lanes& values = registers[instruction.operands[element]];
    if (access.is_broadcast) {
      Lanes same;
      same.fill(read<T>(bytes + offsets[first_lane(access.lanes)]));
      assign(values, same, access.lanes);
    } else if (instruction.kind == Kind::kLoad) {
      for_each_lane(access.lanes, [&](unsigned lane) { values[lane] = read<T>(bytes + offsets[lane]); });
    } else {
      for_each_lane(access.lanes, [&](unsigned lane) { write<T>(bytes + offsets[lane], values[lane]); });
    }
  }
}

auto transfer_for(const Instruction& instruction) {
  switch (instruction.bytes) {
    case 1: return instruction.is_signed ? transfer<std::int8_t> : transfer<std::uint8_t>;
    case 2: return instruction.is_signed ? transfer<std::int16_t> : transfer<std::uint16_t>;
    case 4: return instruction.is_signed ? transfer<std::int32_t> : transfer<std::uint32_t>;
    default: return transfer<std::uint64_t>;
  }
}

}  // namespace

Region* allocation_at(Heap& heap, std::uint64_t address) {
  auto next = heap.upper_bound(address);
  if (next == heap.begin()) return nullptr;
  Region& region = (--next)->second;
  return address - region.address <= region.size ? &region : nullptr;
}

void Memory::access(const Instruction& instruction, Lanes* registers, Mask lanes, unsigned first_thread) const {
  const Use use = instruction.kind == Kind::kLoad ? kRead : instruction.kind == Kind::kStore ? kWrite : kAtomicUpdate;
  const unsigned bytes = instruction.bytes * (use == kAtomicUpdate ? 1U : instruction.operand_count);
  const Lanes addresses = generic_addresses(instruction, registers[instruction.base]);

  // Each round takes the first lane that is left, and all others that go to the same region.
  while (lanes != 0) {
    const unsigned leader = first_lane(lanes);
    Region& region = checked_region(*this, instruction, addresses[leader], bytes, leader);
    Lanes offsets;
#pragma omp simd
    for (unsigned lane = 0; lane < kLanes; ++lane) offsets[lane] = addresses[lane] - region.address;

    const bool is_local = region.space == Space::kLocal;
    const auto with_leader = [&](unsigned lane) { return is_zero(offsets[lane] ^ offsets[leader]); };
    const bool is_broadcast = use == kRead && !is_local && (lanes & ~lanes_where(with_leader)) == 0;
    const Mask inside = is_broadcast ? lanes : lanes & lanes_inside(region, offsets, bytes);
    const Access access{use, bytes, inside, is_broadcast, offsets};
    if (is_local) {
      for (unsigned lane = 0; lane < kLanes; ++lane) offsets[lane] += (first_thread + lane) * region.size;
    } else if (region.is_writable) {
      Clock seen = clock;
      if (region.space == Space::kShared) seen.launch = seen.block;  // Earlier blocks had their own.
      region.shadow.note(access, seen);
    }
    transfer_for(instruction)(instruction, registers, region.bytes.data(), access);
    lanes &= ~inside;
  }
}

}  // namespace updraft::ptx
