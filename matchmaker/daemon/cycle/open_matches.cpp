#include "matchmaker/daemon/cycle/open_matches.hpp"

#include <algorithm>

#include "host/plan/compile/binder.hpp"
#include "matchmaker/daemon/schedds/matched_ad.hpp"

namespace updraft::daemon {
namespace {

/// Of `slot1_7@host`, `slot1@host`.
std::string parent_of(std::string_view slot) {
  const std::size_t at = std::min(slot.find('@'), slot.size());
  return std::string(slot.substr(0, std::min(at, slot.substr(0, at).rfind('_')))).append(slot.substr(at));
}

/// Under a limit, a schedd that may start jobs we have not seen counts for all that it is allowed.
double most_weight(const negotiation::Inputs& inputs, const negotiation::Match& match, double expected) {
  const pool::CandidateSlot& candidate = inputs.pool.candidates[match.candidate];
  if (!match.is_limited || (match.budget && !std::isfinite(match.cores_to_go_on))) return expected;
  return std::max(expected, match.budget.value_or(candidate.weight));
}

/// The submitters that have jobs left.
struct Waiting {
  explicit Waiting(std::span<const negotiation::Rejection> rejections) {
    using enum negotiation::Cause;
    for (const auto& [submitter, request, jobs, refusal] : rejections) {
      if (refusal.is_only_reserved) for_their_limit.insert(submitter);
      if (refusal.cause == kNoMatch || refusal.cause == kSubmitterLimit || refusal.cause == kGroupQuota ||
          refusal.cause == kPreemptionRequirements)
        for_slots.insert(submitter);
    }
  }

  /// Whether a match that starts `expected` leaves some of its limit, or of its machine, that one of them could use.
  [[nodiscard]] bool could_use_rest_of(const negotiation::Match& match, const pool::CandidateSlot& candidate,
                                       double expected) const {
    // Its own submitter counts too: surplus may have raised a quota after the budget was set.
    if (match.budget) return expected < *match.budget || !for_slots.empty();
    if (expected >= candidate.weight) return false;
    if (match.is_limited && for_their_limit.contains(match.submitter)) return true;
    return candidate.is_carved_by_startd() && for_slots.size() > for_slots.count(match.submitter);
  }

  std::set<SubmitterId> for_their_limit;
  std::set<SubmitterId> for_slots;
};

}  // namespace

void OpenMatches::add(const negotiation::Inputs& inputs, std::span<const negotiation::Rejection> rejections,
                      std::span<const std::pair<negotiation::Match, std::string>> with_claim_ids, Time now) {
  std::map<Place, Open> made;
  std::set<Place> counted_out;
  const Waiting waiting(rejections);
  for (const auto& [match, claim_id] : with_claim_ids) {
    const pool::CandidateSlot& candidate = inputs.pool.candidates[match.candidate];
    const Place place(inputs.demand.submitters[match.submitter].name, candidate.name);
    Open& open = made.try_emplace(place, Open{place, now + kLag}).first->second;
    const double expected = expected_weight(inputs, match);
    open.claim_ids.insert(claim_id);
    open.most += {1 + static_cast<double>(match.also_starts.size()), most_weight(inputs, match, expected)};
    for (const auto& [limit, amount] : pool::parse_concurrency_limits(matched_limits(inputs, match)))
      open.concurrency[limit] += amount;
    open.leaves_room = waiting.could_use_rest_of(match, candidate, expected);
    open.is_counted_out = candidate.is_partitionable &&
                          (match.is_limited || candidate.has_consumption_policy || !open.concurrency.empty());
    if (open.is_counted_out) counted_out.insert(place);
  }
  for (auto& [place, held] : held_at(inputs.pool, counted_out)) made.at(place).known = std::move(held);
  for (auto& [place, open] : made) open_.push_back(std::move(open));
}

std::map<OpenMatches::Place, OpenMatches::Held> OpenMatches::held_at(const pool::Pool& pool,
                                                                     const std::set<Place>& places) {
  std::map<Place, Held> held;
  if (places.empty()) return held;
  const plan::ValueColumn holders = pool::holders_of(pool.all_ads);
  const plan::ValueColumn names = plan::evaluate_each(pool.all_ads, "Name");
  const plan::ValueColumn times = plan::evaluate_each(pool.all_ads, "EnteredCurrentState");
  for (std::uint32_t slot = 0; slot < pool.all_ads.size(); ++slot) {
    if (!holders[slot].is_string()) continue;
    const std::string_view name = names[slot].string_or("");
    const Place place(holders[slot].as_string(), parent_of(name));
    if (places.contains(place))
      held[place].emplace(std::pair(name, classad::truncate(times[slot].number_or(0))), pool.weights[slot]);
  }
  return held;
}

std::set<std::string> OpenMatches::claim_ids(Time now) const {
  std::set<std::string> ids;
  for (const Open& open : open_) {
    if (open.until > now) ids.insert(open.claim_ids.begin(), open.claim_ids.end());
  }
  return ids;
}

bool OpenMatches::follow(Open& open, const Held& held, const std::set<std::string>& unused, Time now) {
  // A startd tells of each claim within a second, so a schedd of which there is no news for longer has stopped.
  constexpr std::chrono::milliseconds kQuiet{1900};
  const bool is_used = std::ranges::none_of(open.claim_ids, [&](const std::string& id) { return unused.contains(id); });
  if (!open.is_counted_out) return is_used || open.until <= now;
  for (const auto& [claim, weight] : held) {
    if (!open.known.emplace(claim, weight).second) continue;
    open.shown += weight;
    open.last_news = now;
  }
  if (open.shown >= open.most.weight) return true;
  if (!is_used) return open.until <= now;
  if (!open.last_news) open.last_news = now;
  return now - *open.last_news >= kQuiet;
}

void OpenMatches::settle(pool::Pool& pool, const std::set<std::string>& unused, Time now) {
  // A match of which the ads have shown nothing new for this long is given up.
  std::erase_if(open_,
                [&](const Open& open) { return std::max(open.until, open.last_news.value_or(Time()) + kLag) <= now; });
  std::set<Place> places;
  for (const Open& open : open_) {
    if (open.is_counted_out) places.insert(open.place);
  }
  std::map<Place, Held> held = held_at(pool, places);
  std::vector<Open> still_open;
  for (Open& open : open_) {
    if (follow(open, held[open.place], unused, now)) continue;
    const double rest = open.most.weight - open.shown;
    pool.usage[open.place.first] +=
        {open.shown > 0 ? open.most.slots * rest / open.most.weight : open.most.slots, rest};
    for (const auto& [limit, amount] : open.concurrency) pool.concurrency[limit] += open.shown > 0 ? 0 : amount;
    still_open.push_back(std::move(open));
  }
  open_ = std::move(still_open);
}

bool OpenMatches::any_leaves_room() const { return std::ranges::any_of(open_, &Open::leaves_room); }

}  // namespace updraft::daemon
