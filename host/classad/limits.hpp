// Bounds on an expression, far above real use. They keep a runaway one from exhausting the stack, time or memory.
#pragma once

#include <cstddef>
#include <cstdint>

namespace updraft::classad {

// Past these, the text is refused.
inline constexpr int kMaxNesting = 1000;  // HTCondor's own.
inline constexpr int kMaxHeight = 4000;
inline constexpr int kMaxTokens = 1'000'000;

// Past these, the evaluation aborts.
inline constexpr int kMaxReferenceDepth = 1000;  // HTCondor's own, and how it finds a circular reference.
inline constexpr int kMaxEvaluationDepth = 6000;
inline constexpr std::int64_t kMaxEvaluationSteps = 1'000'000;
inline constexpr std::size_t kBytesInAStep = 4;  // Of a string that a function is given.
inline constexpr std::size_t kMaxEvaluationBytes = std::size_t{64} << 20U;

// From one place in its subject, a pattern may go back so often, and a little more if the two are long.
inline constexpr std::size_t kUsualBacktracks = 5000;
// At a price, it may go on up to this. Past it, the function gives `error`.
inline constexpr std::size_t kMaxBacktracks = 1'000'000;
inline constexpr std::int64_t kStepsOfMoreBacktracks = 100'000;

}  // namespace updraft::classad
