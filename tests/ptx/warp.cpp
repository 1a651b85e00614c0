#include "tests/ptx/warp.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <string>

#include "tests/ptx/finding.hpp"

namespace updraft::ptx {
namespace {

constexpr std::uint64_t kPoisonedRegister = 0x0101010101010101 * std::to_integer<std::uint64_t>(kPoison);

/// The lane that a shuffle reads, or -1 if that is out of range, as the PTX manual defines it.
int shuffle_source(Kind kind, int lane, std::uint64_t operand, std::uint64_t clamp) {
  const int distance = static_cast<int>(operand & 31);
  const int segment = static_cast<int>(clamp >> 8 & 31);
  const int limit = (lane & segment) | (static_cast<int>(clamp & 31) & ~segment);
  if (kind == Kind::kShuffleUp) return lane - distance >= limit ? lane - distance : -1;
  const int source = kind == Kind::kShuffleDown  ? lane + distance
                     : kind == Kind::kShuffleXor ? lane ^ distance
                                                 : (lane & segment) | (distance & ~segment);
  return source <= limit ? source : -1;
}

}  // namespace

Warp::Warp(const Program& program) : code_(program.code.data()), current_(code_), registers_(program.registers) {
  for (Lanes& lanes : registers_) lanes.fill(kPoisonedRegister);
  for (const auto& [index, value] : program.constants) registers_[index].fill(value);
  std::iota(registers_[kLane].begin(), registers_[kLane].end(), 0);
}

void Warp::start(unsigned first_thread, unsigned threads) {
  first_thread_ = first_thread;
  std::iota(registers_[kThreadX].begin(), registers_[kThreadX].end(), first_thread);
  running_ = threads_ = kAllLanes >> (kLanes - threads);
  paths_.push_back({0, threads_, kNowhere});
}

std::uint64_t Warp::run(const Memory& memory) {
  steps_ = 0;
  while (!paths_.empty()) {
    Path path = paths_.back();
    paths_.pop_back();
    path.lanes &= running_;
    if (follow(path, memory)) return steps_;
  }
  if (!waiting_.empty()) throw_deadlock();
  return steps_;
}

Mask Warp::truths(Register predicate) const {
  const Lanes& values = registers_[predicate];
  return lanes_where([&](unsigned lane) { return values[lane]; });
}

bool Warp::follow(Path path, const Memory& memory) {
  while (path.lanes != 0 && path.place != path.join) {
    const Instruction& instruction = code_[path.place++];
    current_ = &instruction;
    ++steps_;
    Mask lanes = path.lanes;
    if (instruction.guard != kSink) lanes &= truths(instruction.guard) ^ (instruction.guard_negated ? kAllLanes : 0);
    if (lanes == 0) continue;
    switch (instruction.kind) {
      case Kind::kCompute: compute(instruction, lanes); break;
      case Kind::kPack:
      case Kind::kUnpack: pack(instruction, lanes); break;
      case Kind::kLoad:
      case Kind::kStore:
      case Kind::kAtomic: memory.access(instruction, registers_.data(), lanes, first_thread_); break;
      case Kind::kBranch: branch(instruction, lanes, path); break;
      case Kind::kNothing: break;
      case Kind::kTrap: throw Finding("trap", first_lane(lanes));
      case Kind::kExit:
        running_ &= ~lanes;
        path.lanes &= ~lanes;
        break;
      default:
        const Arrival arrival = arrival_at(path.place - 1, lanes);
        if (arrival.members != lanes || instruction.kind == Kind::kBlockBarrier) return wait(arrival, memory.clock);
        exchange({&arrival, 1}, memory.clock);
    }
  }
  return false;
}

void Warp::compute(const Instruction& instruction, Mask lanes) {
  Lanes& result = registers_[instruction.operands[0]];
  instruction.compute(lanes == kAllLanes ? result : registers_[kSink], registers_.data(), &instruction.operands[1]);
  if (lanes != kAllLanes) assign(result, registers_[kSink], lanes);
}

void Warp::pack(const Instruction& instruction, Mask lanes) {
  const unsigned parts = instruction.operand_count - 1U;
  const unsigned bits = 8 * instruction.bytes / parts;
  Lanes result{};
  for (unsigned part = 0; part < parts; ++part) {
    if (instruction.kind == Kind::kUnpack) {
      const Lanes& whole = registers_[instruction.operands[parts]];
      for (unsigned lane = 0; lane < kLanes; ++lane) result[lane] = whole[lane] >> (part * bits);
      assign(registers_[instruction.operands[part]], result, lanes);
    } else {
      const Lanes& piece = registers_[instruction.operands[part + 1]];
      for (unsigned lane = 0; lane < kLanes; ++lane)
        result[lane] |= (piece[lane] & ((std::uint64_t{1} << bits) - 1)) << (part * bits);
    }
  }
  if (instruction.kind == Kind::kPack) assign(registers_[instruction.operands[0]], result, lanes);
}

void Warp::branch(const Instruction& instruction, Mask taking, Path& path) {
  while (taking != 0) {
    Mask lanes = taking;
    std::uint32_t index = 0;
    if (instruction.operand_count != 0) {
      const Lanes& indices = registers_[instruction.operands[0]];
      index = static_cast<std::uint32_t>(indices[first_lane(taking)]);
      if (index >= instruction.targets.size()) throw Finding("the index has no target", first_lane(taking));
      lanes &= lanes_where([&](unsigned lane) { return is_zero((indices[lane] ^ index) & 0xFFFFFFFF); });
    }
    if (lanes == path.lanes) {
      path.place = instruction.targets[index];
      return;
    }
    if (instruction.join != path.join && instruction.join != kNowhere) {
      paths_.push_back({instruction.join, path.lanes, path.join});
      path.join = instruction.join;
    }
    paths_.push_back({instruction.targets[index], lanes, path.join});
    path.lanes &= ~lanes;
    taking &= ~lanes;
  }
}

Warp::Arrival Warp::arrival_at(Place place, Mask lanes) const {
  const Instruction& instruction = code_[place];
  if (instruction.kind == Kind::kBlockBarrier) return {place, lanes, threads_};
  const Lanes& masks = registers_[instruction.operands[instruction.operand_count - 1]];
  const Mask unnamed = lanes & lanes_where([&](unsigned lane) { return is_zero(masks[lane] & kLaneBit[lane]); });
  if (unnamed != 0) throw Finding("the mask leaves out the lane itself", first_lane(unnamed));
  Lanes named{};
  assign(named, masks, lanes);
  return {place, lanes, static_cast<Mask>(std::reduce(named.begin(), named.end(), std::uint64_t{0}, std::bit_or()))};
}

// Lanes wait while the warp's other paths run, as they do on a GPU. Those may come to this instruction by another way,
// or to another of its kind.
bool Warp::wait(const Arrival& arrival, Clock& clock) {
  const Kind kind = code_[arrival.place].kind;
  running_ &= ~arrival.lanes;
  waiting_.push_back(arrival);
  Mask members = arrival.members;
  Mask present = 0;
  for (Mask before = ~present; std::exchange(before, present) != present;) {
    for (const Arrival& other : waiting_) {
      const bool alike = kind == Kind::kBlockBarrier ? other.place == arrival.place : code_[other.place].kind == kind;
      if (!alike || (other.lanes & members) == 0) continue;
      present |= other.lanes;
      members |= other.members;
    }
  }
  if (present != members) return false;

  const auto group = std::ranges::partition(waiting_, [&](const Arrival& any) { return (any.lanes & present) == 0; });
  exchange(group, clock);
  for (const Arrival& one : group) {
    Mask together = 0;
    for (const Arrival& other : group) together |= other.place == one.place ? other.lanes : 0;
    if ((running_ & together) == 0) resume(one.place + 1, together);
  }
  waiting_.erase(group.begin(), group.end());
  return kind == Kind::kBlockBarrier;
}

// Lanes that came by different ways stay together from here, so they give up the joins that only some of them had.
void Warp::resume(Place place, Mask lanes) {
  Place join = kNowhere;
  for (Path& path : paths_) {
    if ((path.lanes & lanes) == lanes) {
      join = path.place;
    } else {
      path.lanes &= ~lanes;
    }
  }
  running_ |= lanes;
  paths_.push_back({place, lanes, join});
}

void Warp::exchange(std::span<const Arrival> arrivals, Clock& clock) {
  switch (code_[arrivals.front().place].kind) {
    case Kind::kBlockBarrier: break;
    case Kind::kWarpBarrier: clock.pass_warp_barrier(); break;
    case Kind::kBallot:
    case Kind::kAny:
    case Kind::kAll: vote(arrivals); break;
    default: shuffle(arrivals);
  }
}

void Warp::vote(std::span<const Arrival> arrivals) {
  Mask votes = 0;
  for (const Arrival& arrival : arrivals) votes |= truths(code_[arrival.place].operands[1]) & arrival.lanes;
  for (const Arrival& arrival : arrivals) {
    const Instruction& instruction = code_[arrival.place];
    const Lanes& members = registers_[instruction.operands[2]];
    const Mask counted = instruction.kind == Kind::kAll ? ~votes : votes;
    Lanes result;
    for (unsigned lane = 0; lane < kLanes; ++lane) result[lane] = members[lane] & counted;
    if (instruction.kind != Kind::kBallot)
      for (std::uint64_t& value : result) value = is_zero(value) ^ (instruction.kind == Kind::kAny ? 1 : 0);
    assign(registers_[instruction.operands[0]], result, arrival.lanes);
  }
}

void Warp::shuffle(std::span<const Arrival> arrivals) {
  Lanes offered;
  offered.fill(kPoisonedRegister);  // What an absent lane gives.
  for (const Arrival& arrival : arrivals) assign(offered, registers_[code_[arrival.place].operands[2]], arrival.lanes);
  for (const Arrival& arrival : arrivals) {
    const Instruction& instruction = code_[arrival.place];
    const auto operand = [&](std::size_t index) -> Lanes& { return registers_[instruction.operands[index]]; };
    for_each_lane(arrival.lanes, [&](unsigned lane) {
      const int source = shuffle_source(instruction.kind, static_cast<int>(lane), operand(3)[lane], operand(4)[lane]);
      operand(0)[lane] = offered[source < 0 ? lane : static_cast<unsigned>(source)];
      operand(1)[lane] = source < 0 ? 0 : 1;
    });
  }
}

void Warp::throw_deadlock() {
  const Arrival& stuck = waiting_.front();
  current_ = &code_[stuck.place];
  Mask missing = stuck.members;
  for (const Arrival& other : waiting_) missing &= other.place == stuck.place ? ~other.lanes : kAllLanes;
  const std::string what = current_->kind == Kind::kBlockBarrier ? "divergent barrier" : "the mask names absent lanes";
  throw Finding(what + ": lane " + std::to_string(first_lane(missing)) + " never comes", first_lane(stuck.lanes));
}

}  // namespace updraft::ptx
