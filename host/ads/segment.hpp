#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "host/ads/runs.hpp"
#include "host/base/arena.hpp"
#include "host/base/diagnostic.hpp"
#include "host/classad/expr.hpp"
#include "host/classad/syntax/syntax.hpp"

namespace updraft::ads {

/// Stands for an ad as a whole. An ad that is past a limit has this attribute, with a fault for its text.
inline constexpr classad::Name kWholeAd = "(whole ad)";

/// A text as a key of a dictionary. It is hashed once, when it is read.
struct HashedText {
  std::string_view source;
  std::uint32_t hash = static_cast<std::uint32_t>(std::hash<std::string_view>()(source));
};

/// Consecutive ads of one file, as one thread read them: a run-length, dictionary-coded column for each attribute.
struct Segment {
  struct Text {
    std::string_view source;
    std::uint32_t hash = 0;
    std::uint32_t line = 0;                         ///< Where it first stood, counted from `first_line`.
    mutable const classad::Expr* parsed = nullptr;  ///< Guarded by its column's `Parsing`.
  };

  struct Column {
    classad::Name name;
    std::vector<Text> texts{Text()};  ///< By code.
    mutable Runs runs{};              ///< They cover every row. Guarded likewise once the segment is read.
  };

  /// A text that has been used, and is malformed or past a limit.
  struct Fault {
    classad::Name attribute;
    const classad::Expr* stand_in;  ///< The literal `error` that `expr` gives for it.
    base::Diagnostic diagnostic;
  };

  /// What some of the columns have had parsed. Threads that use different attributes seldom wait for each other.
  struct alignas(64) Parsing {
    std::mutex mutex;
    base::Arena trees;
    std::vector<Fault> faults;
  };

  /// A text that starts with this is no expression. The rest says why its reader could not keep it.
  static constexpr char kFaultMark = '\x01';

  std::string file;
  classad::Syntax syntax = classad::Syntax::kLong;
  std::size_t first_line = 1;
  std::vector<std::uint32_t> ad_lines;
  std::vector<Column> columns;
  base::Arena arena;  ///< Owns the names and the texts.
  mutable std::array<Parsing, 7> parsings;

  [[nodiscard]] std::size_t size() const { return ad_lines.size(); }
  [[nodiscard]] base::Location location(std::uint32_t line) const { return {file, first_line + line}; }
  [[nodiscard]] Parsing& parsing_of(const Column& column) const {
    return parsings.at(static_cast<std::size_t>(&column - columns.data()) % parsings.size());
  }

  /// Safe from several threads.
  [[nodiscard]] std::span<const Run> runs(const Column& column) const {
    const std::scoped_lock lock(parsing_of(column).mutex);
    return column.runs.unpacked();
  }

  /// Parses a text on first use, for good. A malformed one is `error`, and is added to the faults. Safe from several
  /// threads.
  [[nodiscard]] const classad::Expr& expr(const Column& column, Code code) const;
};

using Segments = std::vector<std::shared_ptr<const Segment>>;

}  // namespace updraft::ads
