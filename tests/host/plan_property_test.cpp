// Every route and back end against the reference evaluator, on random expressions and ads.
#include <algorithm>

#include "host/plan/autocluster/autoclusters.hpp"
#include "host/plan/engine/best_matches.hpp"
#include "host/plan/engine/ranking.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/files.hpp"
#include "tests/support/random_ads.hpp"

namespace updraft::plan {
namespace {

using kernels::Ranked;
using kernels::SlotSet;

constexpr classad::Epoch kNow{7};

/// Both ranks, and conditions that tell apart what a match lumps together.
Questions searching_questions() {
  const auto of_job = [](const char* source) { return SidedExpression{Side::kJob, classad::Expression(source)}; };
  return {{requirements(),
           {of_job("isUndefined(Rank)")},
           {of_job("isError(Rank)")},
           {of_job("isInteger(Rank)")},
           {of_job("isBoolean(Rank)")},
           {of_job("!isString(Rank)")},
           {of_job("Rank % 2")}},
          {job_rank(), {{Side::kSlot, classad::Expression("MY.Rank")}, KeyKind::kKnobRank}}};
}

class RandomInputs {
 public:
  explicit RandomInputs(std::uint64_t seed)
      : random_(seed), job_text_(random_.ads(1 + seed % 17)), slot_text_(random_.ads(1 + seed % 13)) {}

  [[nodiscard]] MatchInputs match_inputs() const { return {jobs_, slots_, kNow}; }
  [[nodiscard]] ads::AdList& list(Side side) { return side == Side::kJob ? jobs_ : slots_; }
  [[nodiscard]] std::string text() const { return "JOBS\n" + job_text_ + "SLOTS\n" + slot_text_; }

  SlotSet passing(const Condition& condition, std::uint32_t job) {
    return SlotSet::where(slots_.size(), [&](std::size_t slot) {
      return std::ranges::all_of(
          condition, [&](const auto& part) { return value(part, job, static_cast<std::uint32_t>(slot)).is_true(); });
    });
  }

  std::vector<Ranked> ranked(const std::vector<SortKey>& keys, std::uint32_t job, const SlotSet& slots) {
    std::vector<Ranked> order;
    slots.for_each([&](std::uint32_t slot) {
      Ranked& entry = order.emplace_back(Ranked{.slot = slot});
      for (std::size_t i = 0; i < keys.size(); ++i)
        entry.keys[i] = key_of(value(keys[i].source, job, slot), keys[i].kind);
    });
    std::ranges::sort(order, kernels::Precedes());
    return order;
  }

 private:
  classad::Value value(const SidedExpression& source, std::uint32_t job, std::uint32_t slot) {
    const BySide<ads::ListedAd> pair{jobs_.ad(job), slots_.ad(slot)};
    return evaluator_.evaluate(source.expression.tree(), pair[source.side], pair[opposite(source.side)]);
  }

