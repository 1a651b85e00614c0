#include "matchmaker/negotiation/leftovers/leftovers.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

#include "matchmaker/negotiation/leftovers/size_index.hpp"
#include "matchmaker/negotiation/leftovers/stop_rule.hpp"
#include "matchmaker/pool/resources/slot_resources.hpp"

namespace updraft::negotiation {
namespace {

using plan::Side;
using plan::Term;

bool can_leave_some(const pool::CandidateSlot& candidate) {
  return candidate.is_carved_by_startd() && candidate.cores > 1;
}

}  // namespace

/// The candidates and the requests, bound once. The slots' resources move, and nothing else does.
struct Leftovers::BoundTerms {
  explicit BoundTerms(const Inputs& inputs)
      : slots(pool::with_moving_resources(inputs.pool.ads.copy(), inputs.pool.resources)),
        binder({inputs.demand.ads, slots, inputs.globals}),
        conditions{binder.attribute(Side::kJob, "Requirements"), binder.attribute(Side::kSlot, "Requirements"),
                   binder.bind(not_outranked.tree(), Side::kSlot)},
        limits(plan::evaluate_each(inputs.demand.ads, "ConcurrencyLimits", inputs.globals)) {
    const std::vector<std::uint32_t> all_jobs = ads::all_indices(inputs.demand.ads.size());
    for (const pool::Resource& resource : inputs.pool.resources) {
      const Term& request = *binder.attribute(Side::kJob, resource.request);
      std::vector<double>& amounts = fixed_requests.emplace_back();
      if (!request.reads.only(Side::kJob)) continue;
      const plan::ValueColumn values = tabulate(binder.match_inputs(), request, Side::kJob, all_jobs);
      for (const std::uint32_t job : all_jobs) {
        amounts.push_back(pool::rounded_up(resource.amount, values[job].number_or(resource.is_cores ? 1 : 0)));
      }
    }
  }

  classad::Expression not_outranked{"(MY.Rank < MY.CurrentRank) =!= true"};
  ads::AdList slots;
  plan::Binder binder;
  std::array<const Term*, 3> conditions;
  plan::ValueColumn limits;
  std::vector<std::vector<double>> fixed_requests;  ///< By resource and job. Empty where some request reads the slot.
};

/// Fills the matches of one submitter.
class Leftovers::Filler {
 public:
  Filler(Leftovers& owner, SubmitterId submitter, double matched_before)
      : owner_(owner),
        inputs_(owner.inputs_),
        terms_(*owner.terms_),
        requests_(inputs_.demand.submitters[submitter].requests),
        left_(owner.left_[submitter]),
        matched_before_(matched_before),
        request_evaluator_(inputs_.evaluator()),
        evaluator_(terms_.binder.match_inputs()),
        sizes_(requests_.size(), inputs_.pool.resources.size(), fixed_needs()) {}

  /// `matches` are all that the submitter gets in this cycle, and must outlive the calls of `fill`.
  void know_of(std::span<Match* const> matches) { matches_ = matches; }

  void fill(Match& match, const ShareBounds* share) {
    if (misses_ > kManyMisses + 2 * requests_.size() && is_hopeless_.empty()) rule_out();
    of_slot_.clear();
    Rest rest = whole_slot_of(match);
    rest.free.show(rest.ad);
    const auto weight_of = [&](std::uint32_t request) { return size_of(rest, requests_[request].ad).weight; };
    double taken = share != nullptr ? weight_of(match.request) : 0;
    bool is_cut = share != nullptr && std::max(share->weight, share->slack) < rest.candidate.weight;
    take(rest, requests_[match.request].ad);
    Search search{requests_[match.request].schedd};
    if (match.budget) match.cores_to_go_on = cores_to_go_on(rest, match, taken_elsewhere(match, share));
    while (rest.cores > 0 && (!match.budget || rest.free.cores() >= match.cores_to_go_on)) {
      const std::optional<std::uint32_t> request = first_to_start(rest, search);
      if (!request) break;
      const double with_it = share != nullptr ? taken + weight_of(*request) : 0;
      if (share != nullptr && !share->admits(requests_[*request].ad, with_it)) {
        is_cut = true;
        break;
      }
      taken = with_it;
      take(rest, requests_[*request].ad);
      if (--left_[*request] == 0) sizes_.drop(*request);
      match.also_starts.push_back(*request);
    }
    if (!is_cut) return;
    match.cores_to_go_on = std::max(match.budget ? match.cores_to_go_on : 0, rest.free.cores() + 1);
    match.budget = taken;
    match.cores = rest.candidate.cores - rest.free.cores();
  }

