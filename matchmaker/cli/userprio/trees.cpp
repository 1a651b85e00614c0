#include "matchmaker/cli/userprio/trees.hpp"

#include <utility>

#include <fmt/core.h>

#include "matchmaker/cli/format/phrases.hpp"
#include "matchmaker/cli/format/table.hpp"
#include "matchmaker/shares/node_shares.hpp"

namespace updraft::cli {

void print_trees(const shares::UsageHistories& histories, std::ostream& out) {
  for (const char* gap = ""; const auto& [name, history] : histories) {
    if (history.node_shares.empty()) continue;
    out << fmt::format("{}Partition {}{}\n", std::exchange(gap, "\n"), name,
                       history.updated ? ", as of " + date(*history.updated) : "");
    Table table("lrrrrl");
    table.add({"  Node", "Configured", "Entitled", "Delivered", "In use", "Why less"});
    for (const shares::NodeShare& node : history.node_shares) {
      table.add({std::string(2 * static_cast<std::size_t>(node.depth + 1), ' ') + node.name, percent(node.configured),
                 percent(node.entitled), percent(node.delivered), amount(node.in_use), words_for(node.gap)});
    }
    table.print(out);
  }
}

json::array trees_as_json(const shares::UsageHistories& histories) {
  json::array nodes;
  for (const auto& [partition, history] : histories) {
    std::vector<std::string> paths{""};  // By depth, of the node above.
    for (const shares::NodeShare& node : history.node_shares) {
      paths.resize(static_cast<std::size_t>(node.depth) + 1);
      paths.push_back(paths.back() + '/' + node.name);
      nodes.push_back(
          json::object{{"partition", partition},
                       {"path", paths.back()},
                       {"name", node.name},
                       {"configured", node.configured},
                       {"entitled", node.entitled},
                       {"delivered", node.delivered},
                       {"in_use", node.in_use},
                       {"priority", node.priority > 0 ? json::value(node.priority) : nullptr},
                       {"gap", node.gap != shares::Gap::kNone ? json::value(words_for(node.gap)) : nullptr}});
    }
  }
  return nodes;
}

void add_configured_trees(shares::UsageHistories& histories, std::span<const policy::Partition> partitions) {
  for (const policy::Partition& partition : partitions) {
    if (histories.contains(partition.name)) continue;
    const shares::Tree tree = grow_tree(partition.rules, {}, {}, [](const std::string&) { return 1.0; });
    histories[partition.name].node_shares = node_shares_of(tree, {}, 1);
  }
}

}  // namespace updraft::cli
