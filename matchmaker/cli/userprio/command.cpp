#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <ostream>

#include "host/config/reader.hpp"
#include "host/text/input_file.hpp"
#include "host/text/output_file.hpp"
#include "host/text/system_users.hpp"
#include "matchmaker/accounting/condor_formats.hpp"
#include "matchmaker/cli/format/phrases.hpp"
#include "matchmaker/cli/run.hpp"
#include "matchmaker/cli/site.hpp"
#include "matchmaker/cli/userprio/trees.hpp"
#include "matchmaker/cli/userprio/views.hpp"
#include "matchmaker/daemon/settings.hpp"
#include "matchmaker/state/backup.hpp"

namespace updraft::cli {
namespace {

using accounting::Book;
using accounting::Change;
using accounting::Field;
using state::StateFile;

/// The user who runs us, and who became that user through sudo.
std::string author() {
  const std::optional<text::SystemUser> found = text::user_with_id(::getuid());
  const std::string user = found ? found->name : std::to_string(::getuid());
  const config::Environment environment = config::process_environment();
  const auto behind = environment.find("SUDO_USER");
  return behind != environment.end() && ::getuid() == 0 ? fmt::format("{} as {}", behind->second, user) : user;
}

/// A change to the book, in one transaction.
class Edit {
 public:
  Edit(const UserprioOptions& options, const Console& console)
      : options_(options), console_(console), file_(options.state, StateFile::Access::kWrite), book_(file_.book()) {}

  void set(const std::pair<std::string, std::string>& assignment, Field field) {
    const std::string& name = assignment.first;
    const double value = parse_number(assignment.second, "updraft");
    if (options_.create) changes_ = create(book_, name, Site(options_.site, console_).policy().factor_function());
    if (options_.duration) {
      const double seconds = parse_number(*options_.duration, "updraft");
      std::ranges::move(lease(book_, name, field, value, now_, seconds, options_.state), std::back_inserter(changes_));
    } else {
      changes_.push_back(accounting::set(book_, name, field, value, options_.state));
      if (book_.at(name).leases.contains(field)) remark_ = "That has a lease, whose end will undo this change.";
    }
    std::ranges::copy_if(likely_mistakes(book_, options_.state), std::back_inserter(warnings_),
                         [&](const text::Diagnostic& doubt) { return doubt.cause.find(name) != std::string::npos; });
  }

  void cancel_lease(const std::string& name, Field field) {
    changes_.push_back(accounting::cancel_lease(book_, name, field, options_.state));
  }

  void reset_usage(const std::string& name) {
    changes_.push_back(accounting::reset_usage(book_, name, now_, options_.state));
    remark_ = "Ceilings, floors, factors and priorities are left as they were.";
  }

  void reset_all() {
    remark_ = "There is no usage to reset.";
    for (const auto& [name, record] : file_.book()) reset_usage(name);
  }

  void remove(const std::string& name) { changes_.push_back(accounting::remove(book_, name, options_.state)); }

  void import(const Book& imported) {
    const std::size_t before = book_.size();
    changes_ = merge(book_, imported);
    changes_.push_back({"(all)", "records, by importing " + options_.import_from, std::to_string(before),
                        std::to_string(book_.size())});
    warnings_ = likely_mistakes(book_, options_.state);
  }

  void commit() {
    std::vector<state::HistoryEntry> entries;
    entries.reserve(changes_.size());
    for (const Change& change : changes_) entries.push_back({now_, author_, change});
    file_.commit(book_, entries);
    print_changes(entries, options_.json, console_.out);
    if (!remark_.empty()) (options_.json ? console_.err : console_.out) << remark_ << '\n';
    console_.out.flush();
    warn(console_, warnings_);
  }

