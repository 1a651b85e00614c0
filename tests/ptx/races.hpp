// Finds accesses by different threads that nothing orders, whichever of them the interpreter happens to run first.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "tests/ptx/lanes.hpp"

namespace updraft::ptx {

using Time = std::uint32_t;

/// Blocks run one after another, and so do a block's warps from one barrier to the next. So the time of an access
/// tells whether another block or warp made it, and whether a barrier has come since.
struct Clock {
  Time launch = 0;   ///< When the launch began.
  Time block = 0;    ///< When the running block began.
  Time barrier = 0;  ///< When it last passed a barrier.
  Time warp = 0;     ///< When the running warp began its turn.
  Time now = 0;      ///< When it last passed a barrier of its own.

  void begin_launch() { launch = tick(); }
  void begin_block() { block = barrier = tick(); }
  void pass_block_barrier() { barrier = tick(); }
  void begin_turn() { warp = tick(); }
  /// It counts for all lanes, whichever it names.
  void pass_warp_barrier() { tick(); }

  [[nodiscard]] bool in_other_block(Time time) const { return time - launch < block - launch; }
  [[nodiscard]] bool in_other_warp(Time time) const { return time - barrier < warp - barrier; }

 private:
  Time tick();
};

/// Reads go together, and so do atomics. Every other pair needs a barrier.
enum Use : std::uint8_t { kRead, kWrite, kAtomicUpdate, kUses };

/// One instruction's access to one stretch of memory.
struct Access {
  Use use;
  unsigned bytes;  ///< For each lane: a power of two, to which the offsets are aligned.
  Mask lanes;
  bool is_broadcast;  ///< A read, with the same offset in all lanes.
  const Lanes& offsets;
};

/// Remembers who has used each byte of a stretch of memory.
class Shadow {
 public:
  /// Throws a `Finding` if the access races with an earlier one, or with itself.
  void note(const Access& access, const Clock& clock);

 private:
  struct Stamp {
    Time time = 0;
    Mask lanes = 0;
  };

  /// A stamp covers as many bytes as the page's narrowest access in this launch: exact for bytes, and cheap for words.
  struct Page {
    unsigned log_cell = 0;
    std::array<Time, kUses> last_use{};
    std::array<std::vector<Stamp>, kUses> stamps;

    void prepare(Use use, unsigned log_bytes, const Clock& clock);
    void check(Use earlier, const Access& access, Mask lanes, Clock clock) const;
    void record(const Access& access, Mask lanes, Clock clock);
  };

  std::vector<Page> pages_;
};

}  // namespace updraft::ptx
