#include "matchmaker/accounting/formats/accountant_log.hpp"

#include "host/base/ascii.hpp"

namespace updraft::accounting {
namespace {

constexpr std::string_view kNewAd = "101";
constexpr std::string_view kDestroyAd = "102";
constexpr std::string_view kSetAttribute = "103";
constexpr std::string_view kDeleteAttribute = "104";
constexpr std::string_view kBegin = "105";
constexpr std::string_view kCommit = "106";
constexpr std::string_view kHeader = "107";

struct Entry {
  std::string_view verb;
  std::string_view key;
  std::string_view attribute;
  std::string_view value;
  std::size_t line;

  [[nodiscard]] bool is_whole() const {
    if (verb == kBegin || verb == kCommit || verb == kHeader) return true;
    if (verb == kNewAd || verb == kDestroyAd) return !key.empty();
    return (verb == kSetAttribute && !value.empty()) || (verb == kDeleteAttribute && !attribute.empty());
  }
};

std::string_view take_word(std::string_view& line) {
  const std::string_view word = line.substr(0, line.find_first_of(base::kBlanks));
  line = base::trim(line.substr(word.size()));
  return word;
}

Entry parse_entry(std::string_view line, std::size_t number) {
  return {take_word(line), take_word(line), take_word(line), line, number};
}

void apply(const Entry& entry, LoggedAds& ads) {
  const std::string key(entry.key);
  if (entry.verb == kNewAd) ads.try_emplace(key);
  if (entry.verb == kDestroyAd) ads.erase(key);
  const auto ad = ads.find(key);
  if (ad == ads.end()) return;
  if (entry.verb == kSetAttribute) ad->second[base::lower(entry.attribute)] = {std::string(entry.value), entry.line};
  if (entry.verb == kDeleteAttribute) ad->second.erase(base::lower(entry.attribute));
}

}  // namespace

bool is_accountant_log(std::string_view head) {
  head = base::trim(base::without_byte_order_mark(head));
  const std::string_view verb = take_word(head);
  return verb.size() == 3 && verb >= kNewAd && verb <= kHeader;
}

LoggedAds replay_log(base::InputFile& file, base::Diagnostics& warnings, ads::Purpose purpose) {
  const std::string content = file.read_all(base::InputFile::kMaxLargeBytes);
  LoggedAds ads;
  std::vector<Entry> pending;  // The open transaction.
  std::string_view rest = base::without_byte_order_mark(content);
  for (std::size_t number = 1; !rest.empty(); ++number) {
    const bool is_ended = rest.find('\n') != std::string_view::npos;
    const std::string_view line = base::take_line(rest);
    if (base::trim(line).empty()) continue;
    const Entry entry = parse_entry(base::trim(line), number);
    if (!entry.is_whole() && (is_ended || pending.empty())) {
      throw base::InputError(
          {{file.name(), number}, "this is not a line of an Accountantnew.log", "", std::string(line)});
    }
    if (!is_ended && pending.empty()) {
      doubt_end({{file.name(), number},
                 "the last line has no end, and its value may be cut off",
                 "copy the log again or, if it is whole, end that line",
                 std::string(line)},
                purpose, warnings);
    }
    pending.push_back(entry);
    if (pending.front().verb == kBegin && entry.verb != kCommit) continue;
    for (const Entry& committed : pending) apply(committed, ads);
    pending.clear();
  }
  if (!pending.empty()) {
    doubt_end({{file.name(), pending.front().line},
               "the log is cut off within this transaction, which does not count",
               "copy the log again or, if HTCondor left it so, delete this line and all after it"},
              purpose, warnings);
  }
  return ads;
}

}  // namespace updraft::accounting
