// The routes that only some kinds of clause take, each against the reference evaluator on ads made for it.
#include <fmt/format.h>

#include "host/plan/engine/matrix.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/files.hpp"

namespace updraft::plan {
namespace {

using kernels::SlotSet;
using testing::Dice;

constexpr classad::Epoch kSomeTime{7};

template <class Ad>
ads::AdList ads_of(std::size_t count, Ad ad) {
  std::string text;
  for (std::size_t index = 0; index < count; ++index) text += fmt::format("Index = {}\n{}\n\n", index, ad());
  return testing::read_text(text);
}

class Shortcuts : public testing::OnEachBackend {
 protected:
  /// Returns the matrix, so that the caller can see which route it took.
  std::unique_ptr<Matrix> expect_exact(const std::string& source, Side side, const MatchInputs& inputs, Budget budget) {
    const classad::Expression clause(source);
    auto matrix = std::make_unique<Matrix>(inputs, Questions{{{{side, clause}}}, {}}, engine(budget));
    for (std::uint32_t job = 0; job < inputs.jobs.size(); ++job) {
      const auto passes = [&](std::size_t slot) {
        const BySide<ads::ListedAd> pair{inputs.jobs.ad(job), inputs.slots.ad(static_cast<std::uint32_t>(slot))};
        return evaluator_.evaluate(clause.tree(), pair[side], pair[opposite(side)]).is_true();
      };
      EXPECT_EQ(matrix->passing(0, job, matrix->all_slots()), SlotSet::where(inputs.slots.size(), passes))
          << source << ", job " << job;
    }
    return matrix;
  }

