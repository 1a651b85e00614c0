#include "tests/fuzz/targets.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "host/ads/reader.hpp"
#include "host/classad/syntax/unparse.hpp"
#include "host/config/reader.hpp"
#include "host/plan/compile/binder.hpp"
#include "matchmaker/accounting/formats/condor_formats.hpp"
#include "matchmaker/policy/policy.hpp"
#include "matchmaker/shares/division.hpp"
#include "matchmaker/shares/grid_engine_files.hpp"
#include "matchmaker/shares/maui_file.hpp"
#include "matchmaker/simulate/trace.hpp"

namespace updraft::fuzz {
namespace {

using Warnings = base::Diagnostics;

void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

/// Gives `use` the bytes as a file. A refusal is as good an outcome as any.
template <class Use>
void with_file(std::string_view bytes, const Use& use) {
  static const int kFile = ::memfd_create("input", MFD_CLOEXEC);
  require(::ftruncate(kFile, 0) == 0 && ::pwrite(kFile, bytes.data(), bytes.size(), 0) == std::ssize(bytes),
          "cannot write the input");
  Warnings warnings;
  try {
    use("/proc/self/fd/" + std::to_string(kFile), warnings);
  } catch (const base::InputError&) {
    return;
  }
}

void expressions(std::string_view bytes) {
  for (const classad::Syntax syntax : {classad::Syntax::kLong, classad::Syntax::kNew}) {
    base::Arena arena;
    const classad::Expr& expr = classad::parse_or_error(bytes, syntax, arena);
    static_cast<void>(unparse(expr, classad::Layout::kIndented) + unparse(expr, classad::Layout::kAsTyped));
    classad::Evaluator evaluator(classad::Epoch{1'800'000'000});
    const classad::Value value = evaluator.evaluate(expr, classad::Ad(), classad::Ad());
    if (!value.is_compound()) static_cast<void>(unparse(value));
  }
}

void ads(std::string_view bytes) {
  with_file(bytes, [](const std::string& path, Warnings& warnings) {
    base::InputFile file(path);
    const ads::AdList list(ads::read_ads(file, warnings));
    for (const classad::Name& name : list.names()) {
      require(plan::evaluate_each(list, classad::Expr{.kind = classad::Expr::Kind::kReference, .name = name},
                                  classad::Epoch{0})
                      .codes.size() == list.size(),
              "a column has lost an ad");
    }
  });
}

void configuration(std::string_view bytes) {
  if (bytes.find('/') != std::string_view::npos) return;  // It would include this machine's files.
  with_file(bytes, [](const std::string& path, Warnings& warnings) {
    config::Config config = policy::default_config();
    config::Reader(config, warnings).read_root(path);
    for (const std::string& name : config.names()) static_cast<void>(config.find(name));
    static_cast<void>(policy::read_policy(config, warnings));
  });
}

void accountant_log(std::string_view bytes) {
  with_file(bytes, [](const std::string& path, Warnings& warnings) {
    const accounting::Records records =
        accounting::read_condor_records(path, [](std::string_view) { return 1000.0; }, warnings);
    static_cast<void>(as_accountant_log(records));
  });
}

void divide_by(const shares::Rules& rules) {
  const std::array<shares::Account, 2> accounts{{{"ann", "ann", "P1", "a"}, {"bob", "bob"}}};
  shares::UsageHistory history;
  for (const std::int64_t now : {0, 1000}) advance(history, {{accounts[0], {1, 1}}}, now, rules, 1);
  const shares::Tree tree = grow_tree(rules, history, std::array{accounts.data(), &accounts[1]}, nullptr);
  std::vector<double> demands(tree.nodes.size());
  for (const shares::NodeId leaf : tree.leaf_of) demands[leaf] = 10;
  const shares::Division division = divide(tree, demands, 10);
  for (const double quota : division.quotas) require(quota >= 0 && quota <= 10.001, "a quota is out of range");
}

void trees(std::string_view bytes) {
  with_file(bytes, [](const std::string& path, Warnings&) { divide_by(shares::read_share_tree(path)); });
  with_file(bytes,
            [](const std::string& path, Warnings& warnings) { divide_by(shares::read_maui_config(path, warnings)); });
  with_file(bytes, [](const std::string& path, Warnings& warnings) {
    shares::TreeRules rules{.root = {"Root", false, 1, {{"default", false, 1}}}};
    read_scheduler_settings(path, rules, warnings);
    divide_by(rules);
  });
}

void traces(std::string_view bytes) {
  with_file(bytes, [](const std::string& path, Warnings& warnings) {
    const simulate::Trace trace = simulate::read_trace(path, warnings);
    require(trace.timings.size() == trace.jobs.size(), "a job has no times");
  });
}

}  // namespace

const std::map<std::string_view, Target>& targets() {
  static const std::map<std::string_view, Target> kTargets = {{"expressions", expressions},
                                                              {"ads", ads},
                                                              {"configuration", configuration},
                                                              {"accountant-log", accountant_log},
                                                              {"wire", wire},
                                                              {"trees", trees},
                                                              {"traces", traces}};
  return kTargets;
}

}  // namespace updraft::fuzz
