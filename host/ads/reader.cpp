#include "host/ads/reader.hpp"

#include <fmt/core.h>

#include "host/ads/forms/bracketed.hpp"
#include "host/ads/forms/long_reader.hpp"
#include "host/ads/forms/xml_reader.hpp"

namespace updraft::ads {
namespace {

std::vector<Part> read_parts(base::InputFile& file, kernels::Workers& workers) {
  const std::string_view head = base::without_byte_order_mark(file.head());
  const std::size_t start = skip_filler(head, 0);
  const std::string_view first = head.substr(start, 1);
  const std::string_view second = head.substr(skip_filler(head, start + 1), 1);
  if (first != "<" && first != "[" && first != "{") return read_long_form(file, workers);
  if (first == "<") {
    std::vector<Part> parts;
    parts.push_back(read_xml(file, workers.size()));
    return parts;
  }
  const bool is_json = first == "[" ? second == "{" || second == "]" : second != "[" && second != "}";
  return read_bracketed(file, is_json ? kJsonForm : kNewForm, workers);
}

/// Gives each part its place in the file, and reports what the parts found there.
void place_and_report(std::span<Part> parts, base::Diagnostics& warnings) {
  base::Diagnostics errors;
  std::optional<base::Diagnostic> redefinition;
  std::size_t redefinitions = 0;
  std::size_t first_line = 1;
  for (Part& part : parts) {
    const auto placed = [&](base::Diagnostic diagnostic) {
      diagnostic.where.line += first_line;
      return diagnostic;
    };
    for (const base::Diagnostic& error : part.errors) {
      if (errors.size() < SegmentBuilder::kMaxErrors) errors.push_back(placed(error));
    }
    if (part.open_end) part.open_end = placed(*part.open_end);
    if (!redefinition && part.first_redefinition) redefinition = placed(*part.first_redefinition);
    redefinitions += part.redefinitions;
    part.segment->first_line = first_line;
    first_line += part.lines;
  }
  if (!errors.empty()) throw base::InputError(errors);
  if (!redefinition) return;
  if (redefinitions > 1) redefinition->cause += fmt::format(" ({} such lines in this file)", redefinitions);
  warnings.push_back(*redefinition);
}

/// Returns the doubt about the file's end, if there is one.
std::optional<base::Diagnostic> append_segments(base::InputFile& file, kernels::Workers& workers,
                                                base::Diagnostics& warnings, Segments& segments) {
  std::vector<Part> parts = read_parts(file, workers);
  place_and_report(parts, warnings);
  std::optional<base::Diagnostic> open_end;
  for (Part& part : parts) {
    segments.push_back(std::move(part.segment));
    if (part.open_end) open_end = part.open_end;
  }
  return open_end;
}

}  // namespace

void doubt_end(base::Diagnostic doubt, Purpose purpose, base::Diagnostics& warnings) {
  if (purpose == Purpose::kLook) {
    warnings.push_back(std::move(doubt));
    return;
  }
  doubt.cause += ", so the state is left as it is";
  throw base::InputError(doubt);
}

std::shared_ptr<const Table> read_ads(std::span<const std::string> paths, kernels::Workers& workers,
                                      base::Diagnostics& warnings, Purpose purpose) {
  Segments segments;
  for (const std::string& path : paths) {
    base::InputFile file(path);
    if (const auto open_end = append_segments(file, workers, warnings, segments))
      doubt_end(*open_end, purpose, warnings);
  }
  return std::make_shared<Table>(std::move(segments));
}

std::shared_ptr<const Table> read_ads(base::InputFile& file, base::Diagnostics& warnings) {
  std::optional<base::Diagnostic> open_end;
  std::shared_ptr<const Table> table = read_ads(file, warnings, open_end);
  if (open_end) warnings.push_back(*open_end);
  return table;
}

std::shared_ptr<const Table> read_ads(base::InputFile& file, base::Diagnostics& warnings,
                                      std::optional<base::Diagnostic>& open_end) {
  kernels::Workers one_thread(1);
  Segments segments;
  open_end = append_segments(file, one_thread, warnings, segments);
  return std::make_shared<Table>(std::move(segments));
}

}  // namespace updraft::ads
