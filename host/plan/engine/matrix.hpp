#pragma once

#include <deque>
#include <functional>

#include "host/plan/compile/plan.hpp"
#include "host/plan/engine/deferred_terms.hpp"
#include "kernels/backend.hpp"

namespace updraft::plan {

/// What does the work.
struct Engine {
  kernels::Backend& backend;
  kernels::Workers& workers;
  Budget budget{};
};

/// Which of a job's matching slots a list is to start with.
enum class Order : bool { kAny, kBestFirst };

/// Answers the questions for the pairs of the match inputs, a job at a time and only when asked.
///
/// Callers are expected to go through the jobs mostly in order: the kernels work ahead in batches, which grow for as
/// long as that holds. It borrows the match inputs' lists, of which neither may be empty. One caller at a time.
class Matrix {
 public:
  static constexpr std::size_t kMatches = 0;

  Matrix(const MatchInputs& match_inputs, Questions questions, const Engine& engine, Moving moving = {});
  Matrix(const Matrix&) = delete;
  Matrix& operator=(const Matrix&) = delete;

  /// Gives one of the moving numbers, by its place, a new value in the ads that have this code.
  void move(std::size_t number, ads::Code code, double value) { moving_.move(number, code, value); }

  /// Says that conditions will be asked only of these slots, which spares the kernels the others. At first it is all.
  void open_only(kernels::SlotSet slots);
  void close(std::uint32_t slot) { open_.erase(slot); }
  [[nodiscard]] const kernels::SlotSet& open_slots() const { return open_; }
  /// How often closed slots have been opened again.
  [[nodiscard]] std::size_t reopenings() const { return reopenings_; }

  [[nodiscard]] kernels::BatchSize batch_size() const { return solver_->batch_size(); }
  /// The most jobs that `prepare` should be given.
  [[nodiscard]] std::size_t most_rows() const;

  /// Works ahead for just these jobs, for a caller that skips about.
  void prepare(std::size_t condition, std::span<const std::uint32_t> jobs);
  /// False only if the job passes the condition for no open slot. It is quick.
  [[nodiscard]] bool may_pass(std::size_t condition, std::uint32_t job) {
    return kernel_row(condition, job).intersects(open_);
  }
  /// Without any work.
  [[nodiscard]] bool is_known_to_match_nothing(std::uint32_t job) const {
    return cached_rows_[static_cast<std::size_t>(plan_.filters[kMatches][job])] == &no_slots_;
  }
  /// The slots of `among`, which must be open, for which a job passes a condition.
  [[nodiscard]] kernels::SlotSet passing(std::size_t condition, std::uint32_t job, kernels::SlotSet among) {
    return passing_dear_clauses(condition, job, likely_passing(condition, job, std::move(among)));
  }

  /// The same without the dear clauses, such as a job's own pattern. A caller that needs only a slot or two can then
  /// test those on just as many.
  [[nodiscard]] kernels::SlotSet likely_passing(std::size_t condition, std::uint32_t job, kernels::SlotSet among);
  /// The same without any deferred clause.
  [[nodiscard]] kernels::SlotSet kernels_passing(std::size_t condition, std::uint32_t job, kernels::SlotSet among) {
    return std::move(among &= kernel_row(condition, job));
  }
  /// Drops the slots that fail those of the deferred clauses which the kernels can run. False if they cannot run all.
  bool keep_passing_in_kernels(std::size_t condition, std::uint32_t job, kernels::SlotSet& slots);
  /// The same for one open slot. Nothing if only a clause that reads what moves, and has no program, could tell.
  [[nodiscard]] std::optional<bool> passes_by_programs(std::size_t condition, Pair pair);
  [[nodiscard]] bool has_dear_clauses(std::size_t condition, std::uint32_t job);
  /// What those clauses read must not have moved since `likely_passing`.
  [[nodiscard]] bool passes_dear_clauses(std::size_t condition, Pair pair);
  [[nodiscard]] kernels::SlotSet passing_dear_clauses(std::size_t condition, std::uint32_t job, kernels::SlotSet among);
  /// Whether the job passes the condition for any slot of `among`, which must be open.
  [[nodiscard]] bool any_passing(std::size_t condition, std::uint32_t job, kernels::SlotSet among);

