#include "host/ads/reader.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <thread>

#include "host/classad/syntax/unparse.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/files.hpp"

namespace updraft::ads {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::read_text;
using Attributes = std::map<std::string, std::string>;

std::vector<Attributes> contents(const AdList& list) {
  std::vector<Attributes> all(list.size());
  for (std::uint32_t index = 0; index < list.size(); ++index) {
    for (const classad::Name& name : list.ad(index).names()) {
      all[index][base::lower(name.spelling())] = unparse(*list.ad(index).find(name));
    }
  }
  return all;
}

std::string error_of(std::string_view content, std::size_t threads = 1) {
  return testing::input_error_of([&] {
    const AdList list = read_text(content, threads);
    static_cast<void>(contents(list));
    if (!list.faults().empty()) throw base::InputError(list.faults().front().fault->diagnostic);
  });
}

TEST(Reader, ReadsTheSameAdsFromAllFourForms) {
  for (const std::string base : {"tests/data/formats/slots.", "tests/data/formats/jobs."}) {
    const auto read = [&](const char* form) {
      std::vector<Attributes> ads = contents(testing::read_file(base + form, 2));
      // The four were saved one after another.
      for (Attributes& ad : ads)
        std::erase_if(
            ad, [](const auto& entry) { return entry.first == "servertime" || entry.first == "lastrejmatchtime"; });
      return ads;
    };
    ASSERT_GE(read("long").size(), 3U);
    EXPECT_EQ(read("new"), read("long"));
    EXPECT_EQ(read("json"), read("long"));
    EXPECT_EQ(read("xml"), read("long"));
  }
}

TEST(Reader, TakesFilesAsPeopleSaveThem) {
  const std::vector<Attributes> expected = {{{"a", "1"}, {"b", R"("x\\y")"}},
                                            {{"a", "2"}, {"c", "{ a + 1,undefined }"}}};
  for (const char* content : {
           "A = 1\nB = \"x\\y\"\n\nA = 2\nC = {a + 1, undefined}\n\n",
           "\xEF\xBB\xBF"
           "A = 1\r\nB = \"x\\y\"\r\n\r\nA = 2\r\nC = {a + 1, undefined}",
           "A = 1\rB = \"x\\y\"\r\rA = 2\rC = {a + 1, undefined}\r",
           "\n\n  a=1  \n\tB\t=\t\"x\\y\"\n \t\n\n\n# a note\nA = 2\n'C' = {a + 1, undefined}\n",
           "-- Schedd: ap1 : <10.0.0.1:9618?a=b>\nA = 1\nB = \"x\\y\"\n*** Offset = 0\nA = 2\nC = {a + 1, "
           "undefined}\n*** Offset = 9\n",
           R"({ [A = 1; B = "x\\" "y"], /* ] */ [ 'A' = 2;; C = {a + 1, undefined}; ] })",
           "[A = 1; // one; \n B = \"x\\\\y\"]\r\n[A = 2; C = {a + 1, undefined}]",
           R"(-- Schedd: ap1 : <10.0.0.1:9618>
<?xml version="1.0"?><classads><c><a n="A"><i> 1 </i></a><a n="B"><s>x\\y</s></a></c></classads>
<?xml version="1.0"?><classads><c><a n="a"><i>2</i></a><a n="C"><l><e>a + 1</e><un/></l></a></c></classads>)",
           "# Saved today.\n"
           R"([{"A": 1, "B": "x\\y"}] [{"A": 2, "C": ["\/Expr(a + 1)\/", null]}])",
           "\xEF\xBB\xBF{\"A\": 1, \"B\": \"x\\u005cy\"}\n{\"A\": 2, \"C\": \"\\/Expr({a + 1, undefined})\\/\"}\n",
       }) {
    EXPECT_EQ(contents(read_text(content)), expected) << content;
  }
  for (const char* nothing :
       {"", "\n\n", "All queues are empty\n", "<classads>\n</classads>", "[]", "[\n]\n", "{\n}\n"})
    EXPECT_TRUE(read_text(nothing).empty());
}

TEST(Reader, TellsJsonStringsFromExpressions) {
  EXPECT_THAT(contents(read_text(R"({"A": "/Expr(b)/", "B": 2.0, "C": 9007199254740993, "D": {"e f": "\u00e9"}})")),
              ElementsAre(Attributes{{"a", R"("/Expr(b)/")"},
                                     {"b", "2.000000000000000E+00"},
                                     {"c", "9007199254740993"},
                                     {"d", R"([ 'e f' = "\303\251" ])"}}));
}

