#include "bench/handwritten_loop.hpp"

#include <atomic>

namespace updraft::bench {
namespace {

using Columns = HandwrittenLoop::Columns;

std::vector<double> numbers(const ads::AdList& list, std::string_view source) {
  const plan::ValueColumn values = plan::evaluate_each(list, source);
  std::vector<double> result(list.size());
  for (std::size_t i = 0; i < result.size(); ++i) result[i] = values[i].number_or(0);
  return result;
}

/// A quotient is below a whole number just if its whole part is, so the division can be one of doubles.
[[gnu::target_clones("avx512f", "avx2", "default")]] std::size_t count_in_tile(const Columns& jobs, std::size_t job,
                                                                               const Columns& slots, std::size_t first,
                                                                               std::size_t end) {
  const double cpus = jobs.cpus[job];
  const double memory = jobs.memory[job];
  const double disk = jobs.disk[job];
  const double work = jobs.work[job];
  const auto bit = [](bool truth) { return static_cast<std::size_t>(truth); };
  std::size_t count = 0;
  for (std::size_t slot = first; slot < end; ++slot) {
    count += bit(work / slots.work[slot] < slots.seconds[slot]) & bit(slots.cpus[slot] >= cpus) &
             bit(slots.memory[slot] >= memory) & bit(slots.disk[slot] >= disk) &
             bit(memory * slots.cpus[slot] <= 6 * cpus * slots.memory[slot]);
  }
  return count;
}

}  // namespace

HandwrittenLoop::HandwrittenLoop(const plan::MatchInputs& match_inputs)
    : jobs_{numbers(match_inputs.jobs, "RequestCpus"), numbers(match_inputs.jobs, "RequestMemory"),
            numbers(match_inputs.jobs, "RequestDisk"), numbers(match_inputs.jobs, "Work")},
      slots_{numbers(match_inputs.slots, "Cpus"), numbers(match_inputs.slots, "Memory"),
             numbers(match_inputs.slots, "Disk"), numbers(match_inputs.slots, "KFlops"),
             numbers(match_inputs.slots, "Hours * 3600")} {}

std::size_t HandwrittenLoop::count_matches(kernels::Workers& workers) const {
  constexpr std::size_t kJobsPerTask = 256;
  constexpr std::size_t kSlotsPerTile = 512;
  std::atomic<std::size_t> total = 0;
  workers.for_ranges(jobs_.cpus.size(), kJobsPerTask, [&](std::size_t first_job, std::size_t end_job) {
    std::size_t count = 0;
    for (std::size_t first = 0; first < slots_.cpus.size(); first += kSlotsPerTile) {
      const std::size_t end = std::min(first + kSlotsPerTile, slots_.cpus.size());
      for (std::size_t job = first_job; job < end_job; ++job) count += count_in_tile(jobs_, job, slots_, first, end);
    }
    total += count;
  });
  return total;
}

}  // namespace updraft::bench
