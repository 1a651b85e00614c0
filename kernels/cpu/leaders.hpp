#pragma once

#include <boost/container/static_vector.hpp>

#include "kernels/backend.hpp"
#include "kernels/cpu/sieve.hpp"

namespace updraft::kernels::cpu {

/// The best `k` slots that one query has seen so far.
class Leaders {
 public:
  /// `part` is null if the tiles are those of all slots.
  Leaders(Sieve sieve, std::span<const Call> keys, std::size_t k, const Part* part)
      : sieve_(std::move(sieve)), keys_(keys), k_(k), part_(part) {
    leaders_.reserve(k);
  }

  [[nodiscard]] std::span<const Call> keys() const { return keys_; }
  [[nodiscard]] bool may_match_in(std::size_t tile) const { return any(sieve_.likely_in(tile)); }
  /// Whether a slot with this first key could join them.
  [[nodiscard]] bool may_take(double key) const {
    return !is_full() || keys_.empty() || !(key < leaders_.back().keys[0]);
  }
  /// Without keys, the tiles must come in order, unless they are zones.
  void consider(TileRunner& runner, std::size_t tile);
  /// It leaves the places that are left over as they are.
  void write(const Lists& list) const;

 private:
  /// A tile's values of the first so many keys.
  using Values = boost::container::static_vector<const double*, kMaxKeys>;

  [[nodiscard]] bool is_full() const { return leaders_.size() == k_; }
  [[nodiscard]] bool is_in_order() const { return part_ == nullptr || !part_->is_zoned(); }
  /// Without keys, the first slots are the best.
  [[nodiscard]] bool is_done() const { return keys_.empty() && is_full() && is_in_order(); }
  [[nodiscard]] std::uint32_t slot_in(std::size_t lane) const {
    return part_ != nullptr ? part_->slot_of_lane()[lane] : static_cast<std::uint32_t>(lane);
  }
  [[nodiscard]] TileBits contenders(TileRunner& runner, TileBits tied, std::size_t tile, Values& values) const;
  void add_all(TileRunner& runner, TileBits bits, std::size_t tile, Values& values);
  void add(const Values& values, std::size_t lane);

  Sieve sieve_;
  std::span<const Call> keys_;
  std::size_t k_;
  const Part* part_;
  std::vector<Ranked> leaders_;  // Best first.
};

}  // namespace updraft::kernels::cpu
