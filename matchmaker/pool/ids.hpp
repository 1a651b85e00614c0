#pragma once

#include <cstdint>

namespace updraft {

/// An index into one kind of list. It serves wherever a number does, but no number or other id passes for it.
template <class Kind>
class Id {
 public:
  constexpr Id() = default;
  constexpr explicit Id(std::uint32_t index) : index_(index) {}
  template <class Other>
  explicit Id(Id<Other>) = delete;

  constexpr operator std::uint32_t() const { return index_; }
  constexpr Id& operator++() {
    ++index_;
    return *this;
  }

 private:
  std::uint32_t index_ = 0;
};

/// Among the submitters of a `Demand`. In a cycle, those who only hold slots follow them.
using SubmitterId = Id<struct OfSubmitters>;
/// Among the job ads of a `Demand`, each of which stands for one autocluster of one submitter at one schedd.
using AutoclusterId = Id<struct OfAutoclusters>;
/// Among all slots of a `Pool`.
using SlotId = Id<struct OfSlots>;
/// Among those slots of a `Pool` that a cycle may hand out.
using CandidateId = Id<struct OfCandidates>;

}  // namespace updraft
