#include "host/ads/segment_builder.hpp"

#include <fmt/core.h>

#include <boost/unordered/unordered_flat_map.hpp>

#include "host/ads/dictionary.hpp"

namespace updraft::ads {

struct SegmentBuilder::Dictionaries {
  boost::unordered_flat_map<classad::Name, ColumnId, classad::Name::Hash> columns;
  std::vector<Dictionary> codes;
};

SegmentBuilder::SegmentBuilder(const std::string& file, classad::Syntax syntax)
    : dictionaries_(std::make_unique<Dictionaries>()) {
  part_.segment = std::make_unique<Segment>();
  part_.segment->file = file;
  part_.segment->syntax = syntax;
}

SegmentBuilder::~SegmentBuilder() = default;

SegmentBuilder::ColumnId SegmentBuilder::column(std::string_view name) {
  const auto found = dictionaries_->columns.find(name);
  if (found != dictionaries_->columns.end()) return found->second;
  new_bytes_ += name.size();
  if (++new_names_ > kMaxNewNames) passed_limit_ = "it has over 100000 attributes";
  return add_column(passed_limit_ != nullptr ? kWholeAd : classad::Name(name));
}

SegmentBuilder::ColumnId SegmentBuilder::add_column(const classad::Name& name) {
  if (const auto found = dictionaries_->columns.find(name); found != dictionaries_->columns.end()) return found->second;
  const auto id = static_cast<ColumnId>(cursors_.size());
  const classad::Name kept = part_.segment->arena.keep_text(name.spelling());
  dictionaries_->columns.emplace(kept, id);
  dictionaries_->codes.emplace_back();
  part_.segment->columns.push_back({kept});
  cursors_.emplace_back();
  return id;
}

Code SegmentBuilder::set(ColumnId column, std::string_view source, std::uint32_t line) {
  constexpr std::size_t kShortValue = 256;  // Such as a job's id, by which it will be named.
  begin_ad(line);
  if (new_bytes_ + source.size() > kMaxAdBytes) passed_limit_ = "it is larger than 64 MiB";
  if (passed_limit_ != nullptr &&
      (source.size() > kShortValue || has(column) || part_.segment->columns[column].name == kWholeAd))
    return kAbsent;
  return intern(column, source, line);
}

void SegmentBuilder::set_malformed(ColumnId column, std::string_view cause, std::uint32_t line) {
  set(column, Segment::kFaultMark + std::string(cause), line);
}

Code SegmentBuilder::intern(ColumnId column, std::string_view source, std::uint32_t line) {
  std::vector<Segment::Text>& texts = part_.segment->columns[column].texts;
  const HashedText key{source};
  const Code code =
      dictionaries_->codes[column].code_for(key, next_code(column), [&](Code known) { return texts[known].source; });
  if (code == texts.size()) {
    new_bytes_ += source.size();
    texts.push_back({part_.segment->arena.keep_text(source), key.hash, line});
  }
  put(column, code, line);
  return code;
}

void SegmentBuilder::mark_as_too_large() {
  const std::string text = Segment::kFaultMark + std::string(std::exchange(passed_limit_, nullptr));
  if (in_ad_) intern(add_column(kWholeAd), text, part_.segment->ad_lines.back());
}

void SegmentBuilder::start_ad(std::uint32_t line) {
  if (row_ == kMaxAds) refuse(line, fmt::format("the file has over {} ads", kMaxAds));
  part_.segment->ad_lines.push_back(line);
  in_ad_ = true;
}

void SegmentBuilder::refuse_as_endless(std::uint32_t line) {
  refuse(line, fmt::format("this ad has not ended after {} MiB", kMaxBytesWithoutEnd >> 20U));
}

void SegmentBuilder::refuse(std::uint32_t line, std::string cause) {
  report(line, std::move(cause));
  has_refused_ = true;
}

void SegmentBuilder::put(ColumnId column, Code code, std::uint32_t line) {
  begin_ad(line);
  Cursor& cursor = cursors_[column];
  Segment::Column& target = part_.segment->columns[column];
  if (cursor.end_row > row_) {
    if (code == cursor.code) return;
    note_redefinition(target.name, line);
  }
  if (cursor.end_row < row_) target.runs.add({cursor.end_row, kAbsent});
  if (cursor.end_row != row_ || code != cursor.code) target.runs.add({row_, code});
  cursor = {row_ + 1, code};
}

void SegmentBuilder::note_redefinition(const classad::Name& name, std::uint32_t line) {
  if (name == "Name" || name == "ProcId" || name == "GlobalJobId") {
    report(line, fmt::format("this ad has a second {}, so two ads have run together", name.spelling()),
           "put an empty line between ads");
  } else if (part_.redefinitions++ == 0) {
    part_.first_redefinition = {{part_.segment->file, line},
                                fmt::format("this ad sets {} again, and the last value counts", name.spelling())};
  }
}

void SegmentBuilder::report(std::uint32_t line, std::string cause, std::string remedy, std::string_view excerpt) {
  if (gave_up()) return;
  part_.errors.push_back(
      {{part_.segment->file, line}, std::move(cause), std::move(remedy), std::string(base::trim(excerpt))});
}

Part SegmentBuilder::finish(std::size_t lines) {
  end_ad();
  for (std::size_t column = 0; column < cursors_.size(); ++column) {
    const std::uint32_t end_row = cursors_[column].end_row;
    if (end_row < row_) part_.segment->columns[column].runs.add({end_row, kAbsent});
  }
  part_.lines = lines;
  return std::move(part_);
}

}  // namespace updraft::ads