TEST(Reader, TakesXmlsEscapesAndRareValues) {
  EXPECT_THAT(
      contents(read_text(R"(<classads><c><a n="A"><s>"&lt;é&amp;\"\n</s></a><a n="B"><s> </s></a><a n="C"><r>2</r></a>
                                    <a n="D"><c><a n="e f"><er/></a></c></a><a n="E"><r>-INF</r></a></c></classads>)")),
      ElementsAre(Attributes{{"a", R"("\"<\303\251&\"\n")"},
                             {"b", R"(" ")"},
                             {"c", "2.000000000000000E+00"},
                             {"d", "[ 'e f' = error ]"},
                             {"e", R"-(real("-INF"))-"}}));
}

TEST(Reader, ReadsGzip) {
  const std::string plain = testing::content_of("tests/data/formats/slots.long");
  const std::string packed = testing::content_of("tests/data/formats/slots.long.gz");
  EXPECT_EQ(contents(read_text(packed, 2)), contents(read_text(plain)));
  EXPECT_THAT(error_of(packed.substr(0, packed.size() / 2)), HasSubstr("this gzip file is cut off"));
}

TEST(Reader, NamesTheLineAndCauseOfAFault) {
  const std::vector<std::pair<std::string, std::string>> faults = {
      {"A = 1\nslot1@host LINUX X86_64\n", ":2: error: this line is not of the form 'Name = value'"},
      {"A = 1\nmy name = 2\n", ":2: error: what stands before '=' is not an attribute's name"},
      {"A = 1\n\nA = \n", ":3: error: this attribute has no value"},
      {"A = 1\n\nA = 1 2\n", ":3: error: expected an operator"},
      {"A = 1\nB = \"cut off", ":2: error: the file is cut off in this line"},
      {"Name = \"a\"\nName = \"b\"\n", ":2: error: this ad has a second Name"},
      {"{\n[A = 1],\n[A = 2; B]\n}", ":3: error: this attribute is not of the form"},
      {"{\n[A = 1],\n[A = (2\n+ ]", ":3: error: the ad that starts here never ends"},
      {"{\n[A = 1],\n[A = 2\n+ * 3]}", ":4: error: expected a value"},
      {"[\n{\"A\": 1},\n{\"A\": 2}\n", ":1: error: the list of ads that starts here never ends"},
      {"[\n{\"A\": 1},\n{\"A\": 2,\n\"B\": tru}]", ":4: error: malformed JSON"},
      {R"([{"A": 1 "B": 2}])", ":1: error: malformed JSON"},
      {R"([{"A": ["\/Expr(1, 2)\/"]}])", ":1: error: expected an operator"},
      {"<html></html>", ": error: this XML has no <classads>"},
      {"<classads>\n<c><a n=\"A\"><i>1", ":2: error: malformed XML"},
      {"<classads><c>\n<a n=\"A\"><x/></a></c></classads>", ":2: error: this attribute has no value"},
      {"Name   OpSys  Arch\n\nslot1  LINUX  X86_64\n",
       ":1: error: this line is not of the form 'Name = value': it looks like a table"},
      {"A = 1\nB = 2\nC = 3\nD = 4\nE = 5\n\nA = 1\nB = 2", ":8: error: the file is cut off"},
      {std::string("\xFF\xFE"
                   "A\0",
                   4),
       ": error: this is not plain text"},
  };
  for (const auto& [content, message] : faults) EXPECT_THAT(error_of(content), HasSubstr(message));
  EXPECT_THAT(error_of("x\nA = 1\ny\n"), AllOf(HasSubstr(":1: error"), HasSubstr(":3: error")));
}

TEST(Reader, ParsesOnlyWhatIsUsed) {
  const AdList list = read_text("A = 1\nB = ) oops\n");
  EXPECT_EQ(unparse(*list.ad(0).find("a")), "1");
}

TEST(Reader, WarnsOfARedefinitionAndTakesTheLastValue) {
  const testing::TempFile file("A = 1\nB = 1\n\nA = 1\nB = 2\na = 3\nB = 1\n\nA = 3\n\n");
  kernels::Workers workers(1);
  base::Diagnostics warnings;
  const AdList list(read_ads({&file.path(), 1}, workers, warnings));
  EXPECT_THAT(contents(list), ElementsAre(Attributes{{"a", "1"}, {"b", "1"}}, Attributes{{"a", "3"}, {"b", "1"}},
                                          Attributes{{"a", "3"}}));
  ASSERT_EQ(warnings.size(), 1U);
  EXPECT_EQ(warnings[0].where.line, 6U);
  EXPECT_EQ(warnings[0].cause, "this ad sets A again, and the last value counts (2 such lines in this file)");
}

/// Ads that mostly repeat their neighbours, large enough to be read in parts and in several blocks.
struct LargeFile {
  std::vector<Attributes> ads;
  std::string text;
  std::size_t lines = 0;

  explicit LargeFile(std::uint64_t seed, std::size_t count = 1500) {
    testing::Dice dice(seed);
    Attributes ad;
    while (ads.size() < count) {
      for (int change = 0; change < 3; ++change) {
        const std::string name = std::string(1 + dice.below(30), 'n');
        ad[name] = dice.one_in(4000) ? '"' + std::string(200'000, 'x') + '"' : std::to_string(dice.below(30));
        if (dice.one_in(3) && ad.size() > 1) ad.erase(name);
      }
      for (const auto& [name, value] : ad) text += fmt::format("{} = {}\n", name, value);
      text += '\n';
      lines += ad.size() + 1;
      ads.push_back(ad);
    }
  }
};

TEST(Reader, GivesOneResultForAnyNumberOfThreads) {
  for (const std::size_t threads : {1U, 2U, 7U}) {
    const LargeFile file(threads);
    EXPECT_EQ(contents(read_text(file.text, threads)), file.ads);
    EXPECT_THAT(error_of(file.text + "oops\n", threads), HasSubstr(fmt::format(":{}: error", file.lines + 1)));
    EXPECT_THAT(error_of(file.text + "N = )\n", threads), HasSubstr(fmt::format(":{}: error", file.lines + 1)));
  }
}

TEST(Reader, TakesLargeFilesOfEveryFormInBlocks) {
  const LargeFile file(3);
  std::string json;
  std::string new_form;
  std::string xml;
  for (std::size_t index = 0; index < file.ads.size(); ++index) {
    const bool starts_list = index % 100 == 0;
    const std::string heading = fmt::format("\n-- Schedd: ap{} : <10.0.0.1:9618>\n", index);
    if (starts_list) json += (index > 0 ? "]" : "") + heading + '[';
    if (starts_list) xml += (index > 0 ? "</classads>" : "") + heading + "<?xml version=\"1.0\"?>\n<classads>";
    std::vector<std::string> fields;
    new_form += "/* [ */ [";
    xml += "<c>";
    for (const auto& [name, value] : file.ads[index]) {
      fields.push_back(fmt::format(R"("{}": {})", name, value));
      new_form += fmt::format("{} = {};", name, value);
      xml += fmt::format(R"(<a n="{}"><e>{}</e></a>)", name, value);
    }
    json += fmt::format("{{{}}},\n", fmt::join(fields, ","));
    new_form += "]\n";
    xml += "</c>\n";
  }
  for (const std::string& text : {json + ']', new_form, xml + "</classads>"}) {
    for (const std::size_t threads : {1U, 5U}) EXPECT_EQ(contents(read_text(text, threads)), file.ads);
    EXPECT_THAT(error_of(text + "\n?", 5), HasSubstr(fmt::format(":{}: error", std::ranges::count(text, '\n') + 2)));
  }
}

TEST(Columns, StoreRareAttributesSparselyAndGiveTheSameAds) {
  testing::Dice dice(4);
  std::vector<Attributes> ads(600);
  std::string text;
  for (Attributes& ad : ads) {
    ad["common"] = std::to_string(dice.below(3));
    if (dice.one_in(4)) ad[fmt::format("rare{}", dice.below(40))] = std::to_string(dice.below(2));
    for (const auto& [name, value] : ad) text += fmt::format("{} = {}\n", name, value);
    text += '\n';
  }
  for (const bool gathers_first : {false, true}) {
    const AdList all = read_text(text);
    if (gathers_first) {
      EXPECT_EQ(contents(all), ads);
      EXPECT_TRUE(all.column("rare7")->codes().is_sparse());
    }
    for (const std::size_t count : {5U, 900U}) {
      std::vector<std::uint32_t> indices(count);
      std::vector<Attributes> selected;
      for (std::uint32_t& index : indices)
        selected.push_back(ads[index = static_cast<std::uint32_t>(dice.below(ads.size()))]);
      EXPECT_EQ(contents(all.select(indices)), selected);
    }
  }
}

TEST(Reader, ReadsAPipe) {
  const LargeFile file(9, 9000);  // Several of the blocks that are read ahead.
  std::array<int, 2> ends{};
  ASSERT_EQ(::pipe(ends.data()), 0);
  const std::jthread writer([&] {
    EXPECT_EQ(::write(ends[1], file.text.data(), file.text.size()), std::ssize(file.text));
    ::close(ends[1]);
  });
  EXPECT_EQ(contents(testing::read_file(fmt::format("/dev/fd/{}", ends[0]), 2)), file.ads);
  ::close(ends[0]);
}

}  // namespace
}  // namespace updraft::ads
