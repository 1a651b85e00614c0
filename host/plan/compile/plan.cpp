#include "host/plan/compile/plan.hpp"

#include <algorithm>
#include <deque>
#include <mutex>

#include "host/plan/compile/emitter.hpp"
#include "host/plan/compile/factoring.hpp"
#include "host/plan/compile/job_lists.hpp"
#include "host/plan/compile/lowering.hpp"
#include "host/plan/compile/thresholds.hpp"

namespace updraft::plan {
namespace {

using Indices = std::vector<std::uint32_t>;

/// A term, and the jobs for which it stands.
struct Piece {
  const Term* term;
  Indices jobs;
  std::optional<KeyKind> key_kind{};  ///< Nothing for a clause.
};

/// A clause or a key for one class of jobs, on the route that it takes.
struct Routed {
  enum class Route : std::uint8_t { kUniform, kShared, kOwn, kDeferred };

  Route route;
  std::uint32_t index = 0;  ///< Of the shared tests, of the deferred pieces, or of the uniform values.
  kernels::Call call{};
};

using Route = Routed::Route;

struct DeferredPiece {
  const Term* term;
  NumberSet moving = 0;  ///< If there are any, it has calls too.
};

class Planner {
 public:
  Planner(Binder& binder, std::span<const MovingNumber> moving, kernels::Workers& workers, const Budget& budget)
      : binder_(binder),
        factoring_(binder.pool()),
        context_{binder.match_inputs(), workers, {budget.cells_in_a_table, budget.cells_in_all_tables}, moving},
        jobs_(binder.match_inputs().jobs.size()),
        budget_(budget) {
    plan_.problem.slots = binder.match_inputs().slots.size();
    most_shared_ = budget.bytes_of_shared_rows / (plan_.problem.words() * sizeof(kernels::Word));
  }

  Plan plan(const Questions& questions) {
    std::deque<JobLists<Routed>> lists;
    for (const Condition& condition : questions.conditions) add_to_wave(condition, lists.emplace_back(jobs_));
    JobLists<Routed> orders(jobs_);
    for (const SortKey& key : questions.keys) add_to_wave(factoring_.factored(bind(key.source)), key.kind, orders);
    route_wave();
    for (; !lists.empty(); lists.pop_front()) add_filters(lists.front());
    add_orders(orders);
    plan_.moving_operands = emitter_.moving_operands();
    return std::move(plan_);
  }

 private:
  const Term* bind(const SidedExpression& source) { return binder_.bind(source.expression.tree(), source.side); }

  void add_to_wave(const Condition& condition, JobLists<Routed>& lists) {
    for (const Term* clause :
         factoring_.clauses_of_all(base::mapped(condition, [&](const auto& part) { return bind(part); })))
      add_to_wave(clause, std::nullopt, lists);
  }

  void add_filters(JobLists<Routed>& lists) {
    const auto first = static_cast<std::uint32_t>(plan_.tests.size());
    const EquivalenceClasses alike = lists.classes();
    plan_.tests.reserve(first + alike.size());
    for (const std::uint32_t job : alike.firsts()) add_filter(lists.list_of(job));
    add_filters_of_moving_clauses(first);
    plan_.filters.push_back(
        base::mapped(alike.class_of(), [&](std::uint32_t list) { return kernels::FilterId{first + list}; }));
  }

  /// For the tests from `first` on.
  void add_filters_of_moving_clauses(std::uint32_t first) {
    kernels::Problem& problem = plan_.problem;
    for (RowTest& test : std::span(plan_.tests).subspan(first)) {
      for (Deferred& clause : test.deferred) {
        if (!clause.moving) continue;
        clause.moving->filter = kernels::FilterId{static_cast<std::uint32_t>(problem.filters.size())};
        problem.filters.push_back({{}, {clause.moving->call, 1}});
      }
    }
    plan_.tests.resize(problem.filters.size());
  }

