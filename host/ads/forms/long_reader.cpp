#include "host/ads/forms/long_reader.hpp"

#include <algorithm>
#include <utility>

#include "host/ads/forms/blocks.hpp"
#include "host/ads/forms/known_lines.hpp"
#include "host/classad/syntax/parser.hpp"

namespace updraft::ads {
namespace {

using ColumnId = SegmentBuilder::ColumnId;

/// An empty line, a banner of `condor_history` or a heading of `condor_q`.
bool separates_ads(std::string_view line) {
  line = base::trim(line);
  return line.empty() || line.starts_with("***") || is_remark(line);
}

/// Gives `take` runs of whole lines, each with its line end, and whether we had to add that, until it returns false.
/// False if a line is too long.
template <class Take>
bool for_each_block(const Fill& fill, const Take& take) {
  Window window(fill);
  for (std::size_t whole = 0; window.advance(whole);) {
    whole = window.text().rfind('\n') + 1;
    if (!take(window.text().substr(0, whole), false)) return true;
    if (!window.is_last()) continue;
    if (whole < window.text().size()) take(std::string(window.text().substr(whole)) + '\n', true);
    return true;
  }
  return false;
}

class LineScanner {
 public:
  explicit LineScanner(const std::string& file) : builder_(file, classad::Syntax::kLong) {}

  Part read(const Fill& fill, bool starts_file) {
    bool ends_in_line = false;
    const bool whole = for_each_block(fill, [&](std::string_view lines, bool lacks_end) {
      if (!lines.empty() && std::exchange(starts_file, false)) lines = base::without_byte_order_mark(lines);
      if (lacks_end && is_cut_off(lines)) {
        complain(lines, "the file is cut off in this line", "save it again");
        return false;
      }
      ad_bytes_ += lines.size();
      scan(lines);
      if (ad_bytes_ > SegmentBuilder::kMaxBytesWithoutEnd) builder_.refuse_as_endless(line_ - 1);
      ends_in_line = lacks_end;
      return !builder_.gave_up();
    });
    if (!whole) builder_.refuse_as_endless(line_);
    constexpr const char* kRemedy = "save it again or, if it is whole, add an empty line at its end";
    // HTCondor's tools end each ad with an empty line. People need not, but their ads are short.
    if (last_ad_lacks(ends_in_line ? 3 : 20))
      builder_.report(line_ - 1, "the file is cut off: its last ad stops where the one before goes on", kRemedy);
    Part part = builder_.finish(line_);
    if (latest_ != 0)
      part.open_end = {
          {part.segment->file, line_ - 1}, "the file may be cut off: no empty line ends its last ad", kRemedy};
    return part;
  }

 private:
  /// What the last line for a column looked like. Entry 0 stands for the gap between ads.
  struct Memory {
    std::uint32_t next = 0;  ///< The entry that followed it.
    bool was_new = false;    ///< No ad had had its text.
    std::string lead{};      ///< "Name ="
  };

  /// Of a last line without an end, within an ad.
  [[nodiscard]] bool is_cut_off(std::string_view line) const try {
    if (latest_ == 0 || separates_ads(line) || base::trim(line).starts_with('#')) return false;
    const std::size_t equals = line.find('=');
    base::Arena arena;
    static_cast<void>(classad::parse(equals == std::string_view::npos ? "" : base::trim(line.substr(equals + 1)),
                                     classad::Syntax::kLong, arena));
    return false;
  } catch (const classad::SyntaxError&) {
    return true;
  }

  /// Whether the ad before went on for so many lines, with attributes that the last one does not have.
  [[nodiscard]] bool last_ad_lacks(int lines) const {
    std::uint32_t entry = latest_;
    for (int missing = 0; missing < lines; ++missing) {
      entry = entry != 0 ? memories_[entry].next : 0;
      if (entry == 0 || builder_.has(entry - 1)) return false;
    }
    return true;
  }

  void go_on_to(std::uint32_t entry) { latest_ = memories_[latest_].next = entry; }

  void take(const KnownLines::Line& line) {
    builder_.set_again(line.column, line.code, line_++);
    go_on_to(line.column + 1);
  }

  void scan(std::string_view lines) {
    while (!builder_.gave_up()) {
      known_lines_.take_expected(lines, [&](const KnownLines::Line& line) { take(line); });
      if (lines.empty()) return;
      const std::string_view line = lines.substr(0, lines.find('\n') + 1);
      lines.remove_prefix(line.size());
      if (KnownLines::Line* known = memories_[memories_[latest_].next].was_new ? nullptr : known_lines_.find(line)) {
        take(*known);
        known_lines_.pass(known);
        continue;
      }
      read_line(line);
      ++line_;
    }
  }