  testing::RandomAds random_;
  std::string job_text_;
  std::string slot_text_;
  ads::AdList jobs_ = testing::read_text(job_text_);
  ads::AdList slots_ = testing::read_text(slot_text_);
  classad::Evaluator evaluator_{kNow};
};

bool same_key(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

bool same_order(const std::vector<Ranked>& left, const std::vector<Ranked>& right) {
  return std::ranges::equal(left, right, [](const Ranked& a, const Ranked& b) {
    return a.slot == b.slot && std::ranges::equal(a.keys, b.keys, same_key);
  });
}

/// The usual routes, tables only where they are tiny, and no tables or kept rows at all.
Budget budget_for(std::uint64_t seed) {
  return std::array{Budget(), Budget(), Budget{12, 40, 64, 64, 1, 1}, Budget{0, 0, 0, 0}}[seed / 7 % 4];
}

/// Which routes the random markets took, so that the test cannot pass by avoiding one.
struct Coverage {
  std::map<kernels::Op, std::size_t> instructions;
  std::size_t shared = 0;
  std::size_t reference_pairs = 0;
  std::size_t matches = 0;

  void add(const Matrix& matrix) {
    for (const kernels::Instruction& step : matrix.plan().problem.instructions) ++instructions[step.op];
    shared += matrix.plan().problem.shared_tests.size();
    reference_pairs += matrix.reference_pairs();
  }
};

/// What is expected is a number of this type from -2 to 9.
classad::Value mostly_expected(testing::Dice& dice, classad::Type type) {
  const double number =
      dice.one_in(12) ? dice.pick({10.0, 1e18, 0.5, std::nan("")}) : static_cast<double>(dice.below(12)) - 2;
  const bool is_integer = type == classad::Type::kInteger && number == std::floor(number);
  return is_integer ? classad::Value::integer(classad::truncate(number)) : classad::Value::real(number);
}

/// Through each way of asking that moving numbers have.
void expect_present_answers(Matrix& matrix, RandomInputs& random, std::uint32_t job) {
  const SlotSet& all = matrix.all_slots();
  const Questions& questions = matrix.questions();
  for (std::size_t condition = 0; condition < questions.conditions.size(); ++condition) {
    const SlotSet expected = random.passing(questions.conditions[condition], job);
    ASSERT_EQ(matrix.passing(condition, job, all), expected);
    SlotSet left = matrix.kernels_passing(condition, job, all);
    ASSERT_TRUE(matrix.keep_passing_in_kernels(condition, job, left) ? left == expected : expected.is_within(left));
    ASSERT_FALSE(all.any_of([&](std::uint32_t slot) {
      return matrix.passes_by_programs(condition, {job, slot}) == !expected.contains(slot);
    }));
  }
  const std::vector<Ranked> order = random.ranked(questions.keys, job, all);
  ASSERT_TRUE(same_order(matrix.ranked(job, all), order));
  const auto by_programs = [&](const Ranked& entry) {
    return matrix.keyed_by_programs({job, entry.slot}).value_or(entry);
  };
  ASSERT_TRUE(same_order(base::mapped(order, by_programs), order));
  const SlotSet matching = random.passing(requirements(), job);
  const auto best = base::mapped(random.ranked(questions.keys, job, matching), &Ranked::slot);
  ASSERT_EQ(matrix.top_of_one(job, matching, kernels::kMaxTop).value_or(best), best);
}

using Routes = testing::OnEachBackend;
UPDRAFT_ON_EACH_BACKEND(Routes);

TEST_P(Routes, EqualTheReferenceEvaluator) {
  const Questions questions = searching_questions();
  Coverage coverage;
  for (std::uint64_t seed = 0; seed < testing::seeds(400); ++seed) {
    RandomInputs random(seed);
    Matrix matrix(random.match_inputs(), questions, engine(budget_for(seed)));
    Ranking ranking(matrix);
    const SlotSet& all = matrix.all_slots();
    for (std::uint32_t job = 0; job < random.match_inputs().jobs.size(); ++job) {
      const auto where = [&] {
        return "seed " + std::to_string(seed) + ", job " + std::to_string(job) + '\n' + random.text();
      };
      for (std::size_t condition = 0; condition < questions.conditions.size(); ++condition) {
        ASSERT_EQ(matrix.passing(condition, job, all), random.passing(questions.conditions[condition], job))
            << "condition " << condition << ", " << where();
      }
      ASSERT_TRUE(same_order(matrix.ranked(job, all), random.ranked(questions.keys, job, all))) << where();
      const SlotSet matching = matrix.passing(Matrix::kMatches, job, all);
      if (matching.empty()) continue;
      const Ranking::Slots order = ranking.best_first(job, matching, all, 1);
      const auto best = std::ranges::find_if(order.all, [&](std::uint32_t slot) { return matching.contains(slot); });
      ASSERT_EQ(*best, random.ranked(questions.keys, job, matching).front().slot) << where();
      coverage.matches += matching.size();
    }
    coverage.add(matrix);
  }
  EXPECT_EQ(coverage.instructions.size(), static_cast<std::size_t>(kernels::Op::kWideShiftRightUnsigned) + 1);
  EXPECT_GT(std::min({coverage.shared, coverage.reference_pairs, coverage.matches}), 1000U);
}

/// The ads have no value of `A` that the plan may use. It is told the values as they move, and some are not as
/// expected.
TEST_P(Routes, EqualTheReferenceEvaluatorWithValuesThatMove) {
  const Questions questions = searching_questions();
  std::size_t reference_pairs = 0;
  std::size_t followed = 0;
  for (std::uint64_t seed = 2'000'000; seed < 2'000'000 + testing::seeds(150); ++seed) {
    RandomInputs random(seed);
    testing::Dice dice(seed);
    const Side side = seed % 2 == 0 ? Side::kJob : Side::kSlot;
    const classad::Type type = dice.pick({classad::Type::kInteger, classad::Type::kReal});
    BySide<ads::AdList> lists{random.match_inputs().jobs.copy(), random.match_inputs().slots.copy()};
    const auto codes =
        base::mapped(ads::all_indices(lists[side].size()), [](std::uint32_t ad) { return (ad + 1) % 4; });
    std::array<classad::Value, 3> values;
    lists[side].add_moving("A", codes);
    const Amend amend = [&](Side own, std::uint32_t ad, classad::AmendedAd& amended) {
      if (own == side && codes[ad] != ads::kAbsent) amended.set("A", values.at(codes[ad] - 1));
    };
    Matrix matrix({lists.job, lists.slot, kNow}, questions, engine(budget_for(seed)),
                  {amend, {{side, lists[side].column("A"), type, -2, 9}}});
    for (std::uint32_t job = 0; job < lists.job.size(); ++job) {
      for (ads::Code code = 1; code <= values.size(); ++code) {
        if (job > 0 && dice.one_in(2)) continue;
        values.at(code - 1) = mostly_expected(dice, type);
        matrix.move(0, code, values.at(code - 1).as_real());
      }
      random.list(side).add("A", codes, values);
      ASSERT_NO_FATAL_FAILURE(expect_present_answers(matrix, random, job)) << seed << '\n' << random.text();
    }
    reference_pairs += matrix.reference_pairs();
    followed += matrix.plan().moving_operands.size();
  }
  EXPECT_GT(reference_pairs, 1000U);
  EXPECT_GT(followed, 30U);
}

TEST_P(Routes, GiveEachAutoclusterTheBestMatchesOfAllItsJobs) {
  const Questions questions = plain_match();
  std::size_t folded = 0;
  for (std::uint64_t seed = 1'000'000; seed < 1'000'000 + testing::seeds(300); ++seed) {
    RandomInputs random(seed);
    const MatchInputs match_inputs = random.match_inputs();
    kernels::Workers workers(2);
    const EquivalenceClasses clusters = autoclusters(match_inputs, questions, {}, workers).classes;
    const ads::AdList representatives = match_inputs.jobs.select(clusters.firsts());
    Matrix matrix({representatives, match_inputs.slots, kNow}, questions, engine(budget_for(seed)));
    const std::size_t k = seed % 3 == 0 ? SIZE_MAX : 3;
    const auto picks = best_matches(matrix, clusters.class_of(), k);
    for (std::uint32_t job = 0; job < match_inputs.jobs.size(); ++job) {
      std::vector<Ranked> expected = random.ranked(questions.keys, job, random.passing(requirements(), job));
      expected.resize(std::min(k, expected.size()));
      const auto same = [](const Pick& pick, const Ranked& entry) {
        return pick.slot == entry.slot && same_key(pick.key, entry.keys[0]);
      };
      ASSERT_TRUE(std::ranges::equal(picks[job], expected, same)) << "seed " << seed << ", job " << job << '\n'
                                                                  << random.text();
    }
    folded += match_inputs.jobs.size() - clusters.size();
  }
  EXPECT_GT(folded, 50U);
}

}  // namespace
}  // namespace updraft::plan