 private:
  static constexpr std::size_t kManyMisses = 1000;  // They take as long as a plan for the kernels.

  /// What is left of a slot, and of its match.
  struct Rest {
    const pool::CandidateSlot& candidate;
    std::uint32_t slot;
    std::size_t place;  ///< Among `slots_`.
    classad::AmendedAd ad;
    double cores;
    double weight;
    double disk_step;
    pool::SlotResources free;
  };

  /// How far one match has come through the requests. What fails for size or for a fixed clause fails for good.
  struct Search {
    std::uint32_t schedd;
    std::size_t next = 0;
    std::vector<std::uint32_t> still_open{};  ///< Of those before `next`.
  };

  /// A moving clause reads what is left of the slot, and so must be tested again after each job.
  enum class Clauses : bool { kFixed, kMoving };

  /// Each match would try the same jobs again, so the kernels find where each may start.
  void rule_out() {
    constexpr std::size_t kMostBits = std::size_t{1} << 27U;
    const auto ads = base::mapped(requests_, [](const pool::Request& request) { return std::uint32_t{request.ad}; });
    slots_ = base::mapped(matches_, [](const Match* match) { return std::uint32_t{match->candidate}; });
    if (slots_.empty()) slots_ = ads::all_indices(inputs_.pool.candidates.size());
    std::ranges::sort(slots_);
    owner_.find_possible(ads, slots_, [&](kernels::SlotSet possible) {
      if (possible.empty()) sizes_.drop(is_hopeless_.size());
      is_hopeless_.push_back(possible.empty());
      if (ads.size() * kernels::padded(slots_.size()) <= kMostBits) possible_.push_back(std::move(possible));
    });
  }

  /// False if it is known to fail a fixed clause.
  [[nodiscard]] bool may_start(std::uint32_t request, const Rest& rest) const {
    return possible_.empty() ? is_hopeless_.empty() || !is_hopeless_[request] : possible_[request].contains(rest.place);
  }

  Rest whole_slot_of(const Match& match) {
    const pool::CandidateSlot& candidate = inputs_.pool.candidates[match.candidate];
    const ads::ListedAd& whole = whole_.emplace(inputs_.pool.ads.ad(match.candidate));
    return {.candidate = candidate,
            .slot = match.candidate,
            .place = static_cast<std::size_t>(std::ranges::lower_bound(slots_, std::uint32_t{match.candidate}) -
                                              slots_.begin()),
            .ad = classad::AmendedAd(whole),
            .cores = match.cores.value_or(0),
            .weight = match.budget.value_or(HUGE_VAL),
            .disk_step = request_evaluator_.disk_step_of(whole),
            .free = {candidate, whole, request_evaluator_}};
  }

  [[nodiscard]] std::vector<double> fixed_needs() const {
    std::vector<double> needs;
    for (std::size_t request = 0; request < requests_.size(); ++request) {
      for (const std::vector<double>& by_job : terms_.fixed_requests) {
        const double need = by_job.empty() ? 0 : by_job[requests_[request].ad];
        needs.push_back(left_[request] == 0 ? HUGE_VAL : std::isnan(need) ? 0 : need);
      }
    }
    return needs;
  }

