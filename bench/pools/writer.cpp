#include "bench/pools/writer.hpp"

namespace updraft::bench {

Writer::Writer(const std::filesystem::path& folder, const Order& order)
    : order_(order),
      dice_(order.seed),
      slots_(fmt::output_file((folder / "slots.ads").string())),
      jobs_(fmt::output_file((folder / "jobs.ads").string())),
      priorities_(fmt::output_file((folder / "userprio.ads").string())),
      configuration_(fmt::output_file((folder / "negotiator.conf").string())) {
  configure("UID_DOMAIN = example.org");
}

std::size_t Writer::per_thousand(std::size_t count) const { return std::max<std::size_t>(1, count * slots() / 1000); }

void Writer::add_slot(std::string_view lines, Filler filler) {
  add_ad(slots_, lines, filler);
  ++slots_written_;
}

void Writer::add_job(std::string_view lines) { add_ad(jobs_, lines, {60, 1000}); }

void Writer::add_priority(std::string_view submitter, std::size_t priority) {
  priorities_.print("Name = \"{}@example.org\"\nPriority = {}.0\nPriorityFactor = 1000.0\n\n", submitter, priority);
}

void Writer::configure(std::string_view lines) { configuration_.print("{}\n", lines); }

void Writer::close() {
  for (fmt::ostream* file : {&slots_, &jobs_, &priorities_, &configuration_}) file->close();
}

void Writer::add_ad(fmt::ostream& file, std::string_view lines, Filler filler) {
  file.print("{}", lines);
  for (std::size_t i = 1; i <= filler.count; ++i) {
    file.print("MonitoredProperty{} = {}\n", i, 1'000'000 + (i % filler.steadiness == 0 ? dice_.below(2 + i * i) : i));
  }
  file.print("\n");
}

}  // namespace updraft::bench
