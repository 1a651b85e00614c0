#pragma once

#include "host/config/config.hpp"
#include "host/config/statements.hpp"

namespace updraft::config {

/// A configuration may take settings from a command's output. Reading a file must not run one unasked.
enum class Commands : bool { kRefuse, kRun };

/// Reads configuration into a table, as HTCondor does. Whatever it cannot read is a `base::InputError`.
class Reader {
 public:
  Reader(Config& config, base::Diagnostics& warnings, Commands commands = Commands::kRefuse)
      : config_(config), warnings_(warnings), commands_(commands) {}

  /// The file, and then the files that `LOCAL_CONFIG_DIR` and `LOCAL_CONFIG_FILE` name. The output of
  /// `condor_config_val -dump` or `-summary` holds those already, so it is read alone.
  void read_root(const std::string& path);

  /// The `_CONDOR_` variables of the table's environment. False if there are none.
  bool read_environment();

  /// What `condor_config_val -negotiator -set` has stored. It comes last.
  void read_persistent();

 private:
  enum class Missing : bool { kFails, kIsSkipped };

  /// `blame`, if given, is the place of all of its lines.
  void read_text(std::string_view content, const std::string& file, const base::Location* blame = nullptr);
  void read_source(const std::string& source, bool is_command, Missing missing, const base::Location& named_at);
  void read_local_files();
  void read_local_folders(const Setting& folders);
  void execute(const Statement& statement, const base::Location& where);
  void assign(const Statement& statement, std::string value, const base::Location& where);
  void include(const Statement& statement, const base::Location& where);
  void use(const Statement& statement, const base::Location& where);
  [[nodiscard]] std::string expand(std::string_view value, const base::Location& where) const;
  [[nodiscard]] Missing missing_local_files() const;

  Config& config_;
  base::Diagnostics& warnings_;
  Commands commands_;
  int depth_ = 0;
  int sources_ = 0;
};

/// Where HTCondor would look for its configuration, if it is there: `CONDOR_CONFIG`, or else the usual places.
[[nodiscard]] std::optional<std::string> find_root(const Environment& environment);

[[nodiscard]] Environment process_environment();

}  // namespace updraft::config