  double cores_to_go_on(const Rest& rest, const Match& match, double elsewhere) {
    const std::uint32_t schedd = requests_[match.request].schedd;
    // Beside other matches, the schedd may give this one to another job than we name.
    const bool knows_first = elsewhere == 0;
    StopRule rule({rest.free.cores(),
                   rest.weight,
                   {rest.free.amounts().begin(), rest.free.amounts().end()},
                   knows_first ? 0 : elsewhere + rest.candidate.cores - rest.free.cores()});
    std::vector<double> needs(rest.free.amounts().size());
    for (std::uint32_t index = 0; index < requests_.size() && !rule.is_settled(); ++index) {
      const pool::Request& request = requests_[index];
      if (request.schedd != schedd) continue;
      if (request.may_follow_unseen) rule.add_unseen();
      if (request.is_unknown()) {
        rule.add_unseen();
      } else if (may_start(index, rest) && holds({request.ad, rest.slot}, rest.ad, Clauses::kFixed)) {
        for (std::size_t i = 0; i < needs.size(); ++i) needs[i] = amount(rest, rest.candidate.resources[i], request.ad);
        if (!std::ranges::equal(needs, rest.free.amounts(), std::not_fn(std::greater()))) continue;
        rule.add({size_of(rest, request.ad), needs, request.count - (knows_first && index == match.request ? 1.0 : 0.0),
                  is_sure(rest, request.ad, needs)});
      }
    }
    if (inputs_.demand.may_have_unseen) rule.add_unseen();
    return rule.cores_to_go_on();
  }

  /// Whether a job matches all that may be left of the slot, down to just what it needs.
  bool is_sure(const Rest& rest, AutoclusterId job, const std::vector<double>& needs) {
    classad::AmendedAd least = rest.ad;
    for (std::size_t i = 0; i < needs.size(); ++i)
      least.set(request_evaluator_[rest.candidate.resources[i]].amount, pool::as_value(needs[i]));
    return terms_.limits[job].string_or("").empty() && !rest.free.is_choosy(inputs_.demand.ads.ad(job)) &&
           holds({job, rest.slot}, rest.ad, Clauses::kMoving) && holds({job, rest.slot}, least, Clauses::kMoving);
  }

  /// The most cores that the submitter may start in this cycle beside `own` weight of this match.
  double within_ceiling_but_for(const Match& match, double own) {
    const std::string& name = inputs_.demand.submitters[match.submitter].name;
    const auto usage = inputs_.pool.usage.find(name);
    const double room = priority_record_of(inputs_, name).ceiling.value_or(HUGE_VAL) -
                        (usage != inputs_.pool.usage.end() ? usage->second.weight : 0);
    return dynamic_size_of(inputs_, match, match.request).cores_within(matched_before_ + room - own);
  }

  /// The most cores that the submitter's other matches at the same schedd may start.
  double taken_elsewhere(const Match& match, const ShareBounds* share) {
    // A share tree fills each match as it is made, so later ones are not known. The ceiling bounds them all.
    if (share != nullptr) return within_ceiling_but_for(match, share->reserved_by(match));
    double cores =
        matched_before_ > 0 ? dynamic_size_of(inputs_, match, match.request).cores_within(matched_before_) : 0;
    for (const Match* other : matches_) {
      if (other != &match && requests_[other->request].schedd == requests_[match.request].schedd)
        cores += std::max(1.0, other->cores.value_or(inputs_.pool.candidates[other->candidate].cores));
    }
    return cores;
  }

  std::span<const double> room_of(const Rest& rest) {
    room_.assign(terms_.fixed_requests.size(), HUGE_VAL);
    for (std::size_t i = 0; i < rest.free.amounts().size(); ++i) {
      const std::uint32_t resource = rest.candidate.resources[i];
      room_[resource] =
          request_evaluator_[resource].is_cores ? std::min(rest.free.amounts()[i], rest.cores) : rest.free.amounts()[i];
    }
    return room_;
  }

  std::optional<std::uint32_t> first_to_start(const Rest& rest, Search& search) {
    const auto passes = [&](std::uint32_t request, Clauses which) {
      return has_room(rest, requests_[request].ad, which) && holds({requests_[request].ad, rest.slot}, rest.ad, which);
    };
    std::erase_if(search.still_open, [&](std::uint32_t request) {
      return left_[request] == 0 || !has_room(rest, requests_[request].ad, Clauses::kFixed);
    });
    for (const std::uint32_t request : search.still_open) {
      if (passes(request, Clauses::kMoving)) return request;
    }
    const std::span<const double> room = room_of(rest);
    while ((search.next = sizes_.next_fitting(search.next, room)) < requests_.size()) {
      const auto request = static_cast<std::uint32_t>(search.next++);
      if (!may_start(request, rest) || left_[request] == 0 || requests_[request].schedd != search.schedd ||
          requests_[request].is_unknown() || !terms_.limits[requests_[request].ad].string_or("").empty() ||
          !passes(request, Clauses::kFixed))
        continue;
      search.still_open.push_back(request);
      if (passes(request, Clauses::kMoving)) return request;
    }
    return std::nullopt;
  }

