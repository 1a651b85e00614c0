// Which ads are slots and jobs, and what they are called.
#pragma once

#include <string>

#include "host/plan/compile/binder.hpp"

namespace updraft::pool {

struct JobId {
  std::int64_t cluster = 0;
  std::int64_t proc = 0;

  friend auto operator<=>(const JobId&, const JobId&) = default;
  [[nodiscard]] std::string text() const { return std::to_string(cluster) + '.' + std::to_string(proc); }
};

/// Leaves out, with a warning, ads that cannot be read and those whose `MyType` is that of something else. If all are
/// of another type, the file is probably the wrong one, which is a `base::InputError`.
[[nodiscard]] ads::AdList slots_among(const ads::AdList& ads, base::Diagnostics& warnings);
[[nodiscard]] ads::AdList jobs_among(const ads::AdList& ads, base::Diagnostics& warnings);

[[nodiscard]] ads::AdList submitters_among(const ads::AdList& ads, base::Diagnostics& warnings);

/// A name for each ad of a list.
struct Names {
  /// The ad at index i has the name `by_class[classes[i]]`.
  Names(std::span<const std::string> by_class, std::span<const std::uint32_t> classes);

  std::vector<std::string> distinct;   ///< Sorted.
  std::vector<std::uint32_t> numbers;  ///< By ad, an index into `distinct`.
};

/// The schedd that each job's `GlobalJobId` names, or the empty name.
[[nodiscard]] Names schedds_of(const ads::AdList& jobs);

/// Slots in the order that breaks ties between them.
struct NamedSlots {
  ads::AdList ads;
  std::vector<std::string> names;
  std::vector<std::uint32_t> origins;  ///< Their indices in the list that they came from.
};

/// The slots at `indices`, sorted by name. One without a `Name` is a `base::InputError`.
[[nodiscard]] NamedSlots sorted_by_name(const ads::AdList& slots, std::span<const std::uint32_t> indices);

/// A job without an integer `ClusterId` and `ProcId` is a `base::InputError`.
[[nodiscard]] std::vector<JobId> job_ids(const ads::AdList& jobs);

/// Sorts the `indices` of jobs by id. Jobs of several schedds may share one, and `GlobalJobId` then decides.
/// If that is the same too, the job was given twice, which is a `base::InputError`.
void sort_by_id(const ads::AdList& jobs, std::span<const JobId> ids, std::span<std::uint32_t> indices);

}  // namespace updraft::pool
