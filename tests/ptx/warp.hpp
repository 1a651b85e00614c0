// Runs one warp: its lanes part at branches, meet again, and wait for each other.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tests/ptx/memory.hpp"
#include "tests/ptx/program.hpp"

namespace updraft::ptx {

class Warp {
 public:
  /// The program must outlive the warp, which keeps its registers and their constants from one start to the next.
  explicit Warp(const Program& program);

  /// Puts `threads` lanes at the kernel's first instruction. The caller sets the special registers of the block.
  void start(unsigned first_thread, unsigned threads);

  void set(Special special, std::uint64_t value) { registers_[special].fill(value); }

  /// Runs until all lanes have exited or stand at a block barrier, and returns the number of instructions.
  /// Throws a `Finding`.
  std::uint64_t run(const Memory& memory);

  [[nodiscard]] bool has_exited() const { return paths_.empty(); }
  [[nodiscard]] unsigned first_thread() const { return first_thread_; }

  /// The instruction at which it stopped or threw.
  [[nodiscard]] const Instruction& stopped_at() const { return *current_; }

 private:
  /// Lanes that go on together from `place` until `join`, where a path lower in the stack takes them over.
  struct Path {
    Place place;
    Mask lanes;
    Place join;
  };

  /// Lanes at a `.sync` instruction, and the lanes that they name.
  struct Arrival {
    Place place;
    Mask lanes;
    Mask members;
  };

  /// Returns the lanes' bits of a predicate.
  [[nodiscard]] Mask truths(Register predicate) const;

  /// Runs a path until it joins another, ends or has to wait. Returns whether the whole warp is at a block barrier.
  bool follow(Path path, const Memory& memory);
  void compute(const Instruction& instruction, Mask lanes);
  void pack(const Instruction& instruction, Mask lanes);
  void branch(const Instruction& instruction, Mask taking, Path& path);

  [[nodiscard]] Arrival arrival_at(Place place, Mask lanes) const;
  bool wait(const Arrival& arrival, Clock& clock);
  void resume(Place place, Mask lanes);
  void exchange(std::span<const Arrival> arrivals, Clock& clock);
  void vote(std::span<const Arrival> arrivals);
  void shuffle(std::span<const Arrival> arrivals);
  [[noreturn]] void throw_deadlock();

  const Instruction* code_;
  const Instruction* current_;
  std::vector<Lanes> registers_;
  unsigned first_thread_ = 0;
  Mask threads_ = 0;  ///< The lanes that the block has.
  Mask running_ = 0;  ///< Those that have not exited, and do not wait.
  std::vector<Path> paths_;
  std::vector<Arrival> waiting_;
  std::uint64_t steps_ = 0;
};

}  // namespace updraft::ptx