  double amount(const Rest& rest, std::uint32_t resource, AutoclusterId job) {
    if (const std::vector<double>& fixed = terms_.fixed_requests[resource]; !fixed.empty())
      return rest.disk_step == pool::kUsualDiskStep
                 ? fixed[job]
                 : pool::rounded_up(request_evaluator_[resource].amount, fixed[job], rest.disk_step);
    return request_evaluator_.taken(rest.candidate, resource, inputs_.demand.ads.ad(job), rest.ad);
  }

  DynamicSlotSize size_of(const Rest& rest, AutoclusterId job) {
    return request_evaluator_.dynamic_size(rest.candidate, inputs_.demand.ads.ad(job), rest.ad);
  }

  bool has_room(const Rest& rest, AutoclusterId job, Clauses which) {
    for (std::size_t i = 0; i < rest.free.amounts().size(); ++i) {
      const std::uint32_t resource = rest.candidate.resources[i];
      const Clauses kind_of_request = terms_.fixed_requests[resource].empty() ? Clauses::kMoving : Clauses::kFixed;
      if (kind_of_request != which) continue;
      const double wanted = amount(rest, resource, job);
      if (wanted > rest.free.amounts()[i] || (wanted > rest.cores && request_evaluator_[resource].is_cores))
        return false;
    }
    if (which == Clauses::kFixed) return true;
    const bool lacks_devices =
        rest.free.is_choosy(inputs_.demand.ads.ad(job)) && !rest.free.has_room_for(wanted_by(rest, job));
    return !lacks_devices && (rest.weight == HUGE_VAL || size_of(rest, job).weight <= rest.weight);
  }

  bool holds(plan::Pair pair, const classad::Ad& slot, Clauses which) {
    const bool all =
        std::ranges::all_of(terms_.conditions, [&](const Term* term) { return holds(*term, pair, slot, which); });
    if (!all && which == Clauses::kFixed) ++misses_;
    return all;
  }

  /// Tests only the clauses of one kind.
  bool holds(const Term& term, plan::Pair pair, const classad::Ad& slot, Clauses which) {
    if (!term.reads.moving() && which == Clauses::kMoving) return true;
    if (term.is(Term::Kind::kOperation) && term.op == classad::Operator::kAnd) {
      return holds(*term.children[0], pair, slot, which) && holds(*term.children[1], pair, slot, which);
    }
    if (term.is(Term::Kind::kChoice))
      return holds(*term.children[term.child_for(term.column->codes()[pair[term.side]])], pair, slot, which);
    if (term.reads.moving() && which == Clauses::kFixed) return true;
    const auto evaluate = [&] {
      return evaluator_.evaluate(term, pair, inputs_.demand.ads.ad(pair.job), slot).is_true();
    };
    if (!term.reads.only(Side::kSlot)) return evaluate();
    const auto [known, added] = of_slot_.try_emplace(&term);
    if (added) known->second = evaluate();
    return known->second;
  }

  /// What `SlotResources::wanted_by` gives, from the requests that were worked out ahead. It lives until the next call.
  const pool::DynamicSlot& wanted_by(const Rest& rest, AutoclusterId job) {
    wanted_.amounts.clear();
    for (const std::uint32_t resource : rest.candidate.resources)
      wanted_.amounts.push_back(amount(rest, resource, job));
    rest.free.pick_devices(wanted_, inputs_.demand.ads.ad(job), rest.ad, request_evaluator_);
    return wanted_;
  }

  void take(Rest& rest, AutoclusterId job) {
    const pool::DynamicSlot& taken = wanted_by(rest, job);
    rest.cores -= std::max(rest.free.cores_in(taken.amounts), 1.0);
    if (rest.weight != HUGE_VAL) rest.weight -= size_of(rest, job).weight;
    rest.free.take(taken);
    rest.free.show(rest.ad);
  }

