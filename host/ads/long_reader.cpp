#include "host/ads/long_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <utility>

#include "host/classad/parser.hpp"

namespace updraft::ads {
namespace {

constexpr std::size_t kBlockBytes = std::size_t{128} << 10U;  // Stays in the cache between the copy and the scan.
constexpr std::size_t kLeastPartBytes = std::size_t{64} << 10U;

using ColumnId = SegmentBuilder::ColumnId;
using Fill = std::function<std::size_t(std::span<char>)>;

/// An empty line, a banner of `condor_history` or a heading of `condor_q`.
bool separates_ads(std::string_view line) {
  line = text::trim(line);
  return line.empty() || line.starts_with("***") || is_remark(line);
}

/// Gives `take` runs of whole lines, each with its line end, and whether we had to add that, until it returns false.
/// False if a line is too long.
template <class Take>
bool for_each_block(const Fill& fill, const Take& take) {
  std::vector<char> buffer(kBlockBytes);
  std::size_t kept = 0;
  while (kept <= kMaxLineBytes) {
    if (kept > buffer.size() / 2) buffer.resize(buffer.size() * 2);
    const std::size_t count = fill(std::span(buffer).subspan(kept));
    if (count == 0) {
      buffer[kept] = '\n';
      take(std::string_view(buffer.data(), kept == 0 ? 0 : kept + 1), kept > 0);
      return true;
    }
    const std::string_view filled(buffer.data(), kept + count);
    const std::size_t whole = filled.rfind('\n') + 1;
    if (!take(filled.substr(0, whole), false)) return true;
    kept = filled.size() - whole;
    std::memmove(buffer.data(), buffer.data() + whole, kept);
  }
  return false;
}

/// An ad mostly repeats its neighbour's lines in the same order, so the scanner guesses each line before reading it.
class LineScanner {
 public:
  explicit LineScanner(const std::string& file) : builder_(file, classad::Syntax::kLong) {}

  Part read(const Fill& fill, bool starts_file) {
    bool ends_in_line = false;
    const bool whole = for_each_block(fill, [&](std::string_view lines, bool lacks_end) {
      if (std::exchange(starts_file, false)) lines = text::without_byte_order_mark(lines);
      if (lacks_end && is_cut_off(lines)) {
        complain(lines, "the file is cut off in this line", "save it again");
        return false;
      }
      ad_bytes_ += lines.size();
      scan(lines);
      if (ad_bytes_ > SegmentBuilder::kMaxAdBytes) builder_.refuse_as_too_large(line_ - 1);
      ends_in_line = lacks_end;
      return !builder_.gave_up();
    });
    if (!whole) builder_.report(line_, fmt::format("this line is longer than {} MiB", kMaxLineBytes >> 20U));
    const bool ends_early = last_ad_ends_early();
    constexpr const char* kCause = "the file seems to be cut off: its last ad stops where the one before goes on";
    constexpr const char* kRemedy = "save it again or, if it is whole, add an empty line";
    if (ends_early && ends_in_line) builder_.report(line_ - 1, kCause, kRemedy);
    Part part = builder_.finish(line_);
    if (ends_early) part.doubt = {{part.segment->file, line_ - 1}, kCause, kRemedy};
    return part;
  }

 private:
  /// What the last line for a column looked like. Entry 0 stands for the gap between ads.
  struct Memory {
    std::string line = "\n";
    std::uint32_t lead = 0;  ///< The bytes of "Name = ".
    std::uint32_t next = 0;  ///< The entry that followed it.
  };

  /// Of a last line without an end, within an ad.
  [[nodiscard]] bool is_cut_off(std::string_view line) const try {
    if (latest_ == 0 || separates_ads(line) || text::trim(line).starts_with('#')) return false;
    const std::size_t equals = line.find('=');
    text::Arena arena;
    static_cast<void>(classad::parse(equals == std::string_view::npos ? "" : text::trim(line.substr(equals + 1)),
                                     classad::Syntax::kLong, arena));
    return false;
  } catch (const classad::SyntaxError&) {
    return true;
  }

  /// HTCondor's tools end each ad with an empty line, but people need not.
  [[nodiscard]] bool last_ad_ends_early() const {
    constexpr int kLinesMissing = 3;
    std::uint32_t entry = latest_;
    for (int missing = 0; missing < kLinesMissing; ++missing) {
      entry = entry != 0 ? memories_[entry].next : 0;
      if (entry == 0 || builder_.has(entry - 1)) return false;
    }
    return true;
  }

