#pragma once

#include <fmt/os.h>

#include <filesystem>

#include "bench/pools/draws.hpp"
#include "bench/pools/shapes.hpp"

namespace updraft::bench {

/// Attributes that nothing reads, which bring an ad to the size of a real one.
struct Filler {
  std::size_t count;
  std::size_t steadiness;  ///< One in so many differs from ad to ad.
};

/// The four files of a pool that is being written, and the dice that all of its choices come from.
class Writer {
 public:
  /// The folder must exist.
  Writer(const std::filesystem::path& folder, const Order& order);

  [[nodiscard]] Draws& dice() { return dice_; }
  [[nodiscard]] std::size_t slots() const { return order_.slots; }
  [[nodiscard]] std::size_t slots_left() const { return order_.slots - slots_written_; }
  /// So many for each thousand slots, and at least one.
  [[nodiscard]] std::size_t per_thousand(std::size_t count) const;
  [[nodiscard]] std::size_t now() const { return order_.now; }

  /// These two take an ad's lines, and end the ad.
  void add_slot(std::string_view lines, Filler filler = {120, 40});
  void add_job(std::string_view lines);
  void add_priority(std::string_view submitter, std::size_t priority);
  /// Adds a line, or several, to the configuration.
  void configure(std::string_view lines);
  /// Throws if the last of the text cannot be written.
  void close();

 private:
  void add_ad(fmt::ostream& file, std::string_view lines, Filler filler);

  Order order_;
  Draws dice_;
  std::size_t slots_written_ = 0;
  fmt::ostream slots_;
  fmt::ostream jobs_;
  fmt::ostream priorities_;
  fmt::ostream configuration_;
};

}  // namespace updraft::bench
