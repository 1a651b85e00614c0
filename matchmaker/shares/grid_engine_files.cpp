#include "matchmaker/shares/grid_engine_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "host/base/ascii.hpp"
#include "matchmaker/shares/settings_file.hpp"

namespace updraft::shares {
namespace {

/// Puts the nodes of a file together, which refer to each other by id.
class TreeAssembler {
 public:
  explicit TreeAssembler(const std::vector<SettingLine>& lines) {
    Fields* fields = nullptr;
    for (const SettingLine& line : lines) {
      if (line.is("id")) {
        if (nodes_.contains(line.value)) line.fail("a second node has the id " + line.value);
        if (nodes_.empty()) root_ = &line;
        fields = &nodes_[line.value];
      }
      // What stands before the first node is a title.
      if (fields != nullptr && !fields->emplace(base::lower(line.key), &line).second) {
        line.fail(fmt::format("this node has a second {}", line.key), "start each node with id=");
      }
    }
  }

  TreeRules::Node assemble(const std::string& path) {
    if (root_ == nullptr)
      throw base::InputError({{path}, "there is no share tree in this file", "save the output of 'qconf -sstree'"});
    TreeRules::Node root = take(root_->value, *root_, 0);
    if (!nodes_.empty()) nodes_.begin()->second.at("id")->fail("this node is nobody's child");
    return root;
  }

 private:
  using Fields = std::map<std::string, const SettingLine*>;

  TreeRules::Node take(const std::string& id, const SettingLine& named_at, std::size_t depth) {
    if (depth > kMaxTreeDepth) named_at.fail(fmt::format("the tree is over {} levels deep", kMaxTreeDepth));
    const auto taken = nodes_.extract(id);
    if (taken.empty()) named_at.fail(fmt::format("the node {} is missing, or has a second parent", id));
    const Fields& fields = taken.mapped();
    const auto field = [&](const char* key) -> const SettingLine& {
      if (!fields.contains(key) || fields.at(key)->value.empty())
        fields.at("id")->fail(fmt::format("this node has no {}", key));
      return *fields.at(key);
    };
    TreeRules::Node node{field("name").value, field("type").number(field("type").value, 0, 1) == 1,
                         field("shares").number(field("shares").value, 0)};
    const SettingLine& children = field("childnodes");
    if (base::equal_ignoring_case(children.value, "NONE")) return node;
    std::set<std::string> names;
    for (const std::string_view child : base::list_items(children.value)) {
      node.children.push_back(take(std::string(child), children, depth + 1));
      if (!names.insert(node.children.back().name).second)
        children.fail("two of these children are called " + node.children.back().name);
    }
    return node;
  }

  std::map<std::string, Fields> nodes_;
  const SettingLine* root_ = nullptr;
};

/// From a list such as `cpu=1,mem=0`.
std::map<std::string, double> by_resource(const SettingLine& line, double least) {
  std::map<std::string, double> numbers;
  if (base::equal_ignoring_case(line.value, "none")) return numbers;
  for (const std::string_view item : base::list_items(line.value, ",: \t")) {
    const std::size_t equals = item.find('=');
    numbers[base::lower(item.substr(0, equals))] =
        line.number(equals == std::string_view::npos ? item : item.substr(equals + 1), least);
  }
  return numbers;
}

void set_usage_weights(const SettingLine& line, TreeRules& rules, std::vector<std::string>& ignored) {
  std::map<std::string, double> weights = by_resource(line, 0);
  double sum = 0;
  for (const auto& [resource, weight] : weights) {
    sum += weight;
    if (weight > 0 && resource != "cpu" && resource != "mem") ignored.push_back("the weight of " + resource);
  }
  if (weights["cpu"] + weights["mem"] == 0)
    line.fail("neither cpu nor mem has a weight, and slot ads show no other usage");
  rules.usage_weights = {weights["cpu"] / sum, weights["mem"] / sum};
}

bool has_no_counterpart(const SettingLine& line) {
  constexpr std::array kWeights = {"weight_tickets_functional", "weight_urgency", "weight_waiting_time",
                                   "weight_priority"};
  return std::ranges::any_of(kWeights, [&](const char* name) { return line.is(name); }) &&
         line.number(line.value, 0) > 0;
}

}  // namespace

double TreeRules::retention_for(double minutes) {
  if (minutes == 0) return 1;
  return minutes < 0 ? 0 : std::pow(std::max(0.0, 1 - std::numbers::ln2 / minutes), 1.0 / 60);
}

TreeRules read_share_tree(const std::string& path) {
  const std::vector<SettingLine> lines = read_setting_lines(path);
  return {TreeAssembler(lines).assemble(path)};
}

void read_scheduler_settings(const std::string& path, TreeRules& rules, base::Diagnostics& warnings) {
  std::vector<std::string> ignored;
  std::map<std::string, double> minutes;
  bool has_any = false;
  for (const SettingLine& line : read_setting_lines(path)) {
    if (line.is("halftime")) {
      const double retention = TreeRules::retention_for(60 * line.number(line.value, -1));
      rules.retention = {retention, retention};
    } else if (line.is("halflife_decay_list")) {
      minutes = by_resource(line, -1);
    } else if (line.is("usage_weight_list")) {
      set_usage_weights(line, rules, ignored);
    } else if (line.is("compensation_factor")) {
      rules.compensation_factor = line.number(line.value, 0);
    } else if (line.is("weight_tickets_share") && line.number(line.value, 0) == 0) {
      warnings.push_back({line.where, "with no tickets, Grid Engine leaves the tree unused; here it is used"});
    } else if (has_no_counterpart(line)) {
      ignored.push_back(line.key);
    } else if (!line.is("weight_tickets_share")) {
      continue;
    }
    has_any = true;
  }
  if (!has_any)
    throw base::InputError(
        {{path}, "there are no settings of a share tree in this file", "save the output of 'qconf -ssconf'"});
  if (minutes.contains("cpu")) rules.retention.weight = TreeRules::retention_for(minutes["cpu"]);
  if (minutes.contains("mem")) rules.retention.memory = TreeRules::retention_for(minutes["mem"]);
  name_ignored(ignored, path, warnings);
}

}  // namespace updraft::shares
