// Share trees and targets by themselves: their files, their usage histories and their entitlements.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "matchmaker/shares/division.hpp"
#include "matchmaker/shares/grid_engine_files.hpp"
#include "matchmaker/shares/maui_file.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/files.hpp"
#include "tests/support/json.hpp"

namespace updraft::shares {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::input_error_of;
using testing::Json;
using testing::TempFile;

Account user(const std::string& name, std::string project = "") { return {name, name, std::move(project)}; }

/// The quotas of `accounts`, each of which wants `demands[i]`, or else all.
std::vector<double> quotas_of(const Rules& rules, const UsageHistory& history, const std::vector<Account>& accounts,
                              double capacity, std::vector<double> wanted = {}) {
  wanted.resize(accounts.size(), capacity);
  std::vector<const Account*> active(accounts.size());
  std::ranges::transform(accounts, active.begin(), [](const Account& account) { return &account; });
  const Tree tree = grow_tree(rules, history, active, nullptr);
  std::vector<double> demands(tree.nodes.size());
  for (std::size_t i = 0; i < accounts.size(); ++i) demands[tree.leaf_of[i]] += wanted[i];
  const Division division = divide(tree, demands, capacity);
  for (std::size_t i = 0; i < accounts.size(); ++i) wanted[i] = division.quotas[tree.leaf_of[i]];
  return wanted;
}

/// As `qconf -sstree` prints it. Returns the node's id.
int print_tree(const Json& node, int& next_id, std::string& text) {
  const int id = next_id++;
  std::string below;
  std::vector<int> children;
  for (const Json& child : node.value("children")) children.push_back(print_tree(child, next_id, below));
  text += fmt::format("id={}\nname={}\ntype={}\nshares={}\nchildnodes={}\n{}", id, node["name"].get<std::string>(),
                      node["type"].get<int>(), node["shares"].get<int>(),
                      children.empty() ? "NONE" : fmt::to_string(fmt::join(children, ",")), below);
  return id;
}

TreeRules rules_of(const Json& tree, const Json& scheduler) {
  std::string nodes;
  int next_id = 0;
  print_tree(tree, next_id, nodes);
  TreeRules rules = read_share_tree(TempFile(nodes).path());
  std::string settings;
  for (const auto& [key, value] : scheduler.items())
    settings += key + ' ' + (value.is_string() ? value.get<std::string>() : value.dump()) + '\n';
  base::Diagnostics warnings;
  read_scheduler_settings(TempFile(settings).path(), rules, warnings);
  return rules;
}

/// Grid Engine's record of a project includes users who are gone. Slots have no io, and the one run that weighs it
/// weighs it as mem.
UsageHistory usage_history_of(const Json& example) {
  UsageHistory history{0};
  const auto amount = [](const Json& usage) {
    return Amount{usage.value("cpu", 0.0), usage.value("mem", 0.0) + usage.value("io", 0.0)};
  };
  for (const auto& [name, usage] : example["usage"].items()) history.accounts[user(name)].decayed = amount(usage);
  const Json of_projects = example.value("project_usage");
  const Json of_pairs = example.value("user_project_usage");
  for (const auto& [project, usage] : of_projects.items())
    history.accounts[user("gone", project)].decayed = amount(usage);
  for (const auto& [name, projects] : of_pairs.items()) {
    for (const auto& [project, usage] : projects.items()) {
      history.accounts[user(name, project)].decayed = amount(usage);
      history.accounts[user("gone", project)].decayed.weight -= amount(usage).weight;
    }
  }
  return history;
}

std::size_t expect_tickets(const Json& example, const Json& run) {
  const TreeRules rules = rules_of(example["tree"], run["scheduler"]);
  UsageHistory history = usage_history_of(example);
  advance(history, {}, run.value("usage_age_seconds", 0), rules, 1);
  std::map<Account, std::vector<double>> tickets;
  for (const Json& job : run["observed"]["jobs"]) {
    if (job["state"] == "running")
      tickets[user(job["user"], job.value<std::string>("project"))].push_back(job["stckt"]);
  }
  std::vector<Account> accounts;
  for (const auto& [account, of_jobs] : tickets) accounts.push_back(account);
  const std::vector<double> quotas = quotas_of(rules, history, accounts, 1e6);
  std::size_t jobs = 0;
  for (std::size_t i = 0; const auto& [account, of_jobs] : tickets) {
    EXPECT_THAT(of_jobs, ::testing::Each(DoubleNear(quotas[i++] / static_cast<double>(of_jobs.size()), 1)))
        << example["id"] << run["label"] << account.user;
    jobs += of_jobs.size();
  }
  return jobs;
}

TEST(ShareTree, GivesRunningJobsGridEnginesTickets) {
  std::size_t jobs = 0;
  const Json examples = Json::parse(testing::content_of("tests/data/gridengine/cases.json"))["cases"];
  for (const Json& example : examples) {
    for (const Json& run : example["runs"]) jobs += expect_tickets(example, run);
  }
  EXPECT_GT(jobs, 50U);
}

TreeRules flat_tree(double compensation_factor = 5) {
  return {.root = {"Root", false, 1, {{"default", false, 1}}}, .compensation_factor = compensation_factor};
}

TEST(ShareTree, GivesANewcomerNoMoreThanSheCanUse) {
  UsageHistory history;
  history.accounts[user("bob")].decayed.weight = 1e6;
  history.accounts[user("cyd")].decayed.weight = 1e8;
  const std::vector accounts{user("ann"), user("bob"), user("cyd")};
  EXPECT_THAT(quotas_of(flat_tree(), history, accounts, 1010, {0}),
              ElementsAre(0, DoubleNear(1000, 1e-6), DoubleNear(10, 1e-6)));
  EXPECT_THAT(quotas_of(flat_tree(), history, accounts, 1010, {8}),
              ElementsAre(8, DoubleNear(992.08, 0.005), DoubleNear(9.92, 0.005)));
}

void grow_at_random(TreeRules::Node& node, testing::Dice& dice, int depth, std::vector<Account>& users) {
  for (std::size_t children = 1 + dice.below(4); children > 0; --children) {
    TreeRules::Node& child = node.children.emplace_back(
        TreeRules::Node{fmt::format("{}.{}", node.name, children), false, dice.pick({0.0, 1.0, 7.0, 100.0})});
    depth < 3 && dice.one_in(2) ? grow_at_random(child, dice, depth + 1, users) : users.push_back(user(child.name));
  }
}

TEST(ShareTree, LosesNoSlotExceedsNoDemandAndIgnoresWhoCanUseNothing) {
  for (std::uint64_t seed = 0; seed < testing::seeds(5000); ++seed) {
    testing::Dice dice(seed);
    TreeRules rules{.root = {"r"}, .compensation_factor = dice.pick({0.0, 1.0, 2.0, 5.0})};
    std::vector<Account> users;
    grow_at_random(rules.root, dice, 0, users);
    rules.root.children.push_back({"default", false, 50});
    UsageHistory history;
    std::vector<double> wanted;
    for (const Account& account : users) {
      history.accounts[account].decayed.weight = dice.pick({0.0, 1.0, 1e4, 1e8});
      wanted.push_back(dice.pick({0.0, 1.0, 30.0, 500.0}));
    }
    const std::vector<double> quotas = quotas_of(rules, history, users, 288, wanted);
    ASSERT_NEAR(std::reduce(quotas.begin(), quotas.end()), std::min(288.0, std::reduce(wanted.begin(), wanted.end())),
                1e-6)
        << "seed " << seed;
    ASSERT_THAT(quotas, ::testing::Pointwise(::testing::Le(), wanted)) << "seed " << seed;
    users.push_back(user("stuck"));
    wanted.push_back(0);
    ASSERT_TRUE(std::ranges::equal(
        quotas, std::span<const double>(quotas_of(rules, history, users, 288, wanted)).first(quotas.size())))
        << "seed " << seed;
  }
}

TEST(ShareTree, LetsANewcomerWhoCanRunPeakAtAll) {
  UsageHistory history;
  std::vector<Account> users{user("new")};
  for (int i = 0; i < 9; ++i) history.accounts[users.emplace_back(user(std::to_string(i)))].decayed.weight = 4e6;
  EXPECT_NEAR(quotas_of(flat_tree(2), history, users, 100).front(), 100, 1);
}

TEST(ShareTree, ReadsQconfAsItIsSavedOrTyped) {
  const std::string clean = testing::content_of("tests/data/gridengine/sstree.txt");
  std::string typed = "\xEF\xBB\xBF# Our tree\r\n\r\n";
  for (const std::string_view line : base::split(clean, "\n")) {
    typed += fmt::format("  {} = {} \r\n", base::upper(line.substr(0, line.find('='))),
                         line == "childnodes=1,4,5" ? "1, 4, \\\r\n 5" : line.substr(line.find('=') + 1));
  }
  const std::vector accounts{user("ann", "P1"), user("bob", "P1"), user("cyd", "P2"), user("dan")};
  for (const std::string& text : {clean, typed}) {
    EXPECT_THAT(quotas_of(read_share_tree(TempFile(text).path()), {}, accounts, 300),
                ::testing::Pointwise(DoubleNear(1e-9), {100.0, 50.0, 90.0, 60.0}));
  }
  TreeRules rules = flat_tree(0);
  base::Diagnostics warnings;
  read_scheduler_settings("tests/data/gridengine/ssconf.txt", rules, warnings);
  EXPECT_EQ(rules.compensation_factor, 5);
  EXPECT_NEAR(std::pow(rules.retention.weight, 7208), 0.24761, 1e-5);
  EXPECT_THAT(warnings, ElementsAre(::testing::Field(&base::Diagnostic::cause, HasSubstr("weight_urgency"))));
}

TEST(ShareTree, NamesWhatIsWrongWithAFile) {
  const std::string root = "id=0\nname=Root\ntype=0\nshares=1\nchildnodes=";
  for (const auto& [text, cause] : std::map<std::string, std::string>{
           {"", "no share tree"},
           {root + "1\n", "node 1 is missing"},
           {root + "0\n", "second parent"},
           {root + "1\nid=1\nname=a\ntype=0\nshares=-4\nchildnodes=NONE", "shares takes a number"},
           {root + "1\nid=1\nname=a\n", "this node has no"},
           {root + "NONE\nid=1\nname=a\ntype=0\nshares=4\nchildnodes=NONE", "nobody's child"}}) {
    EXPECT_THAT(input_error_of([&, &text = text] { return read_share_tree(TempFile(text).path()); }), HasSubstr(cause));
  }
}

TargetRules targets_of(const std::string& text, std::string* warned = nullptr) {
  base::Diagnostics warnings;
  TargetRules rules = read_maui_config(TempFile(text).path(), warnings);
  for (const base::Diagnostic& warning : warnings) {
    warned != nullptr ? static_cast<void>(*warned += warning.cause + '\n') : ADD_FAILURE() << warning.cause;
  }
  return rules;
}

Account of_group(const std::string& name) { return {name, name, "", name}; }

TEST(Targets, CountWindowsAsMauiDoes) {
  const TargetRules rules = targets_of(
      "fspolicy dedicatedps\r\nFSINTERVAL 00:01:40\nFSDEPTH 3\nFSDECAY 0.5 # Per window.\nFSGROUPWEIGHT 1\n"
      "GROUPCFG[a] FSTARGET = 25\ngroupcfg[DEFAULT] \\\n FSTARGET=10+");
  UsageHistory history;
  std::int64_t now = 0;
  for (const auto& [own, total] : {std::pair(9.0, 9.0), {0.8, 2}, {0.2, 1}, {0.4, 1}}) {
    advance(history, {{of_group("a"), {own}}, {of_group("b"), {total - own}}}, std::exchange(now, now + 100), rules, 1);
  }
  advance(history, {}, now - 1, rules, 1);
  const Tree tree = grow_tree(rules, history, {}, nullptr);
  EXPECT_NEAR(tree.nodes[1].usage / tree.nodes[kRoot].usage, 0.35, 0.001);
}

TEST(Targets, NameWhatHasNoCounterpart) {
  std::string warned;
  const TargetRules rules = targets_of(
      "FSPOLICY PSDEDICATED\nFSWEIGHT 2\nFSCAP 300\nFSUSERWEIGHT 10\nFSGROUPWEIGHT 30\nUSERCFG[DEFAULT] FSTARGET=10\n"
      "GROUPCFG[a] FSTARGET=25+ PRIORITY=100\nGROUPCFG[b] FSTARGET=5^\nQOSCFG[q] FSTARGET=5",
      &warned);
  for (const char* name : {"FSPOLICY", "FSWEIGHT", "FSCAP", "GROUPCFG PRIORITY", "QOSCFG", "GROUPCFG over USERCFG"})
    EXPECT_THAT(warned, HasSubstr(name));
  EXPECT_THAT(quotas_of(rules, {}, {of_group("a"), of_group("z")}, 100),
              ::testing::Pointwise(DoubleNear(1e-9), {25.0, 75.0}));
  EXPECT_THAT(input_error_of([] { return targets_of("GROUPCFG[a] FSTARGET=many"); }), HasSubstr(":1: error: "));
  EXPECT_THAT(input_error_of([] { return targets_of("GROUPCFG[a FSTARGET=5"); }), HasSubstr("has no ']'"));
}

/// What partitions are for. No cycle counts slots that it does not divide, so this steps the usage history itself.
TEST(Targets, WouldStarveAGroupWhosePrivateWorkCounted) {
  const TargetRules rules = targets_of(
      "FSPOLICY DEDICATEDPS\nFSINTERVAL 24:00:00\nFSDECAY 0.5\nFSGROUPWEIGHT 1\nGROUPCFG[DEFAULT] FSTARGET=25");
  std::vector groups{of_group("owner")};
  UsageHistory history;
  for (std::int64_t now = 0; const double expected : {18.4, 6.2, 3.1}) {
    groups.push_back(of_group(std::to_string(now)));
    std::vector<double> quotas;
    for (const std::int64_t end = now + std::int64_t{5} * 86'400; now < end; now += 600) {
      quotas = quotas_of(rules, history, groups, 288);
      Holdings held;
      for (std::size_t i = 0; i < groups.size(); ++i) held[groups[i]].weight = quotas[i] + (i == 0 ? 1000 : 0);
      advance(history, held, now, rules, 1);
    }
    EXPECT_NEAR(100 * quotas.front() / 288, expected, 1);
  }
}

}  // namespace
}  // namespace updraft::shares