  /// Adds its call, if it has one.
  Deferred deferred(const Routed& routed) {
    const auto [term, moving] = deferred_[routed.index];
    if (moving == 0) return {term};
    plan_.problem.calls.push_back(routed.call);
    return {term, MovingCall{static_cast<std::uint32_t>(plan_.problem.calls.size() - 1), moving}};
  }

  void add_filter(const std::vector<Routed>& clauses) {
    kernels::Problem& problem = plan_.problem;
    kernels::Filter& filter = problem.filters.emplace_back();
    RowTest& test = plan_.tests.emplace_back();
    filter.shared.first = static_cast<std::uint32_t>(problem.shared_uses.size());
    for (const Routed& clause : clauses) {
      if (clause.route == Route::kDeferred) test.deferred.push_back(deferred(clause));
    }
    filter.own.first = static_cast<std::uint32_t>(problem.calls.size());
    for (const Routed& clause : clauses) {
      if (clause.route == Route::kShared) {
        problem.shared_uses.push_back(clause.index);
        ++filter.shared.count;
      } else if (clause.route != Route::kDeferred) {
        problem.calls.push_back(clause.call);
        ++filter.own.count;
      }
    }
  }

  void add_orders(JobLists<Routed>& lists) {
    const EquivalenceClasses alike = lists.classes();
    plan_.orders.reserve(alike.size());
    for (const std::uint32_t job : alike.firsts()) add_order(lists.list_of(job));
    plan_.order_of = alike.class_of();
    for (const std::uint32_t order : plan_.order_of) ++plan_.orders[order].jobs;
  }

  void add_order(const std::vector<Routed>& keys) {
    std::vector<kernels::Call>& calls = plan_.problem.calls;
    RowOrder& order = plan_.orders.emplace_back();
    order.kernel_keys.first = static_cast<std::uint32_t>(calls.size());
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (keys[i].route == Route::kUniform) {
        order.keys[i] = {.uniform = uniform_[keys[i].index]};
      } else if (keys[i].route == Route::kDeferred) {
        order.keys[i] = {RowKey::Route::kDeferred, static_cast<std::uint32_t>(plan_.deferred_keys.size())};
        order.any_deferred = true;
        order.needs_reference = !plan_.deferred_keys.emplace_back(deferred(keys[i])).moving || order.needs_reference;
        order.moving |= deferred_[keys[i].index].moving;
      } else {
        order.keys[i] = {RowKey::Route::kKernel, static_cast<std::uint32_t>(calls.size())};
        calls.push_back(keys[i].call);
      }
    }
    order.kernel_keys.count = static_cast<std::uint32_t>(calls.size()) - order.kernel_keys.first;
  }

  /// Takes apart the choices by a job's text at the top of a term, so that each job runs only its own program.
  std::vector<Piece> pieces_of(const Term* term) {
    std::vector<Piece> pieces;
    for (std::vector<Piece> pending{{term, {}}}; !pending.empty();) {
      Piece piece = std::move(pending.back());
      pending.pop_back();
      const bool chooses = piece.term->is(Term::Kind::kChoice) && piece.term->side == Side::kJob;
      if (chooses && (piece.term->is_guard || !piece.term->reads.only(Side::kJob))) {
        std::ranges::move(piece.term == term ? split_all(*term) : split(piece), std::back_inserter(pending));
        continue;
      }
      if (piece.term == term) piece.jobs = ads::all_indices(jobs_);
      if (!piece.jobs.empty()) pieces.push_back(std::move(piece));
    }
    return pieces;
  }

  static std::vector<Piece> empty_pieces(const Term& choice) {
    return base::mapped(choice.children, [](const Term* child) { return Piece{child, {}}; });
  }

