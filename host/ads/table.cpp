#include "host/ads/table.hpp"

#include <algorithm>

namespace updraft::ads {

Table::Table(Segments segments) : segments_(std::move(segments)) {
  for (std::size_t segment = 0; segment < segments_.size(); ++segment) {
    starts_.push_back(starts_.back() + static_cast<std::uint32_t>(segments_[segment]->size()));
    for (const Segment::Column& column : segments_[segment]->columns) {
      const auto [entry, added] = index_.try_emplace(column.name, attributes_.size());
      if (added) attributes_.push_back({column.name, std::vector<const Segment::Column*>(segments_.size())});
      attributes_[entry->second].columns[segment] = &column;
    }
  }
}

std::optional<std::size_t> Table::find(const classad::Name& name) const {
  const auto found = index_.find(name);
  return found == index_.end() ? std::nullopt : std::optional(found->second);
}

std::size_t Table::segment_of(std::uint32_t row) const {
  return static_cast<std::size_t>(std::ranges::upper_bound(starts_, row) - starts_.begin()) - 1;
}

std::vector<Segment::Fault> Table::faults() const {
  std::vector<Segment::Fault> all;
  for (const std::shared_ptr<const Segment>& segment : segments_) {
    for (Segment::Parsing& parsing : segment->parsings) {
      const std::scoped_lock lock(parsing.mutex);
      all.insert(all.end(), parsing.faults.begin(), parsing.faults.end());
    }
  }
  return all;
}

base::Location Table::location(std::uint32_t row) const {
  const std::size_t index = segment_of(row);
  return segments_[index]->location(segments_[index]->ad_lines[row - starts_[index]]);
}

}  // namespace updraft::ads
