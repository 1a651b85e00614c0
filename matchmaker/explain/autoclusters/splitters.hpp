// Which attributes make the autoclusters as many as they are.
#pragma once

#include "matchmaker/pool/jobs/autoclustering.hpp"

namespace updraft::explain {

/// The autoclusters as rows, and the significant attributes as columns.
class SplitTable {
 public:
  /// It borrows from `autoclustering`.
  SplitTable(const pool::Autoclustering& autoclustering, kernels::Workers& workers);

  /// Gives an attribute's codes by autocluster, or none to leave it out.
  using CodesOf = std::function<std::span<const ads::Code>(std::size_t attribute)>;

  [[nodiscard]] std::vector<classad::Name> names() const;
  [[nodiscard]] std::size_t count(const CodesOf& codes_of) const;
  [[nodiscard]] std::size_t count_without(std::span<const std::size_t> left_out) const;

  plan::EquivalenceClasses autoclusters;   ///< Of the idle jobs.
  std::vector<plan::Splitter> attributes;  ///< With their codes by autocluster.
};

struct Splitting {
  std::vector<std::size_t> attributes;  ///< In the table.
  std::size_t autoclusters_without;
  std::size_t distinct = 0;  ///< Of a single attribute. Its absence counts as a value.
};

/// Each attribute by itself, the worst first.
[[nodiscard]] std::vector<Splitting> single_splitters(const SplitTable& table, kernels::Workers& workers);

/// Attributes that cover for each other, so that it takes all of them away to gain much.
[[nodiscard]] std::vector<Splitting> joint_splitters(const SplitTable& table, std::span<const Splitting> singles);

}  // namespace updraft::explain
