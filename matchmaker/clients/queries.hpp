// Asking a daemon for ads. Every failure is a `cedar::WireError`.
#pragma once

#include "host/cedar/messages/ad_stream.hpp"
#include "host/cedar/messages/client.hpp"
#include "host/cedar/messages/wire_ad.hpp"

namespace updraft::clients {

/// For all ads of a type, unless a constraint is given.
[[nodiscard]] cedar::WireAd query_for(std::string_view type, std::string_view constraint = "true");

/// A collector, or a negotiator, which answers in the same way.
class AdSource {
 public:
  AdSource(cedar::Client& client, cedar::Address address, cedar::Timeouts timeouts)
      : client_(&client), address_(std::move(address)), timeouts_(timeouts) {}

  [[nodiscard]] const cedar::Address& address() const { return address_; }
  /// Another daemon, called in the same way.
  [[nodiscard]] AdSource other(cedar::Address address) const { return {*client_, std::move(address), timeouts_}; }

  /// Without private attributes.
  [[nodiscard]] ads::AdList table(cedar::Command command, const cedar::WireAd& query) const;
  [[nodiscard]] std::vector<cedar::WireAd> ads(cedar::Command command, const cedar::WireAd& query) const;
  /// Calls `read_ad` for each ad, which must take it off the channel.
  void for_each(cedar::Command command, const cedar::WireAd& query,
                const std::function<void(cedar::Channel&)>& read_ad) const {
    read_answer(ask(command, query), read_ad);
  }
  /// The same in two steps, so that the daemon can work on several queries at once.
  [[nodiscard]] cedar::Channel ask(cedar::Command command, const cedar::WireAd& query) const;
  static void read_answer(cedar::Channel channel, const std::function<void(cedar::Channel&)>& read_ad);

  /// Of a schedd, its jobs that pass the constraint.
  [[nodiscard]] std::unique_ptr<ads::Segment> jobs(std::string_view constraint) const;

 private:
  cedar::Client* client_;
  cedar::Address address_;
  cedar::Timeouts timeouts_;
};

/// The addresses of a list such as `COLLECTOR_HOST`. An empty or malformed one is a `base::InputError`.
[[nodiscard]] std::vector<cedar::Address> collector_addresses(const config::Setting& list,
                                                              const config::Config& config);
/// Where a collector with port 0, which takes any, has written that it is now.
[[nodiscard]] cedar::Address located(const cedar::Address& collector, const config::Config& config);

}  // namespace updraft::clients
