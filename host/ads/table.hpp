#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "host/ads/segment.hpp"

namespace updraft::ads {

/// Ads as they were read. A table never changes, and keeps what has been parsed for as long as it lives.
class Table {
 public:
  /// One attribute: its column in each segment, or null where no ad has it.
  struct Attribute {
    classad::Name name;
    std::vector<const Segment::Column*> columns;
  };

  explicit Table(Segments segments);

  [[nodiscard]] std::uint32_t size() const { return starts_.back(); }
  [[nodiscard]] const std::vector<Attribute>& attributes() const { return attributes_; }
  [[nodiscard]] std::optional<std::size_t> find(const classad::Name& name) const;

  [[nodiscard]] std::size_t segment_of(std::uint32_t row) const;
  [[nodiscard]] const Segment& segment(std::size_t index) const { return *segments_[index]; }
  [[nodiscard]] const Segments& segments() const { return segments_; }
  [[nodiscard]] std::uint32_t first_row(std::size_t segment) const { return starts_[segment]; }

  /// Of all segments, so far.
  [[nodiscard]] std::vector<Segment::Fault> faults() const;

  /// Where an ad starts.
  [[nodiscard]] base::Location location(std::uint32_t row) const;

 private:
  Segments segments_;
  std::vector<std::uint32_t> starts_{0};
  std::vector<Attribute> attributes_;
  boost::unordered_flat_map<classad::Name, std::size_t, classad::Name::Hash> index_;
};

}  // namespace updraft::ads
