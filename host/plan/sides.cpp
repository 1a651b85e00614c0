#include "host/plan/sides.hpp"

#include <algorithm>

namespace updraft::plan {

void Reads::add(Side side, const ads::Column& column) {
  std::vector<const ads::Column*>& columns = columns_[side];
  const auto place = std::ranges::lower_bound(columns, &column);
  if (place == columns.end() || *place != &column) columns.insert(place, &column);
  moving_ = moving_ || column.is_moving();
}

void Reads::add(const Reads& other) {
  for (const Side side : kBothSides) {
    for (const ads::Column* column : other[side]) add(side, *column);
  }
}

}  // namespace updraft::plan