 private:
  classad::Evaluator evaluator_{kSomeTime};
};
UPDRAFT_ON_EACH_BACKEND(Shortcuts);

/// Mostly positive. One in `oddness` is something that a proof of monotony must mind.
std::string amount(Dice& dice, std::size_t oddness) {
  if (dice.one_in(oddness))
    return dice.pick({"0", "-3", "-0.0", "undefined", "error", R"("7")", "true", R"(real("NaN"))", "1e999", "1e308"});
  return fmt::format("{}{}", 1 + dice.below(60), dice.pick({"", "", "", ".1"}));
}

TEST_P(Shortcuts, TurnMonotoneClausesIntoThresholds) {
  std::size_t turned = 0;
  for (std::uint64_t seed = 0; seed < testing::seeds(12); ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const auto oddness = dice.pick<std::size_t>({4, 20, 60, 100'000});
    const auto two = [&](const char* first, const char* second, std::string value) {
      return fmt::format("{} = {}\n{} = {}", first, amount(dice, oddness), second, value);
    };
    const ads::AdList jobs = ads_of(24, [&] { return two("Work", "Cores", dice.pick({"1", "4", "-2"})); });
    const ads::AdList slots = ads_of(20, [&] { return two("Speed", "Hours", amount(dice, oddness)); });
    for (const char* clause :
         {"Work / Speed < Hours / 9", "Work * 1.1 / Speed >= Hours / 9.0", "Speed / Work > 1",
          "Speed - Work * Hours < 0", "!(Work * -Speed + Hours <= -500)", "Work * Speed <= 8 * Cores * Hours",
          "Work + Speed < 50 || Hours > 40", "(Hours > 30 ? Work + Speed : Work) < Hours",
          "Work * (Speed - 30) < Hours", "(Work - Speed) * Work < 99", "Work % Speed < 5",
          "Work + Speed < 70 && Work > Hours", "floor(Work / Speed * 3) < 2"}) {
      const MatchInputs inputs{jobs, slots, kSomeTime};
      const std::size_t plain = expect_exact(clause, Side::kJob, inputs, {})->plan().problem.instructions.size();
      const auto matrix = expect_exact(clause, Side::kJob, inputs, {.numbers_worth_a_threshold = 2});
      turned += matrix->plan().problem.instructions.size() != plain ? 1U : 0U;
    }
  }
  EXPECT_GT(turned, 30U);
}

TEST_P(Shortcuts, LookItemsUpAsTheReferenceEvaluatorComparesThem) {
  const auto ads_with = [](std::vector<const char*> values, std::vector<const char*> odd) {
    values.insert(values.end(), odd.begin(), odd.end());
    return ads_of(values.size(), [&, next = values.begin()]() mutable { return fmt::format("Own = {}", *next++); });
  };
  const std::vector<const char*> texts = {R"("a")",     R"("A")",    R"("b")", R"("")",      R"("a b")",
                                          R"(" b,,A")", R"("a, b")", R"(",")", R"("b,a,b")", R"("ab:c")"};
  const ads::AdList slots = ads_with(texts, {"1", "undefined"});
  const ads::AdList strings = ads_with(texts, {});
  const ads::AdList mixed = ads_with(texts, {"1", "undefined", "error", R"(real("NaN"))", "{1}"});
  std::vector<std::string> clauses = {"TARGET.Own == MY.Own", "MY.Own =?= TARGET.Own"};
  for (const char* function : {"stringListMember", "stringListIMember", "stringListsIntersect", "stringListSubsetMatch",
                               "stringListISubsetMatch"}) {
    for (const char* separators : {"", R"(, ",")", R"(, "")", R"(, "A:")", ", undefined"}) {
      for (const char* operands : {"TARGET.Own, MY.Own", "MY.Own, TARGET.Own"})
        clauses.push_back(fmt::format("{}({}{})", function, operands, separators));
    }
  }
  std::size_t looked_up = 0;
  for (const std::string& clause : clauses) {
    const auto matrix = expect_exact(clause, Side::kJob, {strings, slots, kSomeTime}, {.strings_worth_an_index = 1});
    looked_up += matrix->test_of(0, 0).deferred.size();
    expect_exact(clause, Side::kJob, {mixed, slots, kSomeTime}, {0, 0});
    for (const char* use : {"{}", "({}) =?= false", "isUndefined({})", "isError({})"})
      expect_exact(fmt::format(fmt::runtime(use), clause), Side::kJob, {mixed, slots, kSomeTime}, {});
  }
  EXPECT_EQ(looked_up, 34U);
}

TEST_P(Shortcuts, ReadRowsOfBitsOfAnyLength) {
  Dice dice(1);
  const ads::AdList jobs = ads_of(9, [&] { return fmt::format(R"(Tool = "{}")", dice.below(9)); });
  for (const std::size_t count : {1U, 64U, 65U, 300U, 700U}) {
    const ads::AdList slots =
        ads_of(count, [&] { return fmt::format(R"(Has = "{},t{}")", dice.below(9), dice.below(99999)); });
    EXPECT_EQ(expect_exact("stringListMember(Tool, Has)", Side::kJob, {jobs, slots, kSomeTime}, {})->reference_pairs(),
              0U);
  }
}

std::string slot_with_devices(Dice& dice, std::size_t oddness) {
  std::string ad = fmt::format("Least = {}\n", dice.below(2));
  std::vector<std::string> elements;
  for (std::size_t left = dice.below(4); left > 0; --left) {
    const std::string name = fmt::format("GPU_{}", dice.below(100) * 4 + left);
    const char* odd = dice.pick({"undefined", "Least", R"("8")", R"(real("NaN"))", "8.0", "8.0000000000000018"});
    const std::string device =
        fmt::format(R"([Id = "{}"; Capability = {}{}])", name, dice.one_in(oddness) ? odd : dice.pick({"7", "8"}),
                    dice.pick({"", "; Fast = true"}));
    ad += fmt::format("{} = {}\n", name, dice.one_in(4 * oddness) ? "3" : device);
    elements.push_back(dice.one_in(oddness) ? device : name);
  }
  if (dice.one_in(oddness)) return ad + dice.pick({"Other = 1", "Available = 1", "Available = undefined"});
  return ad + fmt::format("Available = {{{}}}", fmt::join(elements, ","));
}

TEST_P(Shortcuts, CountDevicesByTheirKinds) {
  for (std::uint64_t seed = 0; seed < testing::seeds(20); ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const std::size_t oddness = seed == 0 ? 100'000 : 8;
    const char* odd =
        dice.pick({R"(Id == "GPU_9")", "size(MY) > 2", "size(Available) > 1", "true\nGPU_5 = [Capability = 9]",
                   "true\nAvailable = {[Capability = 9]}", R"(MY["Fast"])", "Capability > Least + 7"});
    const ads::AdList jobs = ads_of(12, [&] {
      return fmt::format("Wanted = {}\nRequire = {}", dice.below(3),
                         dice.one_in(oddness) ? odd
                                              : dice.pick({"Capability > 8", "Capability >= 8 && Fast",
                                                           "Capability =?= 8", "undefined"}));
    });
    const ads::AdList slots = ads_of(60, [&] { return slot_with_devices(dice, oddness); });
    const MatchInputs inputs{jobs, slots, kSomeTime};
    for (const Budget budget : {Budget(), Budget{0, 0}}) {
      expect_exact("countMatches(TARGET.Require, MY.Available) >= TARGET.Wanted", Side::kSlot, inputs, budget);
      expect_exact("countMatches(Require, Available) == Wanted", Side::kJob, inputs, budget);
      const auto matrix =
          expect_exact("countMatches(MY.Require, TARGET.Available) == Wanted", Side::kJob, inputs, budget);
      EXPECT_TRUE(seed > 0 || matrix->reference_pairs() < jobs.size() * slots.size() / 2);
    }
  }
}

/// For the expected values, each of these clauses is known to be false before any program runs.
TEST_P(Shortcuts, LeaveUnexpectedValuesToTheReferenceEvaluator) {
  const ads::AdList jobs = ads_of(1, [] { return "Wanted = 20"; });
  ads::AdList slots = ads_of(1, [] { return "Other = 1"; });
  slots.add_moving("Free", {1});
  double free = 0;
  const Amend amend = [&](Side side, std::uint32_t, classad::AmendedAd& ad) {
    if (side == Side::kSlot) ad.set("Free", free > 9 ? classad::Value::real(free) : classad::Value::integer(5));
  };
  for (const char* clause : {"Free > Wanted", "isReal(Free)"}) {
    Matrix matrix({jobs, slots, kSomeTime}, {{{{Side::kJob, classad::Expression(clause)}}}, {}}, engine(),
                  {amend, {{Side::kSlot, slots.column("Free"), classad::Type::kInteger, 0, 9}}});
    for (const double value : {5.0, 20.5, 5.0}) {
      matrix.move(0, 1, free = value);
      EXPECT_EQ(matrix.any_passing(0, 0, matrix.all_slots()), value > 9) << clause;
    }
  }
}

/// Whether a match list is kept goes by this, so it must not depend on the route or on the other jobs.
TEST_P(Shortcuts, StillTellThatAJobDependsOnWhatMoves) {
  ads::AdList jobs = ads_of(3, [] { return "Other = 1"; });
  const ads::AdList slots = ads_of(2, [] { return "Other = 1"; });
  jobs.add_moving("Used", {1, 1, 1});
  for (const char* source : {"Index < 9 || Used < 5", "Index < 1 || pow(Used, 2) < 5", "!(Index > 9 && Used < 5)"}) {
    const SidedExpression part{Side::kJob, classad::Expression(source)};
    for (const Questions& questions : {Questions{{{part}}, {}}, Questions{{{}}, {{part, KeyKind::kRank}}}}) {
      const Matrix matrix({jobs, slots, kSomeTime}, questions, engine(),
                          {{}, {{Side::kJob, jobs.column("Used"), classad::Type::kReal, 0, 9}}});
      EXPECT_TRUE(matrix.depends_on(0, "Used")) << source;
    }
  }
}

TEST_P(Shortcuts, DropAClauseThatBothAdsHave) {
  Dice dice(1);
  const ads::AdList jobs = ads_of(9, [&] {
    return fmt::format("Wanted = {}\nRequirements = {}", dice.below(9),
                       dice.pick({"Memory >= Wanted", "Memory > Wanted"}));
  });
  const ads::AdList slots =
      ads_of(9, [&] { return fmt::format("Memory = {}\nRequirements = Wanted <= Memory", dice.below(9)); });
  const Matrix matrix({jobs, slots, kSomeTime}, {{requirements()}, {}}, engine());
  EXPECT_EQ(matrix.plan().problem.programs.size(), 2U);
}

}  // namespace
}  // namespace updraft::plan
