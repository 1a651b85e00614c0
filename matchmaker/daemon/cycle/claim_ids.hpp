#pragma once

#include <set>
#include <unordered_map>

#include "matchmaker/clients/queries.hpp"

namespace updraft::daemon {

/// The secrets with which schedds claim slots. They go to the schedd that the slot is matched to, and nowhere else.
class Claims {
 public:
  Claims() = default;
  /// Fetch them before the slots: an id that is older than its slot's ad only fails, but a newer one may preempt.
  explicit Claims(const clients::AdSource& collector);

  /// Leaves out the ids for which `is_used` holds.
  void drop_if(const std::function<bool(const std::string&)>& is_used);

  /// Those of `ids` that a slot still offers. A startd makes a new one when a claim uses it.
  [[nodiscard]] std::set<std::string> still_offered(const std::set<std::string>& ids) const;
  [[nodiscard]] bool has_any(const classad::Ad& slot) const;
  /// Each id is given out once. Empty if the slot has no more.
  [[nodiscard]] std::string take(const classad::Ad& slot);

 private:
  std::unordered_map<std::string, std::vector<std::string>> ids_;  // By name and address.
};

/// Of an attribute that is a string literal, or else empty.
[[nodiscard]] std::string_view literal_in(const classad::Ad& ad, const classad::Name& attribute);

}  // namespace updraft::daemon
