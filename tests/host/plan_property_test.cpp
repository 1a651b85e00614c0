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
  return std::array{Budget(), Budget(), Budget{12, 40, 64, 64, 1}, Budget{0, 0, 0, 0}}[seed / 7 % 4];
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

TEST_P(Routes, LookTextsUpAsTheReferenceEvaluatorComparesThem) {
  const auto ads_with = [](std::initializer_list<const char*> values) {
    std::string text;
    for (const char* value : values) text.append("Own = ").append(value).append("\n\n");
    return testing::read_text(text);
  };
  const ads::AdList slots = ads_with({R"("a")", R"("A")", R"("b")", R"("")", R"("a b")", R"("a")", "1", "undefined"});
  const ads::AdList texts = ads_with({R"("a")", R"("B")", R"("")", R"("a b")", R"(" b,,A")", R"("c")"});
  const ads::AdList mixed = ads_with({R"("a")", "1", "undefined", "error", R"(real("NaN"))", "{1}"});
  classad::Evaluator evaluator(kNow);
  for (const char* source : {"TARGET.Own == MY.Own", "MY.Own =?= TARGET.Own", "stringListMember(TARGET.Own, MY.Own)",
                             "stringListIMember(TARGET.Own, MY.Own)"}) {
    const classad::Expression clause(source);
    for (const auto& [jobs, budget] :
         {std::pair(&texts, Budget{.strings_worth_an_index = 1}), std::pair(&texts, Budget()),
          std::pair(&mixed, Budget()), std::pair(&mixed, Budget{0, 0})}) {
      Matrix matrix({*jobs, slots, kNow}, {{{{Side::kJob, clause}}}, {}}, engine(budget));
      EXPECT_TRUE(budget.strings_worth_an_index > 1 || !matrix.test_of(0, 0).deferred.empty()) << source;
      for (std::uint32_t job = 0; job < jobs->size(); ++job) {
        const auto passes = [&](std::size_t slot) {
          return evaluator.evaluate(clause.tree(), jobs->ad(job), slots.ad(static_cast<std::uint32_t>(slot))).is_true();
        };
        EXPECT_EQ(matrix.passing(0, job, matrix.all_slots()), SlotSet::where(slots.size(), passes)) << source << job;
      }
    }
  }
}

/// The ads have no value of `A` that the plan may use. Each is given its own only when a pair is evaluated.
TEST_P(Routes, EqualTheReferenceEvaluatorWithValuesThatMove) {
  const Questions questions = searching_questions();
  const auto value_at = [](std::uint32_t index) { return classad::Value::integer(index % 3); };
  std::size_t reference_pairs = 0;
  for (std::uint64_t seed = 2'000'000; seed < 2'000'000 + testing::seeds(150); ++seed) {
    RandomInputs random(seed);
    const Side side = seed % 2 == 0 ? Side::kJob : Side::kSlot;
    BySide<ads::AdList> lists{random.match_inputs().jobs.copy(), random.match_inputs().slots.copy()};
    std::vector<ads::Code> codes = ads::all_indices(lists[side].size());
    for (ads::Code& code : codes) code = code % 3 + 1;
    lists[side].add_moving("A", codes);
    random.list(side).add("A", codes, std::array{value_at(0), value_at(1), value_at(2)});
    Matrix matrix({lists.job, lists.slot, kNow}, questions, engine(budget_for(seed)),
                  [&](Side own, std::uint32_t index, classad::AmendedAd& ad) {
                    if (own == side) ad.set("A", value_at(index));
                  });
    for (std::uint32_t job = 0; job < lists.job.size(); ++job) {
      const SlotSet& all = matrix.all_slots();
      ASSERT_EQ(matrix.passing(Matrix::kMatches, job, all), random.passing(requirements(), job)) << seed;
      ASSERT_TRUE(same_order(matrix.ranked(job, all), random.ranked(questions.keys, job, all))) << seed;
    }
    reference_pairs += matrix.reference_pairs();
  }
  EXPECT_GT(reference_pairs, 1000U);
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
