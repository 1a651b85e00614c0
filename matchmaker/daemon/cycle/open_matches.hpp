#pragma once

#include <set>

#include "host/cedar/transport/socket.hpp"
#include "matchmaker/negotiation/inputs.hpp"

namespace updraft::daemon {

/// Follows each match until the ads show what became of it, and counts as usage what may yet come of it. Without that,
/// the same room under a ceiling would be given out twice.
class OpenMatches {
 public:
  using Time = cedar::Clock::time_point;

  /// How long a schedd has to use a claim id. It is what HTCondor allows, by its usual `NEGOTIATOR_CYCLE_DELAY`.
  static constexpr std::chrono::seconds kLag{20};

  void add(const negotiation::Inputs& inputs, std::span<const negotiation::Rejection> rejections,
           std::span<const std::pair<negotiation::Match, std::string>> with_claim_ids, Time now);

  /// Those that have been given out, and must not be again.
  [[nodiscard]] std::set<std::string> claim_ids(Time now) const;
  /// Closes the matches whose outcome `pool` shows, and adds the others to its usage. `unused` are those of our claim
  /// ids that the slots still offer.
  void settle(pool::Pool& pool, const std::set<std::string>& unused, Time now);

  /// Whether an open match will leave some of a ceiling, a quota or a machine that waiting jobs could use.
  [[nodiscard]] bool any_leaves_room() const;

 private:
  /// A submitter, and the slot that it was given.
  using Place = std::pair<std::string, std::string>;
  /// By a slot's name and the start of its claim, its weight.
  using Held = std::map<std::pair<std::string, std::int64_t>, double>;

  /// The matches of one cycle at one place.
  struct Open {
    Place place;
    Time until;
    std::set<std::string> claim_ids{};
    accounting::Usage most{};
    pool::ConcurrencyDemand concurrency{};
    /// A limit rests on it, and its dynamic slots reach the collector one by one.
    bool is_counted_out = false;
    bool leaves_room = false;
    Held known{};
    double shown = 0;
    std::optional<Time> last_news{};
  };

  static std::map<Place, Held> held_at(const pool::Pool& pool, const std::set<Place>& places);
  /// True if nothing more will come of it.
  static bool follow(Open& open, const Held& held, const std::set<std::string>& unused, Time now);

  std::vector<Open> open_;
};

}  // namespace updraft::daemon
