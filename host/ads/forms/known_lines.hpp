#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include "host/ads/segment_builder.hpp"

namespace updraft::ads {

/// The lines of the long form that have come more than once, each with its end. Knowing one spares taking it apart and
/// looking its name and its value up.
///
/// An ad mostly repeats an earlier one, its neighbour or one from the same site. So once a line has been found, those
/// that followed it last time are tried first, which takes only a comparison.
class KnownLines {
 public:
  struct Line {
    std::string_view text{};
    SegmentBuilder::ColumnId column = 0;
    Code code = kAbsent;
    std::uint32_t place = 0;  ///< In the history, when it last came.
  };

  /// Takes lines off `text` for as long as they are the expected ones, and gives each to `take`.
  template <class Take>
  void take_expected(std::string_view& text, const Take& take) {
    Line** const history = history_.data();  // The compiler cannot keep members in registers.
    std::string_view rest = text;
    std::uint32_t followed = followed_;
    std::uint32_t end = end_;
    for (Line* line = nullptr; (line = history[followed % kHistoryLines]) != nullptr && rest.starts_with(line->text);
         ++followed) {
      __builtin_prefetch(history[(followed + kLinesAhead) % kHistoryLines]);
      rest.remove_prefix(line->text.size());
      line->place = end;
      history[end++ % kHistoryLines] = line;
      take(*line);
    }
    text = rest;
    followed_ = followed;
    end_ = end;
  }

  /// If it is known, what followed it is expected next.
  [[nodiscard]] Line* find(std::string_view text) {
    const auto found = lines_.find(text);
    if (found == lines_.end()) return nullptr;
    followed_ = (*found)->place;
    return *found;
  }

  /// The text is copied.
  Line* find_or_add(const Line& line) {
    if (Line* known = find(line.text)) return known;
    Line* kept = arena_.keep(line);
    kept->text = arena_.keep_text(line.text);
    return *lines_.insert(kept).first;
  }

  /// Must be told of each other line in turn, with null for one that is not known.
  void pass(Line* line) {
    if (line != nullptr) line->place = end_;
    history_[end_++ % kHistoryLines] = line;
    ++followed_;
  }

 private:
  static constexpr std::uint32_t kHistoryLines = 1U << 17U;
  static constexpr std::uint32_t kLinesAhead = 8;

  struct ByText {
    using is_transparent = void;  // NOLINT(readability-identifier-naming): Boost looks for it.

    static std::string_view text_of(std::string_view text) { return text; }
    static std::string_view text_of(const Line* line) { return line->text; }
    std::size_t operator()(const auto& key) const { return std::hash<std::string_view>()(text_of(key)); }
    bool operator()(const auto& left, const auto& right) const { return text_of(left) == text_of(right); }
  };

  base::Arena arena_;
  boost::unordered_flat_set<Line*, ByText, ByText> lines_;
  std::vector<Line*> history_ = std::vector<Line*>(kHistoryLines);  // A ring. A stale entry is only a poor guess.
  std::uint32_t end_ = 0;
  std::uint32_t followed_ = 0;
};

}  // namespace updraft::ads
