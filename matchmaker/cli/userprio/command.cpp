#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <ostream>

#include "host/base/input_file.hpp"
#include "host/base/output_file.hpp"
#include "host/base/system_users.hpp"
#include "host/config/reader.hpp"
#include "matchmaker/accounting/formats/condor_formats.hpp"
#include "matchmaker/accounting/store/backup.hpp"
#include "matchmaker/cli/configuration.hpp"
#include "matchmaker/cli/format/phrases.hpp"
#include "matchmaker/cli/run.hpp"
#include "matchmaker/cli/userprio/trees.hpp"
#include "matchmaker/cli/userprio/views.hpp"
#include "matchmaker/daemon/process/settings.hpp"

namespace updraft::cli {
namespace {

using accounting::Change;
using accounting::Field;
using accounting::Records;
using store::StateFile;

/// The user who runs us, and who became that user through sudo.
std::string author() {
  const std::optional<base::SystemUser> found = base::user_with_id(::getuid());
  const std::string user = found ? found->name : std::to_string(::getuid());
  const config::Environment environment = config::process_environment();
  const auto behind = environment.find("SUDO_USER");
  return behind != environment.end() && ::getuid() == 0 ? fmt::format("{} as {}", behind->second, user) : user;
}

/// A change to the records, in one transaction.
class Edit {
 public:
  Edit(const UserprioOptions& options, const Console& console)
      : options_(options),
        console_(console),
        file_(options.state, StateFile::Access::kWrite),
        records_(file_.records()) {}

  void set(const std::pair<std::string, std::string>& assignment, Field field) {
    const std::string& name = assignment.first;
    const double value = parse_number(assignment.second, "updraft");
    if (options_.create)
      changes_ = create(records_, name, Configuration(options_.site, console_).policy().factor_function());
    if (options_.duration) {
      const double seconds = parse_number(*options_.duration, "updraft");
      std::ranges::move(lease(records_, name, field, value, now_, seconds, options_.state),
                        std::back_inserter(changes_));
    } else {
      changes_.push_back(accounting::set(records_, name, field, value, options_.state));
      if (records_.at(name).leases.contains(field)) remark_ = "That has a lease, whose end will undo this change.";
    }
    std::ranges::copy_if(likely_mistakes(records_, options_.state), std::back_inserter(warnings_),
                         [&](const base::Diagnostic& doubt) { return doubt.cause.find(name) != std::string::npos; });
  }

  void cancel_lease(const std::string& name, Field field) {
    changes_.push_back(accounting::cancel_lease(records_, name, field, options_.state));
  }

  void reset_usage(const std::string& name) {
    changes_.push_back(accounting::reset_usage(records_, name, now_, options_.state));
    remark_ = "Ceilings, floors, factors and priorities are left as they were.";
  }

  void reset_all() {
    remark_ = "There is no usage to reset.";
    for (const auto& [name, record] : file_.records()) reset_usage(name);
  }

  void remove(const std::string& name) { changes_.push_back(accounting::remove(records_, name, options_.state)); }

  void import(const Records& imported) {
    const std::size_t before = records_.size();
    changes_ = merge(records_, imported);
    changes_.push_back({"(all)", "records, by importing " + options_.import_from, std::to_string(before),
                        std::to_string(records_.size())});
    warnings_ = likely_mistakes(records_, options_.state);
  }

  void commit() {
    const auto entries =
        base::mapped(changes_, [&](const Change& one) { return store::HistoryEntry{now_, author_, one}; });
    file_.commit(records_, entries);
    print_changes(entries, options_.json, console_.out);
    if (!remark_.empty()) (options_.json ? console_.err : console_.out) << remark_ << '\n';
    console_.out.flush();
    warn(console_, warnings_);
  }

