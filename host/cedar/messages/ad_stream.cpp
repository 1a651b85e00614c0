#include "host/cedar/messages/ad_stream.hpp"

#include "host/cedar/messages/wire_ad.hpp"

namespace updraft::cedar {

AdStream::AdStream(const std::string& origin) : builder_(origin, classad::Syntax::kLong) {}

void AdStream::begin_ad() {
  builder_.end_ad();
  builder_.begin_ad(ads_++);
  latest_ = 0;
}

void AdStream::read(Channel& channel) {
  begin_ad();
  for_each_line(channel, [&](std::string_view line) { add(line); });
}

void AdStream::read(std::span<const std::string_view> lines) {
  begin_ad();
  for (const std::string_view line : lines) add(line);
}

/// An ad mostly repeats its neighbour's lines in the same order, so each is guessed before it is taken apart.
void AdStream::add(std::string_view line) {
  std::uint32_t entry = memories_[latest_].next;
  const std::string_view guessed = std::string_view(memories_[entry].line).substr(0, memories_[entry].lead);
  if (guessed.empty() || !line.starts_with(guessed)) {
    const std::string_view name = Attribute::parse(line).name;
    if (is_private(name)) return;
    entry = entry_of(name);
    memories_[latest_].next = entry;
  }
  Memory& memory = memories_[latest_ = entry];
  if (line == memory.line) {
    memory.ad = ads_;
    builder_.repeat(entry - 1, ads_ - 1);
    return;
  }
  const std::size_t lead = line.find('=') + 1;
  if (builder_.set(entry - 1, base::trim(line.substr(lead)), ads_ - 1) == ads::kAbsent) return;
  memory = {std::string(line), lead, memory.next, ads_};
}

std::uint32_t AdStream::entry_of(std::string_view name) {
  const std::uint32_t entry = builder_.column(name) + 1;
  if (entry >= memories_.size()) memories_.resize(entry + 1);
  return entry;
}

std::string_view AdStream::latest(std::string_view name) {
  const Memory& memory = memories_[entry_of(name)];
  return memory.ad == ads_ ? base::trim(std::string_view(memory.line).substr(memory.lead)) : "";
}

std::unique_ptr<ads::Segment> AdStream::finish() { return builder_.finish(ads_).segment; }

}  // namespace updraft::cedar
