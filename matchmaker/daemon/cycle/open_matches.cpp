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

}  // namespace

void OpenMatches::add(const negotiation::Inputs& inputs,
                      std::span<const std::pair<negotiation::Match, std::string>> with_claim_ids, Time now) {
  std::map<Place, Open> made;
  std::set<Place> counted_out;
  concurrency_ = inputs.pool.concurrency;
  for (const auto& [match, claim_id] : with_claim_ids) {
    const pool::CandidateSlot& candidate = inputs.pool.candidates[match.candidate];
    const Place place(inputs.demand.submitters[match.submitter].name, candidate.name);
    Open& open = made.try_emplace(place, Open{place, now + kLag}).first->second;
    const double expected = expected_weight(inputs, match);
    open.claim_ids.emplace(public_part_of(claim_id));
    given_.emplace(public_part_of(claim_id), open.until);
    open.most += {1 + static_cast<double>(match.also_starts.size()), most_weight(inputs, match, expected)};
    for (const auto& [limit, amount] : pool::parse_concurrency_limits(matched_limits(inputs, match))) {
      open.concurrency[limit] += amount;
      concurrency_[limit] += amount;
    }
    open.is_counted_out = candidate.is_partitionable &&
                          (match.is_limited || candidate.has_consumption_policy || !open.concurrency.empty());
    if (open.is_counted_out) counted_out.insert(place);
  }
  for (auto& [place, held] : held_at(inputs.pool, counted_out)) made.at(place).known = std::move(held);
  for (auto& [place, open] : made) open_.push_back(std::move(open));
  save();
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

std::vector<std::string> OpenMatches::claim_ids() const {
  std::vector<std::string> ids;
  for (const Open& open : open_) {
    if (given_.contains(*open.claim_ids.begin())) ids.insert(ids.end(), open.claim_ids.begin(), open.claim_ids.end());
  }
  return ids;
}

void OpenMatches::let_lapse(Time now) {
  std::erase_if(given_, [&](const auto& entry) { return entry.second <= now; });
  // A match of which the ads have shown nothing new for this long is given up.
  std::erase_if(open_,
                [&](const Open& open) { return std::max(open.until, open.last_news.value_or(Time()) + kLag) <= now; });
}

bool OpenMatches::follow(Open& open, const Held& held, const std::set<std::string>& unused, Time now) {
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
  settled_ = now;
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

bool OpenMatches::may_have_closed(Time now) const {
  const auto has_come = [&](Time time) { return settled_ < time && time <= now; };
  return std::ranges::any_of(open_, [&](const Open& open) {
    return has_come(open.until) || (open.last_news && has_come(*open.last_news + kQuiet));
  });
}

}  // namespace updraft::daemon
