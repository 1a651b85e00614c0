#include "matchmaker/simulate/swf.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <unordered_map>

#include "host/ads/segment_builder.hpp"

namespace updraft::simulate {
namespace {

constexpr std::size_t kFields = 18;
constexpr std::string_view kSeparators = " \t\r,;";

using Record = std::array<std::int64_t, kFields>;

/// The places of the fields that matter here. Each is -1 where it is not known.
enum Field : std::uint8_t {
  kNumber = 0,
  kSubmitted = 1,
  kDuration = 3,
  kCores = 4,
  kRequestedCores = 7,
  kUser = 11,
  kGroup = 12,
  kQueue = 14,
  kPartition = 15,
  kPreceding = 16,
  kThinkTime = 17
};

/// Whether a line is mostly numbers, unlike a title or the columns' names. A site may add columns of its own.
bool is_a_job(std::string_view line) {
  std::vector<std::string_view> words = base::split(line, kSeparators);
  words.resize(std::min(words.size(), kFields));
  const auto is_number = [](std::string_view word) {
    return word.find_first_not_of("0123456789.+-eE") == std::string_view::npos;
  };
  const bool counts_columns =
      words.size() == kFields && words[kPreceding] == "17" && words[kThinkTime] == "18" && words[kSubmitted] == "2";
  return words.size() > 1 && !counts_columns && 3 * std::ranges::count_if(words, is_number) > 2 * std::ssize(words);
}

Record record_in(std::string_view line, const base::Location& where) {
  const std::vector<std::string_view> words = base::split(line, kSeparators);
  if (words.size() < kFields) {
    throw base::InputError(
        {where, fmt::format("this job has {} fields, and the Standard Workload Format has {}", words.size(), kFields),
         "if it is the last, the file may be cut off"});
  }
  Record record{};
  std::ranges::transform(std::span(words).first(kFields), record.begin(), [&](std::string_view word) {
    double number = 0;
    const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
    if (error == std::errc() && end == word.end() && std::abs(number) < 1e15) return std::llround(number);
    throw base::InputError({where, fmt::format("'{}' is not a number of the Standard Workload Format", word)});
  });
  return record;
}

void add_job(ads::SegmentBuilder& builder, const Record& record, std::uint32_t line) {
  const auto set = [&](std::string_view name, const auto& source) {
    builder.set(builder.column(name), fmt::format("{}", source), line);
  };
  const std::string user = record[kUser] >= 0 ? std::to_string(record[kUser]) : "unknown";
  set("ClusterId", line);  // The file's own numbers may repeat.
  set("ProcId", 0);
  set("QDate", record[kSubmitted]);
  set("RemoteWallClockTime", record[kDuration]);
  set("RequestCpus", record[kCores] > 0 ? record[kCores] : std::max<std::int64_t>(record[kRequestedCores], 1));
  set("RequestMemory", 1);  // Slots ask for these two, which most traces lack.
  set("RequestDisk", 1);
  set("Requirements", "TARGET.Cpus >= RequestCpus");
  set("Owner", '"' + user + '"');
  if (record[kGroup] >= 0) {
    set("AcctGroup", fmt::format(R"("{}")", record[kGroup]));
    set("AccountingGroup", fmt::format(R"("{}.{}")", record[kGroup], user));
  }
  if (record[kQueue] >= 0) set("TraceQueue", record[kQueue]);
  if (record[kPartition] >= 0) set("TracePartition", record[kPartition]);
  builder.end_ad();
}

}  // namespace

bool is_swf(std::string_view head) {
  return std::ranges::any_of(base::list_items(base::without_byte_order_mark(head), "\n"), [](std::string_view line) {
    return line.starts_with(';') || (base::is_digit(line.front()) && is_a_job(line));
  });
}

ads::AdList read_swf(base::InputFile& file, std::vector<Dependency>& dependencies) {
  const std::string content = file.read_all(base::InputFile::kMaxLargeBytes);
  ads::SegmentBuilder builder(file.name(), classad::Syntax::kLong);
  std::uint32_t number = 0;
  std::uint32_t jobs = 0;
  std::unordered_map<std::int64_t, std::uint32_t> job_numbered;
  for (std::string_view rest = base::without_byte_order_mark(content); !rest.empty(); ++number) {
    const std::string_view line = base::trim(base::take_line(rest));
    const bool is_filler =
        line.find_first_not_of(kSeparators) == std::string_view::npos || line.starts_with(';') || line.starts_with('#');
    if (is_filler || (jobs == 0 && !is_a_job(line))) continue;
    if (builder.gave_up())
      throw base::InputError(
          {{file.name(), number + 1}, fmt::format("the trace has over {} jobs", ads::SegmentBuilder::kMaxAds)});
    const Record record = record_in(line, {file.name(), number + 1});
    add_job(builder, record, number);
    if (const auto before = job_numbered.find(record[kPreceding]);
        record[kPreceding] > 0 && before != job_numbered.end())
      dependencies.push_back({jobs, before->second, std::clamp<std::int64_t>(record[kThinkTime], 0, INT32_MAX)});
    job_numbered[record[kNumber]] = jobs++;
  }
  ads::Segments segments;
  segments.push_back(builder.finish(number).segment);
  return ads::AdList(std::move(segments));
}

}  // namespace updraft::simulate
