#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "host/ads/segment.hpp"

namespace updraft::ads {

/// Whether a text starts with what `condor_q` prints above the ads of one schedd, or in the place of none.
[[nodiscard]] inline bool is_remark(std::string_view text) {
  return text.starts_with("-- Schedd:") || text.starts_with("-- Submitter:") ||
         text.starts_with("All queues are empty");
}

/// What one thread made of its part of a file. The lines of its diagnostics count from 0, at the part's start.
struct Part {
  std::unique_ptr<Segment> segment;
  std::size_t lines = 0;
  base::Diagnostics errors;
  /// Of the long form: its last ad is not followed by an empty line, and may be cut off.
  std::optional<base::Diagnostic> open_end;
  std::optional<base::Diagnostic> first_redefinition;
  std::size_t redefinitions = 0;
};

/// Takes attributes ad by ad, and interns them into a segment.
class SegmentBuilder {
 public:
  using ColumnId = std::uint32_t;

  /// A reader gives up after this many errors: the file is then probably not ads at all.
  static constexpr std::size_t kMaxErrors = 5;
  // An ad past one of these two gets the fault `kWholeAd`, and only its short values of known attributes are kept.
  static constexpr std::size_t kMaxAdBytes = std::size_t{64} << 20U;
  static constexpr std::size_t kMaxNewNames = 100'000;
  /// A reader that has not found an ad's end after this much refuses the file.
  static constexpr std::size_t kMaxBytesWithoutEnd = std::size_t{256} << 20U;
  static constexpr std::uint32_t kMaxAds = 20'000'000;

  SegmentBuilder(const std::string& file, classad::Syntax syntax);
  SegmentBuilder(const SegmentBuilder&) = delete;
  SegmentBuilder& operator=(const SegmentBuilder&) = delete;
  ~SegmentBuilder();

  /// Ids count up from 0.
  [[nodiscard]] ColumnId column(std::string_view name);

  /// Sets an attribute of the current ad. If the ad has it already, the last text wins, as in HTCondor.
  /// Returns the text's code, or `kAbsent` if it is not kept because the ad is past a limit.
  Code set(ColumnId column, std::string_view source, std::uint32_t line);
  /// Sets it to a value that is malformed for this reason, which matters only if something uses it.
  void set_malformed(ColumnId column, std::string_view cause, std::uint32_t line);

  /// The code that an attribute's next new text will get.
  [[nodiscard]] Code next_code(ColumnId column) const {
    return static_cast<Code>(part_.segment->columns[column].texts.size());
  }
  /// Sets an attribute to a text that it has had, at almost no cost if the ad before had it too.
  void set_again(ColumnId column, Code code, std::uint32_t line) {
    Cursor& cursor = cursors_[column];
    if (cursor.end_row == row_ && cursor.code == code && in_ad_) {
      ++cursor.end_row;
    } else {
      put(column, code, line);
    }
  }
  /// The same with the text that it had last.
  void repeat(ColumnId column, std::uint32_t line) { set_again(column, cursors_[column].code, line); }

  /// Needed only where an ad without attributes must take up a row.
  void begin_ad(std::uint32_t line) {
    if (!in_ad_) start_ad(line);
  }

  /// Whether the current ad has that attribute.
  [[nodiscard]] bool has(ColumnId column) const { return cursors_[column].end_row > row_; }

  /// Does nothing if no attribute was set since the last call.
  void end_ad() {
    if (passed_limit_ != nullptr) mark_as_too_large();
    if (std::exchange(in_ad_, false)) ++row_;
    new_bytes_ = new_names_ = 0;
  }

  void report(std::uint32_t line, std::string cause, std::string remedy = "", std::string_view excerpt = "");
  void refuse_as_endless(std::uint32_t line);
  [[nodiscard]] bool gave_up() const { return has_refused_ || part_.errors.size() >= kMaxErrors; }

  [[nodiscard]] Part finish(std::size_t lines);

 private:
  struct Cursor {
    std::uint32_t end_row = 0;  ///< One past the last row that has the attribute.
    Code code = kAbsent;
  };
  struct Dictionaries;

  [[nodiscard]] ColumnId add_column(const classad::Name& name);
  Code intern(ColumnId column, std::string_view source, std::uint32_t line);
  void mark_as_too_large();
  void start_ad(std::uint32_t line);
  void refuse(std::uint32_t line, std::string cause);
  void put(ColumnId column, Code code, std::uint32_t line);
  void note_redefinition(const classad::Name& name, std::uint32_t line);

  Part part_;
  std::unique_ptr<Dictionaries> dictionaries_;
  std::vector<Cursor> cursors_;
  std::uint32_t row_ = 0;
  // Of the current ad, without what earlier ones had.
  std::size_t new_bytes_ = 0;
  std::size_t new_names_ = 0;
  const char* passed_limit_ = nullptr;
  bool in_ad_ = false;
  bool has_refused_ = false;
};

}  // namespace updraft::ads
