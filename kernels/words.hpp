// Loops over whole bit rows, on the best instruction set of this CPU. The rows are equally long, and a multiple of a
// tile.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace updraft::kernels {

using Word = std::uint64_t;

enum class Logic : std::uint8_t { kBoth, kEither, kButNot };

/// Sets each word of `left` to what the logic makes of it and of that of `right`. False if no bit is left.
bool combine(Logic logic, std::span<Word> left, const Word* right);
/// Whether that would leave any bit.
[[nodiscard]] bool leaves_any(Logic logic, std::span<const Word> left, const Word* right);
[[nodiscard]] std::size_t count_bits(std::span<const Word> words);

}  // namespace updraft::kernels