  static std::vector<Piece> split(const Piece& piece) {
    std::vector<Piece> pieces = empty_pieces(*piece.term);
    for (const std::uint32_t job : piece.jobs) {
      const std::size_t child = piece.term->child_for(piece.term->column->codes()[job]);
      if (child < pieces.size()) pieces[child].jobs.push_back(job);
    }
    return pieces;
  }

  /// The same for all jobs, without visiting those that a guard leaves out.
  std::vector<Piece> split_all(const Term& choice) {
    std::vector<Indices>& jobs_by_code = jobs_by_code_[choice.column];
    if (jobs_by_code.empty()) {
      jobs_by_code.resize(choice.column->code_count());
      for (std::uint32_t job = 0; job < jobs_; ++job) jobs_by_code[choice.column->codes()[job]].push_back(job);
    }
    std::vector<Piece> pieces = empty_pieces(choice);
    for (const Term::Case& option : choice.cases) {
      std::ranges::copy(jobs_by_code[option.code], std::back_inserter(pieces[option.child].jobs));
    }
    return pieces;
  }

  /// Pieces are compiled side by side, as many at a time as keep their memory in bounds.
  void add_to_wave(const Term* term, std::optional<KeyKind> key_kind, JobLists<Routed>& lists) {
    constexpr std::size_t kAdsInAWave = 1U << 21U;
    for (Piece& piece : pieces_of(term)) {
      piece.key_kind = key_kind;
      ads_in_wave_ += piece.jobs.size() + plan_.problem.slots;
      wave_.emplace_back(std::move(piece), &lists);
      if (ads_in_wave_ > kAdsInAWave) route_wave();
    }
  }

  /// The pieces are routed in their order, by one thread at a time, as soon as all before them are drafted.
  void route_wave() {
    struct Drafted {
      std::unique_ptr<Lowering> lowering;
      std::shared_ptr<const Draft> draft;
    };
    std::vector<Drafted> drafted(wave_.size());
    std::mutex mutex;
    std::size_t routed = 0;
    bool is_routing = false;
    context_.workers.for_each(wave_.size(), [&](std::size_t index) {
      auto lowering = std::make_unique<Lowering>(context_, wave_[index].first.jobs);
      std::shared_ptr<const Draft> draft = compile(wave_[index].first, *lowering);
      std::unique_lock lock(mutex);
      drafted[index] = {std::move(lowering), std::move(draft)};
      if (std::exchange(is_routing, true)) return;
      for (; routed < wave_.size() && drafted[routed].lowering; lock.lock(), ++routed) {
        const Drafted next = std::move(drafted[routed]);
        const auto& [piece, lists] = wave_[routed];
        lock.unlock();
        next.draft ? route(piece, *next.draft, next.lowering->moving(), *lists) : defer(piece, *next.lowering, *lists);
      }
      is_routing = false;
    });
    wave_.clear();
    ads_in_wave_ = 0;
  }

  void defer(const Piece& piece, Lowering& lowering, JobLists<Routed>& lists) {
    const std::uint32_t item =
        lists.add_item({Route::kDeferred, static_cast<std::uint32_t>(deferred_.size())}, piece.jobs.size());
    deferred_.push_back({piece.term});
    const std::vector<bool> is_spared = piece.key_kind || !budget_.takes_shortcuts
                                            ? std::vector<bool>(piece.jobs.size())
                                            : lowering.passed_by_job_alone(*piece.term);
    lists.append(piece.jobs, [&](std::size_t i) { return is_spared[i] ? JobLists<Routed>::kNothing : item; });
  }