  void scan(std::string_view lines) {
    for (; !lines.empty(); ++line_) {
      const std::uint32_t guess = memories_[latest_].next;
      if (const std::string& expected = memories_[guess].line; guess != 0 && lines.starts_with(expected)) {
        builder_.repeat(guess - 1, line_);
        lines.remove_prefix(expected.size());
        latest_ = guess;
        continue;
      }
      const std::string_view line = lines.substr(0, lines.find('\n') + 1);
      lines.remove_prefix(line.size());
      read_line(line, guess);
      if (builder_.gave_up()) return;
    }
  }

  void read_line(std::string_view line, std::uint32_t guess) {
    const Memory& guessed = memories_[guess];
    if (guess != 0 && line.starts_with(std::string_view(guessed.line).substr(0, guessed.lead))) {
      set(guess - 1, line, guessed.lead);
    } else if (separates_ads(line)) {
      builder_.end_ad();
      ad_bytes_ = 0;
      if (latest_ != 0) memories_[latest_].next = 0;
      latest_ = 0;
    } else if (!text::trim(line).starts_with('#')) {
      read_attribute(line);
    }
  }

  void read_attribute(std::string_view line) {
    const std::size_t equals = line.find('=');
    const std::string_view name = text::trim(line.substr(0, equals));
    if (text::trim(line).starts_with("-- ")) {
      complain(line, "condor_q reported this in the place of some ads",
               "save them again, or delete this line to go on without them");
    } else if (equals == std::string_view::npos && latest_ == 0 && text::split(line, text::kBlanks).size() > 2) {
      complain(line,
               "this line is not of the form 'Name = value': it looks like a table, as the tools print without -long",
               "save the ads with -long");
    } else if (equals == std::string_view::npos) {
      complain(line, "this line is not of the form 'Name = value'", "save ads with -long, -long:new, -json or -xml");
    } else if (text::is_name(name)) {
      set(builder_.column(name), line, equals + 1);
    } else if (name.size() > 2 && name.front() == '\'' && name.back() == '\'') {
      set(builder_.column(name.substr(1, name.size() - 2)), line, equals + 1);
    } else {
      complain(line, "what stands before '=' is not an attribute's name", "a name has only letters, digits and '_'");
    }
  }

  void set(ColumnId column, std::string_view line, std::size_t lead) {
    const std::string_view source = text::trim(line.substr(lead));
    if (source.empty()) {
      complain(line, "this attribute has no value", "write 'undefined' for none");
      return;
    }
    builder_.set(column, source, line_);
    if (column + 1 >= memories_.size()) memories_.resize(column + 2);
    memories_[latest_].next = column + 1;
    latest_ = column + 1;
    memories_[latest_].line = line;
    memories_[latest_].lead = static_cast<std::uint32_t>(lead);
  }

  void complain(std::string_view line, const char* cause, const char* remedy) {
    builder_.report(line_, cause, remedy, line);
  }

  SegmentBuilder builder_;
  std::vector<Memory> memories_{Memory()};
  std::uint32_t latest_ = 0;
  std::uint32_t line_ = 0;
  std::size_t ad_bytes_ = 0;  // Of the whole blocks since the last gap.
};

Fill range_of(const text::InputFile& file, std::size_t first, std::size_t end) {
  return [&file, position = first, end](std::span<char> buffer) mutable {
    const std::size_t count = file.read_at(position, buffer.first(std::min(buffer.size(), end - position)));
    position += count;
    return count;
  };
}

/// The offset behind the first gap between ads that starts after `offset`, or else `size`.
std::size_t next_boundary(const text::InputFile& file, std::size_t offset, std::size_t size) {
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

std::vector<Part> read_long_form(text::InputFile& file, kernels::Workers& workers) {
  file.require_line_feeds();
  const std::optional<std::size_t> size = file.size();
  std::vector<Part> parts(std::clamp<std::size_t>(size.value_or(0) / kLeastPartBytes, 1, workers.size()));
  const Fill in_order = [&](std::span<char> buffer) { return file.read(buffer); };
  workers.for_each(parts.size(), [&](std::size_t part) {
    const auto start_of = [&](std::size_t index) {
      return index == 0 ? 0 : next_boundary(file, *size * index / parts.size(), *size);
    };
    const Fill fill = size ? range_of(file, start_of(part), start_of(part + 1)) : in_order;
    parts[part] = LineScanner(file.name()).read(fill, part == 0);
  });
  return parts;
}

}  // namespace updraft::ads
