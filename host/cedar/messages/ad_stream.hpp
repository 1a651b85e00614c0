#pragma once

#include "host/ads/ad_list.hpp"
#include "host/ads/segment_builder.hpp"
#include "host/cedar/transport/channel.hpp"

namespace updraft::cedar {

/// Reads ads from a channel straight into the columns of a segment.
///
/// Private attributes are dropped on arrival.
class AdStream {
 public:
  /// `origin` stands for a file's name in messages.
  explicit AdStream(const std::string& origin);

  /// Adds the next ad as the row `size()`. An ad that cannot be read in full still takes up its row.
  void read(Channel& channel);
  /// The same for an ad that has been taken off its channel already.
  void read(std::span<const std::string_view> lines);
  /// Of the last ad, an attribute's text, or else nothing.
  [[nodiscard]] std::string_view latest(std::string_view name);

  [[nodiscard]] std::uint32_t size() const { return ads_; }
  [[nodiscard]] std::unique_ptr<ads::Segment> finish();

 private:
  /// What the last line for a column looked like. Entry 0 stands for the start of an ad.
  struct Memory {
    std::string line{};
    std::size_t lead = 0;    ///< The bytes of "Name =".
    std::uint32_t next = 0;  ///< The entry that followed it.
    std::uint32_t ad = 0;    ///< That had it, counted from 1.
  };

  void begin_ad();
  void add(std::string_view line);
  std::uint32_t entry_of(std::string_view name);

  ads::SegmentBuilder builder_;
  std::vector<Memory> memories_{Memory()};
  std::uint32_t latest_ = 0;
  std::uint32_t ads_ = 0;
};

}  // namespace updraft::cedar