 private:
  const UserprioOptions& options_;
  const Console& console_;
  StateFile file_;
  Book book_;
  std::int64_t now_ = static_cast<std::int64_t>(clock_time());
  std::string author_ = author();
  std::vector<Change> changes_;
  std::string remark_;
  std::vector<text::Diagnostic> warnings_;
};

/// What the options ask to change, if anything.
std::function<void(Edit&)> change_asked(const UserprioOptions& options, const Console& console) {
  if (options.duration && !options.ceiling && !options.floor && !options.factor)
    throw text::InputError(text::Diagnostic{{"updraft"}, "-duration goes with -setceil, -setfloor or -setfactor"});
  for (const auto& [assignment, field] :
       {std::pair(options.ceiling, Field::kCeiling), std::pair(options.floor, Field::kFloor),
        std::pair(options.factor, Field::kFactor), std::pair(options.priority, Field::kRealPriority)}) {
    if (assignment) return [given = *assignment, which = field](Edit& edit) { edit.set(given, which); };
  }
  if (options.create)
    throw text::InputError(
        text::Diagnostic{{"updraft"}, "--create goes with -setceil, -setfloor, -setfactor or -setprio"});
  for (const auto& [holder, field] :
       {std::pair(options.cancel_ceiling_lease, Field::kCeiling), std::pair(options.cancel_floor_lease, Field::kFloor),
        std::pair(options.cancel_factor_lease, Field::kFactor)}) {
    if (holder) return [name = *holder, which = field](Edit& edit) { edit.cancel_lease(name, which); };
  }
  if (options.reset_usage) return [name = *options.reset_usage](Edit& edit) { edit.reset_usage(name); };
  if (options.reset_all) return &Edit::reset_all;
  if (options.remove) return [name = *options.remove](Edit& edit) { edit.remove(name); };
  if (options.import_from.empty()) return nullptr;
  Book imported =
      read_records(options.import_from, Site(options.site, console).policy(), console, ads::Purpose::kChangeState);
  if (imported.empty()) throw text::InputError({{options.import_from}, "there are no records in this file"});
  return [book = std::move(imported)](Edit& edit) { edit.import(book); };
}

std::string state_of_daemon(const SiteOptions& site, const Console& console) {
  const std::string path = daemon::state_path(Site(site, console).config());
  state::refuse_if_gone(path);
  if (std::filesystem::exists(path)) return path;
  throw text::InputError({{path}, "no negotiator of Updraft's keeps its state here", "name a state with --state"});
}

void export_log(const Book& book, const UserprioOptions& options, const Console& console) {
  std::error_code missing;
  if (std::filesystem::is_regular_file(options.export_to, missing) &&
      text::first_bytes_of(options.export_to, 100).starts_with("SQLite format")) {
    throw text::InputError({{options.export_to}, "this is a database, which an export would destroy"});
  }
  if (book.empty()) throw text::InputError({{options.state}, "there are no records to export"});
  if (options.export_to == "-") {
    console.out << as_accountant_log(book);
    return;
  }
  text::replace_file(options.export_to, as_accountant_log(book));
  console.err << fmt::format("Wrote {} to {}.\n", counted(book.size(), "record"), text::printable(options.export_to));
}

void show_shares(const UserprioOptions& options, const Console& console) {
  shares::Ledgers ledgers = StateFile(options.state, StateFile::Access::kRead).partition_ledgers();
  add_configured_trees(ledgers, Site(options.site, console).policy().partitions);
  if (options.json) {
    print_json(trees_as_json(ledgers), console.out);
  } else if (std::ranges::all_of(ledgers, [](const auto& entry) { return entry.second.standings.empty(); })) {
    console.out << "There are no trees. They come from a cycle with UPDRAFT_PARTITIONS, UPDRAFT_SHARE_TREE or "
                   "UPDRAFT_MAUI_CONFIG.\n";
  } else {
    print_trees(ledgers, console.out);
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
  if (file->is_new()) warn(console, text::Diagnostic{{options.state}, "this state is new, and has no records yet"});
  const Book book = file->book();
  const std::vector<state::HistoryEntry> history =
      options.history ? file->history() : std::vector<state::HistoryEntry>();
  file.reset();  // A slow reader of our output must not hold up a cycle.
  if (!options.export_to.empty()) {
    export_log(book, options, console);
  } else if (options.history) {
    print_history(history, options.json, console.out);
  } else {
    print_records(book, options.json, console.out);
    console.out.flush();
    warn(console, likely_mistakes(book, options.state));
  }
}

}  // namespace updraft::cli
