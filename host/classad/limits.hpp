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
inline constexpr std::size_t kBytesInAStep =
    16;  // Of a string that a function is given, or that a pattern passes over.
inline constexpr std::size_t kMaxEvaluationBytes = std::size_t{64} << 20U;

}  // namespace updraft::classad
