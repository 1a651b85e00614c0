// What `updraft explain` prints.
#pragma once

#include <iosfwd>

#include "matchmaker/explain/explanation.hpp"

namespace updraft::cli {

struct ExplainedJob {
  const explain::Inquiry& inquiry;
  const explain::Explanation& explanation;
  std::optional<SlotId> slot;  ///< If the user asks about one.

  [[nodiscard]] std::string id() const;
  /// What names the job for HTCondor's tools.
  [[nodiscard]] std::string arguments() const;
  /// Such as " at priority 500.00". Empty where each partition has its own.
  [[nodiscard]] std::string priority_of(SubmitterId index) const;
  [[nodiscard]] std::string slot_name(SlotId index) const;
  [[nodiscard]] const std::string& submitter(SubmitterId index) const {
    return inquiry.inputs.demand.submitters[index].name;
  }
  /// Of a clause in the pair with a slot: its value, and "Name = value" for what it reads.
  [[nodiscard]] std::pair<std::string, std::vector<std::string>> values_of(const explain::Clause& clause,
                                                                           SlotId index) const;
};

/// The cause that binds, with its numbers and what would change it.
[[nodiscard]] std::string sentence_for(const ExplainedJob& job);
[[nodiscard]] std::string sentence_for(const explain::Suggestion& suggestion, const explain::Explanation& explanation);
/// The `condor_qedit` that makes the change.
[[nodiscard]] std::string command_for(const explain::Suggestion& suggestion, const ExplainedJob& job);
/// That no slot has an attribute, or that clauses exclude each other.
[[nodiscard]] std::vector<std::string> remarks_on(const explain::Funnel& funnel);

void print_explanation(const ExplainedJob& job, std::ostream& out);
void print_explanation_as_json(const ExplainedJob& job, std::ostream& out);

void print_tallies(const explain::Inquiry& inquiry, std::span<const explain::Tally> tallies, std::ostream& out);
void print_tallies_as_json(const explain::Inquiry& inquiry, std::span<const explain::Tally> tallies, std::ostream& out);

}  // namespace updraft::cli