  void route(const Piece& piece, const Draft& draft, NumberSet moving, JobLists<Routed>& lists) {
    const Emitted emitted = emitter_.emit(draft);
    if (moving != 0) deferred_.push_back({piece.term, moving});
    all_of(moving, [&](std::size_t number) { return emitter_.moving_operand(number), true; });
    Indices uses(emitted.calls.size());
    for (const std::uint32_t job_class : emitted.jobs.class_of()) ++uses[job_class];
    Indices items(uses.size(), JobLists<Routed>::kNothing);
    for (std::size_t job_class = 0; job_class < uses.size(); ++job_class) {
      Routed routed{.route = Route::kOwn, .call = emitted.calls[job_class]};
      if (moving != 0) {
        routed = {Route::kDeferred, static_cast<std::uint32_t>(deferred_.size() - 1), routed.call};
      } else if (piece.key_kind && emitted.uniform) {
        routed = {Route::kUniform, static_cast<std::uint32_t>(uniform_.size())};
        uniform_.push_back((*emitted.uniform)[job_class]);
      } else if (!piece.key_kind) {
        if (emitted.uniform && (*emitted.uniform)[job_class] != 0) continue;
        share_if_worthwhile(routed, uses[job_class], uses.size());
      }
      items[job_class] = lists.add_item(routed, uses[job_class]);
    }
    lists.append(piece.jobs, [&](std::size_t i) { return items[emitted.jobs.class_of()[i]]; });
  }

  void share_if_worthwhile(Routed& clause, std::uint32_t uses, std::size_t calls) {
    constexpr std::size_t kFewCalls = 4096;  // So many rows are dear to keep, and to make again for each part.
    std::vector<kernels::Call>& shared = plan_.problem.shared_tests;
    if (uses < (calls <= kFewCalls ? 3U : 16U) || shared.size() >= most_shared_) return;
    clause.route = Route::kShared;
    clause.index = static_cast<std::uint32_t>(shared.size());
    shared.push_back(clause.call);
  }

  /// Null if the kernels cannot run the piece, or should not.
  std::shared_ptr<const Draft> compile(const Piece& piece, Lowering& lowering) const {
    const auto draft_of = [&](const std::optional<Typed>& value) -> std::shared_ptr<const Draft> {
      if (!value || piece.term->reads.moving() != (lowering.moving() != 0)) return nullptr;
      const BySide<std::size_t> ads{piece.jobs.size(), plan_.problem.slots};
      const Results results =
          piece.key_kind ? Results{{key_node(lowering, *value, *piece.key_kind)}}
                         : as_threshold(lowering.graph(), value->truthy, ads, budget_.numbers_worth_a_threshold);
      return draft(lowering.graph(), results, ads);
    };
    if (!piece.key_kind && lowering.is_better_looked_up(*piece.term, budget_.strings_worth_an_index)) return nullptr;
    const std::optional<Typed> value = lowering.lower(*piece.term);
    const std::shared_ptr<const Draft> drafted = draft_of(value);
    return drafted || !value ? drafted : draft_of(lowering.lower_as_table(*piece.term));
  }

  static NodeId key_node(Lowering& lowering, const Typed& value, KeyKind kind) {
    IrGraph& graph = lowering.graph();
    const NodeId is_number = lowering.typed_nodes().is_number(value);
    if (kind == KeyKind::kRank) return graph.select(is_number, value.number, IrGraph::kFalse);
    return graph.select(is_number, graph.apply(kernels::Op::kToFloat, value.number), graph.constant(kLowestRank));
  }

  Binder& binder_;
  Factoring factoring_;
  LoweringContext context_;
  std::uint32_t jobs_;
  Budget budget_;
  std::size_t most_shared_ = 0;
  Plan plan_;
  Emitter emitter_{plan_.problem, context_.moving};
  std::unordered_map<const ads::Column*, std::vector<Indices>> jobs_by_code_;
  std::vector<DeferredPiece> deferred_;
  std::vector<double> uniform_;
  std::vector<std::pair<Piece, JobLists<Routed>*>> wave_;
  std::size_t ads_in_wave_ = 0;
};

}  // namespace

Plan make_plan(Binder& binder, const Questions& questions, std::span<const MovingNumber> moving,
               kernels::Workers& workers, const Budget& budget) {
  return Planner(binder, moving, workers, budget).plan(questions);
}

}  // namespace updraft::plan
