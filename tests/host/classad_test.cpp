#include <fmt/core.h>
#include <gmock/gmock.h>

#include <fstream>

#include "host/classad/evaluator.hpp"
#include "host/classad/syntax/parser.hpp"
#include "host/classad/syntax/unparse.hpp"
#include "tests/support/command.hpp"
#include "tests/support/files.hpp"
#include "tests/support/json.hpp"

namespace updraft::classad {
namespace {

using ::testing::HasSubstr;
using testing::TempFile;

std::string value_of(std::string_view source, std::string_view my = "Unused = 0", Epoch now = Epoch{1000}) {
  const ads::AdList list = testing::read_text(my);
  Evaluator evaluator(now);
  return unparse(evaluator.evaluate(Expression(source).tree(), list.ad(0), Ad()));
}

std::string syntax_error_of(const std::string& source) {
  return testing::input_error_of([&] { return Expression(source, "START", {"pool.conf", 7}); });
}

std::string repeated(std::string_view piece, int times) {
  std::string text;
  for (int i = 0; i < times; ++i) text += piece;
  return text;
}

TEST(ClassAd, GivesHTCondorsAnswers) {
  std::ifstream corpus("tests/data/expressions.jsonl");
  int cases = 0;
  for (std::string line; std::getline(corpus, line);) {
    const auto expected = testing::Json::parse(line);
    if (expected["area"] == "scope-leak") continue;  // A fault of HTCondor's that we do not copy.
    const TempFile my(expected.value<std::string>("my"));
    const TempFile target(expected.value<std::string>("target"));
    const auto run =
        testing::updraft({"eval", "--json", "--my", my.path(), "--target", target.path(), "--", expected["expr"]});
    const auto got =
        run.status == 2 ? testing::Json::parse(R"({"type": "syntax-error"})") : testing::Json::parse(run.out);
    EXPECT_EQ(got["type"], expected["type"]) << line;
    EXPECT_EQ(got.value("value"), expected.value("value")) << line;
    ++cases;
  }
  EXPECT_GT(cases, 3900);
}

TEST(ClassAd, TakesTheTimeThatItIsGiven) {
  EXPECT_EQ(value_of("time() + CurrentTime + int(currentTime())"), "3000");
  EXPECT_EQ(value_of("CurrentTime", "CurrentTime = 5"), "5");
}

TEST(ClassAd, BindsASpacedElvisLoosely) {
  EXPECT_EQ(value_of("4 ?: 2 + 3"), "7");
  EXPECT_EQ(value_of("4 ? : 2 + 3"), "4");
}

TEST(ClassAd, GivesHTCondorsAnswersBeyondTheCorpus) {
  EXPECT_EQ(value_of("member({1}, 1)"), "error");
  EXPECT_EQ(value_of(R"(envV1ToV2("|A=1;2|B=3"))"), R"("A=1;2 B=3")");
  EXPECT_EQ(value_of("string(2.5 * relTime(100))"), R"("04:10")");
}

TEST(ClassAd, DrawsRandomNumbersThatCanBeReplayed) {
  EXPECT_EQ(value_of("random()"), value_of("random()"));
  EXPECT_NE(value_of("random()"), value_of("random()", "Unused = 0", Epoch{1001}));
  EXPECT_NE(value_of("random()", R"(Name = "a")"), value_of("random()", R"(Name = "b")"));
  EXPECT_EQ(value_of("random() == random()"), "false");
}

TEST(ClassAd, AbortsARunawayEvaluation) {
  std::string doubling = "A0 = 1\nS0 = \"0123456789abcdef\"\nL = {L, L}\n";
  for (int i = 1; i <= 60; ++i)
    doubling += fmt::format("A{0} = A{1} + A{1}\nS{0} = replaceAll(\".+\", S{1}, \"\\0\\0\")\n", i, i - 1);
  EXPECT_EQ(value_of("A10", doubling), "1024");
  EXPECT_EQ(value_of("size(S10)", doubling), "16384");
  for (const char* runaway : {"isError(A60)", "isError(S60)", "isError(L.x)"})
    EXPECT_EQ(value_of(runaway, doubling), "error") << runaway;
  EXPECT_EQ(value_of("isError(E)", "E = eval(\"E\")"), "error");
}

TEST(ClassAd, TakesLongChainsAndRefusesEndlessOnes) {
  EXPECT_EQ(value_of("0" + repeated(" + 1", 3000)), "3000");
  EXPECT_THAT(syntax_error_of("0" + repeated(" + 1", 100000)), HasSubstr("chains more than 4000 operators"));
  for (const char* opener : {"(", "{", "!", "f(", "a ?: ", "[a="}) {
    EXPECT_THAT(syntax_error_of(repeated(opener, 100000)), HasSubstr("nests more than 1000 deep"));
  }
}

TEST(ClassAd, PointsAtASyntaxError) {
  EXPECT_EQ(syntax_error_of("Dept = \"physics\""),
            "pool.conf:7: error: '=' assigns, so it cannot appear inside an expression\n"
            "    | START = Dept = \"physics\"\n"
            "    |              ^\n"
            "  remedy: compare with '==', or with '=?=' to respect case and get false for a missing attribute");
  EXPECT_THAT(syntax_error_of("a &&\n(b"), HasSubstr("pool.conf:8: error: expected ')', but the expression ends"));
  EXPECT_THAT(syntax_error_of("\x1b[2J"), HasSubstr("START = \\x1B[2J"));
}

}  // namespace
}  // namespace updraft::classad
