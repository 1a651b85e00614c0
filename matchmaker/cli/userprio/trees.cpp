#include "matchmaker/cli/userprio/trees.hpp"

#include <utility>

#include <fmt/core.h>

#include "matchmaker/cli/format/phrases.hpp"
#include "matchmaker/cli/format/table.hpp"
#include "matchmaker/shares/standings.hpp"

namespace updraft::cli {

void print_trees(const shares::Ledgers& ledgers, std::ostream& out) {
  for (const char* gap = ""; const auto& [name, ledger] : ledgers) {
    if (ledger.standings.empty()) continue;
    out << fmt::format("{}Partition {}{}\n", std::exchange(gap, "\n"), name,
                       ledger.updated ? ", as of " + date(*ledger.updated) : "");
    Table table("lrrrrl");
    table.add({"  Node", "Configured", "Entitled", "Delivered", "In use", "Why less"});
    for (const shares::Standing& node : ledger.standings) {
      table.add({std::string(2 * static_cast<std::size_t>(node.depth + 1), ' ') + node.name, percent(node.configured),
                 percent(node.entitled), percent(node.delivered), amount(node.in_use), words_for(node.gap)});
    }
    table.print(out);
  }
}

json::array trees_as_json(const shares::Ledgers& ledgers) {
  json::array nodes;
  for (const auto& [partition, ledger] : ledgers) {
    std::vector<std::string> paths{""};  // By depth, of the node above.
    for (const shares::Standing& node : ledger.standings) {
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

void add_configured_trees(shares::Ledgers& ledgers, std::span<const policy::Partition> partitions) {
  for (const policy::Partition& partition : partitions) {
    if (ledgers.contains(partition.name)) continue;
    const shares::Tree tree = grow_tree(partition.rules, {}, {}, [](const std::string&) { return 1.0; });
    ledgers[partition.name].standings = standings_of(tree, {}, 1);
  }
}

}  // namespace updraft::cli