  Leftovers& owner_;
  const Inputs& inputs_;
  const BoundTerms& terms_;
  const std::vector<pool::Request>& requests_;
  std::vector<std::uint32_t>& left_;
  double matched_before_;
  pool::RequestEvaluator request_evaluator_;
  pool::DynamicSlot wanted_;
  plan::TermEvaluator evaluator_;
  SizeIndex sizes_;
  std::vector<double> room_;
  std::optional<ads::ListedAd> whole_;                    // Of the match in hand.
  boost::unordered_flat_map<const Term*, bool> of_slot_;  // Its clauses that read no job.
  std::span<Match* const> matches_;
  std::size_t misses_ = 0;
  // What `rule_out` finds: the slots that it asked about, and by request those that are possible, unless they are too
  // many.
  std::vector<std::uint32_t> slots_;
  std::vector<bool> is_hopeless_;
  std::vector<kernels::SlotSet> possible_;
};

Leftovers::Leftovers(const Inputs& inputs, JobsLeft& left, const std::map<std::string, double>& matched_before,
                     const plan::Engine& engine)
    : inputs_(inputs), left_(left), matched_before_(matched_before), engine_(engine), fillers_(left.size()) {
  if (inputs.policy.schedds_claim_leftovers && std::ranges::any_of(inputs.pool.candidates, can_leave_some)) {
    terms_ = std::make_unique<BoundTerms>(inputs);
  }
}

Leftovers::~Leftovers() = default;

Leftovers::Filler& Leftovers::filler_of(SubmitterId submitter) {
  std::unique_ptr<Filler>& filler = fillers_[submitter];
  if (filler) return *filler;
  const auto matched = matched_before_.find(inputs_.demand.submitters[submitter].name);
  filler = std::make_unique<Filler>(*this, submitter, matched != matched_before_.end() ? matched->second : 0);
  return *filler;
}

bool Leftovers::fill(Match& match, const ShareBounds* share) {
  if (!terms_ || !can_leave_some(inputs_.pool.candidates[match.candidate])) return false;
  filler_of(match.submitter).fill(match, share);
  return true;
}

void Leftovers::find_possible(std::span<const std::uint32_t> ads, std::span<const std::uint32_t> candidates,
                              const std::function<void(kernels::SlotSet)>& take) {
  const ads::AdList jobs = inputs_.demand.ads.select(ads);
  const ads::AdList slots = pool::with_moving_resources(inputs_.pool.ads.select(candidates), inputs_.pool.resources);
  plan::Engine engine = engine_;  // A table that is filled pair by pair would cost more than it spares.
  engine.budget.cells_in_a_table = std::min(engine.budget.cells_in_a_table, ads.size() * (candidates.size() / 16 + 2));
  const std::scoped_lock lock(guards_backend_);
  plan::Matrix matrix({jobs, slots, inputs_.globals}, {{plan::requirements()}, {}}, engine);
  for (std::uint32_t job = 0; job < jobs.size(); ++job)
    take(matrix.kernels_passing(plan::Matrix::kMatches, job, matrix.all_slots()));
}

void Leftovers::fill(std::span<Match> matches) {
  if (!terms_) return;
  std::vector<std::vector<Match*>> by_submitter(left_.size());
  for (Match& match : matches) by_submitter[match.submitter].push_back(&match);
  const auto leaves_some = [&](const Match* match) {
    return can_leave_some(inputs_.pool.candidates[match->candidate]);
  };
  std::erase_if(by_submitter, [&](const auto& own) { return std::ranges::none_of(own, leaves_some); });
  // The longest tasks go first.
  std::ranges::stable_sort(by_submitter, std::greater(),
                           [&](const auto& own) { return left_[own.front()->submitter].size(); });
  engine_.workers.for_each(by_submitter.size(), [&](std::size_t index) {
    const std::vector<Match*>& own = by_submitter[index];
    filler_of(own.front()->submitter).know_of(own);
    for (Match* match : own) fill(*match);
    fillers_[own.front()->submitter].reset();
  });
}

}  // namespace updraft::negotiation
