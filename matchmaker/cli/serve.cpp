#include "matchmaker/cli/configuration.hpp"
#include "matchmaker/cli/run.hpp"
#include "matchmaker/daemon/process/negotiator.hpp"

namespace updraft::cli {

void run_serve(const ServeOptions& options, const Console& /*console*/) {
  SiteOptions site = options.site;
  site.runs_commands = true;  // As every daemon of the pool does.
  const auto read_config = [&](base::Diagnostics& warnings) {
    config::Config config = read_pool_config(site, warnings);
    if (!options.name.empty()) config.set({config.value("LOCALNAME") + ".NEGOTIATOR_NAME", options.name, {"--name"}});
    if (!options.log_folder.empty()) config.set({config.value("LOCALNAME") + ".LOG", options.log_folder, {"--log"}});
    for (const std::string& option : options.ignored)
      warnings.push_back({{"updraft"}, "the option " + option + " has no effect"});
    return config;
  };
  const auto start_backend = [&](kernels::Workers& workers, daemon::Launch::Warn on_fallback) {
    return make_backend(options.engine.backend, workers, std::move(on_fallback));
  };
  daemon::serve({read_config, start_backend, options.engine.threads.value_or(kernels::Workers::available()),
                 options.port, options.logs_to_terminal, options.pid_file});
}

}  // namespace updraft::cli
