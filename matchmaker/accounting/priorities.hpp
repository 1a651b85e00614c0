#pragma once

#include <map>
#include <optional>
#include <string>

namespace updraft::accounting {

/// An amount counted both in slots and in their weights.
struct Usage {
  double slots = 0;
  double weight = 0;

  Usage& operator+=(const Usage& more) {
    slots += more.slots;
    weight += more.weight;
    return *this;
  }
  friend bool operator==(const Usage&, const Usage&) = default;
};

/// What the accountant knows of a submitter when a cycle starts.
struct SubmitterPriority {
  double priority = 0;  ///< The effective priority. Lower is better.
  double factor = 1;
  std::optional<double> ceiling;
  double floor = 0;
};

/// By the submitter's full name, which keeps its case.
using SubmitterPriorities = std::map<std::string, SubmitterPriority, std::less<>>;

}  // namespace updraft::accounting