 private:
  const UserprioOptions& options_;
  const Console& console_;
  StateFile file_;
  Records records_;
  std::int64_t now_ = static_cast<std::int64_t>(clock_time());
  std::string author_ = author();
  std::vector<Change> changes_;
  std::string remark_;
  base::Diagnostics warnings_;
};

/// What the options ask to change, if anything.
std::function<void(Edit&)> change_asked(const UserprioOptions& options, const Console& console) {
  if (options.duration && !options.ceiling && !options.floor && !options.factor)
    throw base::InputError(base::Diagnostic{{"updraft"}, "-duration goes with -setceil, -setfloor or -setfactor"});
  for (const auto& [assignment, field] :
       {std::pair(options.ceiling, Field::kCeiling), std::pair(options.floor, Field::kFloor),
        std::pair(options.factor, Field::kFactor), std::pair(options.priority, Field::kRealPriority)}) {
    if (assignment) return [given = *assignment, which = field](Edit& edit) { edit.set(given, which); };
  }
  if (options.create)
    throw base::InputError(
        base::Diagnostic{{"updraft"}, "--create goes with -setceil, -setfloor, -setfactor or -setprio"});
  for (const auto& [holder, field] :
       {std::pair(options.cancel_ceiling_lease, Field::kCeiling), std::pair(options.cancel_floor_lease, Field::kFloor),
        std::pair(options.cancel_factor_lease, Field::kFactor)}) {
    if (holder) return [name = *holder, which = field](Edit& edit) { edit.cancel_lease(name, which); };
  }
  if (options.reset_usage) return [name = *options.reset_usage](Edit& edit) { edit.reset_usage(name); };
  if (options.reset_all) return &Edit::reset_all;
  if (options.remove) return [name = *options.remove](Edit& edit) { edit.remove(name); };
  if (options.import_from.empty()) return nullptr;
  Records imported = read_records(options.import_from, Configuration(options.site, console).policy(), console,
                                  ads::Purpose::kChangeState);
  if (imported.empty()) throw base::InputError({{options.import_from}, "there are no records in this file"});
  return [records = std::move(imported)](Edit& edit) { edit.import(records); };
}

std::string state_of_daemon(const SiteOptions& site, const Console& console) {
  const std::string path = daemon::state_path(Configuration(site, console).config());
  store::refuse_if_gone(path);
  if (std::filesystem::exists(path)) return path;
  throw base::InputError({{path}, "no negotiator of Updraft's keeps its state here", "name a state with --state"});
}

void export_log(const Records& records, const UserprioOptions& options, const Console& console) {
  std::error_code missing;
  if (std::filesystem::is_regular_file(options.export_to, missing) &&
      base::first_bytes_of(options.export_to, 100).starts_with("SQLite format")) {
    throw base::InputError({{options.export_to}, "this is a database, which an export would destroy"});
  }
  if (records.empty()) throw base::InputError({{options.state}, "there are no records to export"});
  if (options.export_to == "-") {
    console.out << as_accountant_log(records);
    return;
  }
  base::replace_file(options.export_to, as_accountant_log(records));
  console.err << fmt::format("Wrote {} to {}.\n", counted(records.size(), "record"),
                             base::printable(options.export_to));
}

void show_shares(const UserprioOptions& options, const Console& console) {
  shares::UsageHistories histories = StateFile(options.state, StateFile::Access::kRead).histories();
  add_configured_trees(histories, Configuration(options.site, console).policy().partitions);
  if (options.json) {
    print_json(trees_as_json(histories), console.out);
  } else if (std::ranges::all_of(histories, [](const auto& entry) { return entry.second.node_shares.empty(); })) {
    console.out << "There are no trees. They come from a cycle with UPDRAFT_PARTITIONS, UPDRAFT_SHARE_TREE or "
                   "UPDRAFT_MAUI_CONFIG.\n";
  } else {
    print_trees(histories, console.out);
  }
}

}  // namespace

void run_userprio(UserprioOptions options, const Console& console) {
  if (options.state.empty()) options.state = state_of_daemon(options.site, console);
  if (const std::function<void(Edit&)> change = change_asked(options, console)) {
    Edit edit(options, console);
    change(edit);
    edit.commit();
    return;
  }
  if (options.shares) {
    show_shares(options, console);
    return;
  }
  auto file = std::make_unique<StateFile>(options.state, StateFile::Access::kRead);
  if (file->is_new()) warn(console, base::Diagnostic{{options.state}, "this state is new, and has no records yet"});
  const Records records = file->records();
  const std::vector<store::HistoryEntry> history =
      options.history ? file->history() : std::vector<store::HistoryEntry>();
  file.reset();  // A slow reader of our output must not hold up a cycle.
  if (!options.export_to.empty()) {
    export_log(records, options, console);
  } else if (options.history) {
    print_history(history, options.json, console.out);
  } else {
    print_records(records, options.json, console.out);
    console.out.flush();
    warn(console, likely_mistakes(records, options.state));
  }
}

}  // namespace updraft::cli
