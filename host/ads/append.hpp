#pragma once

#include "host/ads/ad_list.hpp"

namespace updraft::ads {

/// The ads of `list` at the rising indices `kept`, and then those of `more`. All must be in the long form, and in the
/// order in which they were read.
///
/// The result shares most of its memory with `list`. However often it is appended to, it takes at most twice the memory
/// that its own ads need, and the time for each ad that is added grows only with the logarithm of their number.
[[nodiscard]] AdList appended(const AdList& list, std::span<const std::uint32_t> kept, std::unique_ptr<Segment> more);

}  // namespace updraft::ads
