#pragma once

#include "host/cedar/messages/wire_ad.hpp"

namespace updraft::daemon {

/// The lines of one ad from a collector, and what they say before any is parsed. One object takes many ads in turn.
class ReceivedAd {
 public:
  /// What tells one slot ad from another, as hashes.
  struct Marks {
    std::size_t name = 0;
    std::size_t slot = 0;    ///< Its name and address.
    std::size_t update = 0;  ///< Its name and the number and time of its last update, which a roll call has too.
    std::size_t state = 0;
    std::size_t content = 0;
  };

  static constexpr std::string_view kRollCallProjection = "Name UpdateSequenceNumber LastHeardFrom";

  void read(cedar::Channel& channel);

  [[nodiscard]] bool has_name() const { return sources_[kName].starts_with('"'); }
  /// A private ad is not asked for its `LastHeardFrom`.
  [[nodiscard]] bool is_private() const { return sources_[kLastHeardFrom].empty(); }
  [[nodiscard]] Marks marks() const;
  /// The same for an ad of a roll call, which has only the marks `name` and `update`.
  [[nodiscard]] Marks marks_in_roll_call() const;
  /// The `slot` marks of the dynamic slots that it lists, sorted. Nothing if it has no such list.
  [[nodiscard]] std::optional<std::vector<std::size_t>> children() const;
  [[nodiscard]] std::int64_t last_heard_from() const;
  [[nodiscard]] std::span<const std::string_view> lines() const { return lines_; }
  [[nodiscard]] cedar::WireAd parsed() const;

 private:
  enum Key : std::uint8_t { kName, kSequence, kAddress, kState, kLastHeardFrom, kChildren, kKeys };

  std::string text_;
  std::vector<std::size_t> ends_;
  std::vector<std::string_view> lines_;
  std::array<std::string_view, kKeys> sources_;
};

}  // namespace updraft::daemon
