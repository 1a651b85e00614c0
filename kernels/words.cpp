#include "kernels/words.hpp"

#include <bit>

#include "kernels/problem.hpp"

// Highway compiles this file once for each instruction set, by including it again.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/words.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace updraft::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Words = hn::CappedTag<Word, kTileSlots / kWordBits>;

HWY_INLINE hn::Vec<Words> combined(Logic logic, const Word* left, const Word* right) {
  const auto mine = hn::LoadU(Words(), left);
  const auto theirs = hn::LoadU(Words(), right);
  return logic == Logic::kBoth     ? hn::And(mine, theirs)
         : logic == Logic::kEither ? hn::Or(mine, theirs)
                                   : hn::AndNot(theirs, mine);
}

bool combine(Logic logic, std::span<Word> left, const Word* right) {
  auto any = hn::Zero(Words());
  for (std::size_t i = 0; i < left.size(); i += hn::Lanes(Words())) {
    const auto words = combined(logic, &left[i], right + i);
    hn::StoreU(words, Words(), &left[i]);
    any = hn::Or(any, words);
  }
  return !hn::AllTrue(Words(), hn::Eq(any, hn::Zero(Words())));
}

bool leaves_any(Logic logic, std::span<const Word> left, const Word* right) {
  for (std::size_t i = 0; i < left.size(); i += hn::Lanes(Words())) {
    if (!hn::AllTrue(Words(), hn::Eq(combined(logic, &left[i], right + i), hn::Zero(Words())))) return true;
  }
  return false;
}

std::size_t count_bits(std::span<const Word> words) {
  std::size_t count = 0;
  for (const Word word : words) count += static_cast<std::size_t>(std::popcount(word));
  return count;
}

}  // namespace updraft::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace updraft::kernels {

HWY_EXPORT(combine);
HWY_EXPORT(leaves_any);
HWY_EXPORT(count_bits);

bool combine(Logic logic, std::span<Word> left, const Word* right) {
  return HWY_DYNAMIC_DISPATCH(combine)(logic, left, right);
}

bool leaves_any(Logic logic, std::span<const Word> left, const Word* right) {
  return HWY_DYNAMIC_DISPATCH(leaves_any)(logic, left, right);
}

std::size_t count_bits(std::span<const Word> words) { return HWY_DYNAMIC_DISPATCH(count_bits)(words); }

}  // namespace updraft::kernels
#endif
