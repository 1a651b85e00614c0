#include "tests/ptx/races.hpp"

#include <algorithm>
#include <string>

#include "tests/ptx/finding.hpp"

namespace updraft::ptx {
namespace {

constexpr std::size_t kPageBytes = 2048;

[[noreturn]] void throw_race(Use earlier, Time time, const Clock& clock, unsigned lane) {
  const std::string what = earlier == kRead ? "a read" : earlier == kWrite ? "a write" : "an atomic";
  const char* who = clock.in_other_block(time) ? "block" : clock.in_other_warp(time) ? "warp" : "lane";
  throw Finding("race with " + what + " by another " + who, lane);
}

/// The lanes that use the same page as the first one.
Mask on_first_page(const Lanes& offsets, Mask lanes) {
  const std::uint64_t first = offsets[first_lane(lanes)];
  return lanes & lanes_where([&](unsigned lane) { return is_zero((offsets[lane] ^ first) / kPageBytes); });
}

}  // namespace

Time Clock::tick() {
  if (++now == 0) report("the interpreter's clock has run out");
  return now;
}

// Stamps from before the launch are harmless wherever they lie, so nothing is ever cleared.
void Shadow::Page::prepare(Use use, unsigned log_bytes, const Clock& clock) {
  if (std::ranges::max(last_use) < clock.launch) log_cell = log_bytes;
  if (log_bytes < log_cell) {
    for (unsigned kind = 0; kind < kUses; ++kind) {
      if (last_use[kind] < clock.launch) continue;
      std::vector<Stamp>& cells = stamps[kind];
      cells.resize(kPageBytes >> log_bytes);
      for (std::size_t cell = cells.size(); cell-- > 0;) cells[cell] = cells[cell >> (log_cell - log_bytes)];
    }
    log_cell = log_bytes;
  }
  if (stamps[use].size() < kPageBytes >> log_cell) stamps[use].resize(kPageBytes >> log_cell);
  last_use[use] = clock.now;
}

void Shadow::Page::check(Use earlier, const Access& access, Mask lanes, Clock clock) const {
  const Stamp* cells = stamps[earlier].data();
  const unsigned count = access.bytes >> log_cell;
  for (; lanes != 0; lanes &= lanes - 1) {
    const unsigned lane = first_lane(lanes);
    const Mask users = access.is_broadcast ? access.lanes : Mask{1} << lane;
    const Stamp* stamp = cells + (access.offsets[lane] % kPageBytes >> log_cell);
    for (const Stamp* end = stamp + count; stamp != end; ++stamp) {
      const Mask both = stamp->lanes | users;
      const bool races = stamp->time == clock.now
                             ? (both & (both - 1)) != 0
                             : clock.in_other_block(stamp->time) || clock.in_other_warp(stamp->time);
      if (races) throw_race(earlier, stamp->time, clock, lane);
    }
  }
}

// Another block's or warp's stamp is kept: whatever could race with this access races with that one too.
void Shadow::Page::record(const Access& access, Mask lanes, Clock clock) {
  Stamp* cells = stamps[access.use].data();
  const unsigned shift = log_cell;
  const unsigned count = access.bytes >> shift;
  const Mask broadcast = access.is_broadcast ? access.lanes : 0;
  for (; lanes != 0; lanes &= lanes - 1) {
    const unsigned lane = first_lane(lanes);
    const Mask users = broadcast | Mask{1} << lane;
    Stamp* stamp = cells + (access.offsets[lane] % kPageBytes >> shift);
    for (const Stamp* end = stamp + count; stamp != end; ++stamp) {
      if (stamp->time == clock.now) {
        if (access.use == kWrite && stamp->lanes != users) throw_race(kWrite, stamp->time, clock, lane);
        stamp->lanes |= users;
      } else if (!clock.in_other_block(stamp->time) && !clock.in_other_warp(stamp->time)) {
        *stamp = {clock.now, users};
      } else if (access.use == kWrite) {
        throw_race(kWrite, stamp->time, clock, lane);
      }
    }
  }
}

void Shadow::note(const Access& access, const Clock& clock) {
  for (Mask left = access.is_broadcast ? Mask{1} << first_lane(access.lanes) : access.lanes; left != 0;) {
    const Mask lanes = access.is_broadcast ? left : on_first_page(access.offsets, left);
    const std::size_t index = access.offsets[first_lane(lanes)] / kPageBytes;
    if (index >= pages_.size()) pages_.resize(index + 1);
    Page& page = pages_[index];
    page.prepare(access.use, static_cast<unsigned>(std::countr_zero(access.bytes)), clock);
    for (const Use earlier : {kRead, kWrite, kAtomicUpdate})
      if (earlier != access.use && page.last_use[earlier] >= clock.launch) page.check(earlier, access, lanes, clock);
    page.record(access, lanes, clock);
    left &= ~lanes;
  }
}

}  // namespace updraft::ptx
