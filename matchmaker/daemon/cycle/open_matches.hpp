#pragma once

#include <set>

#include "matchmaker/daemon/collector/claim_ids.hpp"
#include "matchmaker/negotiation/inputs.hpp"

namespace updraft::daemon {

/// Follows each match until the ads show what became of it, and counts as usage what may yet come of it. Without that,
/// the same room under a ceiling would be given out twice.
class OpenMatches {
 public:
  using Time = cedar::Clock::time_point;

  /// How long a schedd has to use a claim id. It is what HTCondor allows, by its usual `NEGOTIATOR_CYCLE_DELAY`.
  static constexpr std::chrono::seconds kLag{20};

  OpenMatches() = default;
  /// They are kept in this file too, so that a daemon that is started again goes on from them.
  explicit OpenMatches(std::string path);

  /// Call it before the matches are sent. A file that cannot be written holds up nothing.
  void add(const negotiation::Inputs& inputs,
           std::span<const std::pair<negotiation::Match, std::string>> with_claim_ids, Time now);

  /// Whether a claim id has been given out lately, and must not be again.
  [[nodiscard]] bool is_given(std::string_view claim_id) const { return given_.contains(public_part_of(claim_id)); }
  /// The public parts of the open matches' ids.
  [[nodiscard]] std::vector<std::string> claim_ids() const;
  /// Call it before the first two, for a new cycle or round.
  void let_lapse(Time now);
  /// Closes the matches whose outcome `pool` shows, and adds the others to its usage. `unused` are those of
  /// `claim_ids()` that the slots still offer.
  void settle(pool::Pool& pool, const std::set<std::string>& unused, Time now);
  /// Whether time alone may have closed a match since then.
  [[nodiscard]] bool may_have_closed(Time now) const;
  /// What jobs held of each concurrency limit after the last matches.
  [[nodiscard]] const pool::ConcurrencyDemand& concurrency() const { return concurrency_; }

 private:
  /// A startd tells of each claim within a second, so a schedd of which there is no news for longer has stopped.
  static constexpr std::chrono::milliseconds kQuiet{1900};

  /// A submitter, and the slot that it was given.
  using Place = std::pair<std::string, std::string>;
  /// By a slot's name and the start of its claim, its weight.
  using Held = std::map<std::pair<std::string, std::int64_t>, double>;

  /// The matches of one cycle or round at one place.
  struct Open {
    Place place;
    Time until;
    std::set<std::string> claim_ids{};
    accounting::Usage most{};
    pool::ConcurrencyDemand concurrency{};
    /// A limit rests on it, and its dynamic slots reach the collector one by one.
    bool is_counted_out = false;
    Held known{};
    double shown = 0;
    std::optional<Time> last_news{};
  };

  static std::map<Place, Held> held_at(const pool::Pool& pool, const std::set<Place>& places);
  /// True if nothing more will come of it.
  static bool follow(Open& open, const Held& held, const std::set<std::string>& unused, Time now);

  void save();

  std::vector<Open> open_;
  std::map<std::string, Time, std::less<>> given_;  // The public parts of claim ids, and until when.
  pool::ConcurrencyDemand concurrency_;
  Time settled_;
  std::string path_;
  std::string saved_;
};

}  // namespace updraft::daemon