  /// One slot with all its keys for a job. Nothing if one reads what moves and no program can tell it.
  [[nodiscard]] std::optional<kernels::Ranked> keyed_by_programs(Pair pair);
  /// These slots with all their keys for a job, by rising index.
  [[nodiscard]] std::vector<kernels::Ranked> keyed(std::uint32_t job, const kernels::SlotSet& slots);
  /// The best `most` of them, best first.
  [[nodiscard]] std::vector<kernels::Ranked> ranked(std::uint32_t job, const kernels::SlotSet& slots,
                                                    std::size_t most = SIZE_MAX);

  /// The best of the matching slots in `among`, for each job. The kernels alone do this, so deferred clauses are not
  /// tested, and no job may have a deferred key. A list has the first key that varies. `kAny` spares the keys.
  void top(std::span<const std::uint32_t> jobs, const kernels::SlotSet& among, kernels::Lists lists,
           Order order = Order::kBestFirst);
  /// The same for one job, whose keys may move. Nothing if one needs the reference evaluator.
  [[nodiscard]] std::optional<std::vector<std::uint32_t>> top_of_one(std::uint32_t job, const kernels::SlotSet& among,
                                                                     std::size_t most);

  [[nodiscard]] const kernels::SlotSet& all_slots() const { return all_slots_; }

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] const Budget& budget() const { return budget_; }
  [[nodiscard]] const MatchInputs& match_inputs() const { return binder_.match_inputs(); }
  [[nodiscard]] const Questions& questions() const { return questions_; }
  [[nodiscard]] const RowOrder& order_of(std::uint32_t job) const { return plan_.orders[plan_.order_of[job]]; }
  [[nodiscard]] const RowTest& test_of(std::size_t condition, std::uint32_t job) const {
    return plan_.tests[static_cast<std::size_t>(plan_.filters[condition][job])];
  }
  /// Whether any answer for this job depends on the moving attribute `name`.
  [[nodiscard]] bool depends_on(std::uint32_t job, const classad::Name& name) const;

  /// How many times the reference evaluator has had to take a pair by itself.
  [[nodiscard]] std::size_t reference_pairs() const { return deferred_.evaluations(); }

 private:
  /// Where the last batch of a condition ended, and how long it was.
  struct Stride {
    std::uint32_t end = 0;
    std::size_t length = 0;
  };

  const kernels::SlotSet& kernel_row(std::size_t condition, std::uint32_t job);
  void add_unless_cached(kernels::FilterId filter, std::vector<kernels::FilterId>& wanted) const;
  void work_ahead(std::size_t condition, std::uint32_t first_job);
  void compute_rows(std::vector<kernels::FilterId> wanted);
  void forget_rows();
  [[nodiscard]] std::optional<double> key_by_program(std::size_t index, Pair pair);
  [[nodiscard]] std::optional<std::uint32_t> call_for(const RowKey& key, std::uint32_t job);

  Budget budget_;
  Questions questions_;
  Binder binder_;
  Plan plan_;
  std::unique_ptr<kernels::Solver> solver_;
  MovingValues moving_;
  DeferredTerms deferred_;
  kernels::SlotSet all_slots_;
  kernels::SlotSet no_slots_;
  kernels::SlotSet open_;
  std::size_t reopenings_ = 0;
  std::size_t most_cached_rows_;
  std::vector<Stride> strides_;
  std::vector<const kernels::SlotSet*> cached_rows_;  // By filter.
  std::deque<kernels::SlotSet> rows_;                 // Those that are not empty.
  std::vector<kernels::Word> batch_;
};

}  // namespace updraft::plan
