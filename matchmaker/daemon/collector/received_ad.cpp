#include "matchmaker/daemon/collector/received_ad.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <charconv>

#include "host/base/mapped.hpp"

namespace updraft::daemon {
namespace {

std::size_t hash(std::string_view text) { return std::hash<std::string_view>()(text); }
std::size_t hash(std::size_t first, std::string_view text) { return boost::hash_value(std::pair(first, hash(text))); }

}  // namespace

void ReceivedAd::read(cedar::Channel& channel) {
  static constexpr std::array<std::string_view, kKeys> kNames = {"Name",  "UpdateSequenceNumber", "StartdIpAddr",
                                                                 "State", "LastHeardFrom",        "ChildName"};
  text_.clear();
  ends_.clear();
  lines_.clear();
  sources_ = {};
  for_each_line(channel, [&](std::string_view line) { ends_.push_back(text_.append(line).size()); });
  for (std::size_t start = 0; const std::size_t end : ends_) {
    const std::string_view line = lines_.emplace_back(std::string_view(text_).substr(start, end - start));
    start = end;
    const std::string_view name = base::trim(line.substr(0, line.find('=')));
    for (std::size_t key = 0; key < kKeys; ++key) {
      if (base::equal_ignoring_case(name, kNames[key])) sources_[key] = cedar::Attribute::parse(line).source;
    }
  }
}

ReceivedAd::Marks ReceivedAd::marks_in_roll_call() const {
  const std::size_t name = hash(sources_[kName]);
  return {.name = name, .update = hash(hash(name, sources_[kSequence]), sources_[kLastHeardFrom])};
}

ReceivedAd::Marks ReceivedAd::marks() const {
  Marks marks = marks_in_roll_call();
  marks.slot = hash(marks.name, sources_[kAddress]);
  marks.state = hash(sources_[kState]);
  marks.content = hash(text_);
  return marks;
}

std::optional<std::vector<std::size_t>> ReceivedAd::children() const {
  if (!sources_[kChildren].starts_with('{')) return std::nullopt;
  auto slots = base::mapped(base::split(sources_[kChildren], "{, }"),
                            [&](std::string_view name) { return hash(hash(name), sources_[kAddress]); });
  std::ranges::sort(slots);
  return slots;
}

std::int64_t ReceivedAd::last_heard_from() const {
  std::int64_t time = 0;
  std::from_chars(sources_[kLastHeardFrom].begin(), sources_[kLastHeardFrom].end(), time);
  return time;
}

cedar::WireAd ReceivedAd::parsed() const {
  cedar::WireAd ad;
  for (const std::string_view line : lines_) {
    const auto [name, source] = cedar::Attribute::parse(line);
    ad.set_expression(name, source);
  }
  return ad;
}

}  // namespace updraft::daemon