  void read_line(std::string_view line) {
    if (const std::uint32_t entry = memories_[latest_].next; entry != 0 && line.starts_with(memories_[entry].lead)) {
      set(entry - 1, line, memories_[entry].lead.size());
    } else if (separates_ads(line)) {
      builder_.end_ad();
      ad_bytes_ = 0;
      if (latest_ != 0) go_on_to(0);
      known_lines_.pass(nullptr);
    } else if (!base::trim(line).starts_with('#')) {
      read_attribute(line);
    }
  }

  void read_attribute(std::string_view line) {
    const std::size_t equals = line.find('=');
    const std::string_view name = base::trim(line.substr(0, equals));
    if (base::trim(line).starts_with("-- ")) {
      complain(line, "condor_q reported this in the place of some ads",
               "save them again, or delete this line to go on without them");
    } else if (equals == std::string_view::npos && latest_ == 0 && base::split(line, base::kBlanks).size() > 2) {
      complain(line,
               "this line is not of the form 'Name = value': it looks like a table, as the tools print without -long",
               "save the ads with -long");
    } else if (equals == std::string_view::npos) {
      complain(line, "this line is not of the form 'Name = value'", "save ads with -long, -long:new, -json or -xml");
    } else if (base::is_name(name)) {
      set(builder_.column(name), line, equals + 1);
    } else if (name.size() > 2 && name.front() == '\'' && name.back() == '\'') {
      set(builder_.column(name.substr(1, name.size() - 2)), line, equals + 1);
    } else {
      complain(line, "what stands before '=' is not an attribute's name", "a name has only letters, digits and '_'");
    }
  }

  void set(ColumnId column, std::string_view line, std::size_t lead) {
    const std::string_view source = base::trim(line.substr(lead));
    if (source.empty()) {
      complain(line, "this attribute has no value", "write 'undefined' for none");
      return;
    }
    const Code next_code = builder_.next_code(column);
    const Code code = builder_.set(column, source, line_);
    if (code == kAbsent) return;
    if (column + 1 >= memories_.size()) memories_.resize(column + 2);
    Memory& memory = memories_[column + 1];
    memory.was_new = code == next_code;
    if (memory.lead != line.substr(0, lead)) memory.lead = line.substr(0, lead);
    known_lines_.pass(memory.was_new ? nullptr : known_lines_.find_or_add({line, column, code}));
    go_on_to(column + 1);
  }

  void complain(std::string_view line, const char* cause, const char* remedy) {
    builder_.report(line_, cause, remedy, line);
  }

  SegmentBuilder builder_;
  std::vector<Memory> memories_{Memory()};
  KnownLines known_lines_;
  std::uint32_t latest_ = 0;
  std::uint32_t line_ = 0;
  std::size_t ad_bytes_ = 0;  // Of the whole blocks since the last gap.
};

/// The offset behind the first gap between ads that starts after `offset`, or else `size`.
std::size_t next_boundary(const base::InputFile& file, std::size_t offset, std::size_t size) {
  std::size_t boundary = size;
  bool mid_line = true;
  for_each_block(range_of(file, offset, size), [&](std::string_view lines, bool /*lacks_end*/) {
    while (!lines.empty()) {
      const std::string_view line = lines.substr(0, lines.find('\n') + 1);
      lines.remove_prefix(line.size());
      offset += line.size();
      if (std::exchange(mid_line, false) || !separates_ads(line)) continue;
      boundary = std::min(offset, size);
      return false;
    }
    return true;
  });
  return boundary;
}

}  // namespace

std::vector<Part> read_long_form(base::InputFile& file, kernels::Workers& workers) {
  const std::optional<std::size_t> size = file.size();
  std::vector<Part> parts(parts_for(file, workers.size()));
  workers.for_each(parts.size(), [&](std::size_t part) {
    const auto start_of = [&](std::size_t index) {
      return index == 0 ? 0 : next_boundary(file, *size * index / parts.size(), *size);
    };
    const Fill fill = size ? range_of(file, start_of(part), start_of(part + 1)) : in_order(file, workers.size());
    parts[part] = LineScanner(file.name()).read(fill, part == 0);
  });
  return parts;
}

}  // namespace updraft::ads
