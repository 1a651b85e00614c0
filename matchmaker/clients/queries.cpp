#include "matchmaker/clients/queries.hpp"

#include <fstream>

#include "host/cedar/error.hpp"

namespace updraft::clients {

using cedar::Channel;
using cedar::Command;
using cedar::WireAd;

WireAd query_for(std::string_view type, std::string_view constraint) {
  return WireAd().set("MyType", "Query").set("TargetType", type).set_expression("Requirements", constraint);
}

Channel AdSource::ask(Command command, const WireAd& query) const {
  constexpr std::size_t kMostBytes = std::size_t{32} << 30U;
  Channel channel = client_->start(address_, command, timeouts_);
  query.write(channel).send();
  channel.allow_bytes(kMostBytes);
  return channel;
}

void AdSource::read_answer(Channel channel, const std::function<void(Channel&)>& read_ad) {
  while (channel.get_integer() != 0) read_ad(channel);
  channel.finish_reading();
}

ads::AdList AdSource::table(Command command, const WireAd& query) const {
  cedar::AdStream stream(address_.text);
  for_each(command, query, [&](Channel& channel) { stream.read(channel); });
  ads::Segments segments;
  segments.push_back(stream.finish());
  return ads::AdList(std::move(segments));
}

std::vector<WireAd> AdSource::ads(Command command, const WireAd& query) const {
  std::vector<WireAd> found;
  for_each(command, query, [&](Channel& channel) { found.push_back(WireAd::read(channel)); });
  return found;
}

/// The segment ends in the schedd's summary, which is no job.
std::unique_ptr<ads::Segment> AdSource::jobs(std::string_view constraint) const {
  Channel channel = ask(Command::kQueryJobs, WireAd().set_expression("Requirements", constraint));
  cedar::AdStream stream(address_.text);
  do {
    stream.read(channel);
    channel.finish_reading();
  } while (stream.latest("Owner") != "0");
  if (stream.latest("ErrorCode") != "0")
    throw cedar::WireError("it answers " + std::string(stream.latest("ErrorString")));
  return stream.finish();
}

std::vector<cedar::Address> collector_addresses(const config::Setting& list, const config::Config& config) try {
  std::vector<cedar::Address> addresses;
  for (const std::string_view host : base::list_items(list.value)) {
    const bool is_bare = host.find_first_of(":?<") == std::string_view::npos;
    addresses.push_back(
        cedar::Address::parse(is_bare ? std::string(host) + ':' + config.value("COLLECTOR_PORT") : std::string(host)));
  }
  if (addresses.empty()) throw cedar::WireError(list.name + " names no collector");
  return addresses;
} catch (const cedar::WireError& error) {
  throw base::InputError({list.where, error.what(), "write HOST or HOST:PORT"});
}

cedar::Address located(const cedar::Address& collector, const config::Config& config) {
  if (collector.port != 0) return collector;
  std::string line;
  const std::string path = config.value("COLLECTOR_ADDRESS_FILE");
  if (!std::getline(std::ifstream(path), line)) throw cedar::Unresponsive("it has not written " + path);
  return cedar::Address::parse(line);
}

}  // namespace updraft::clients
