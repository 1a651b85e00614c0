// How the open matches outlive the process. Their times are those of the steady clock, which only a boot resets.
#include <boost/json.hpp>
#include <fstream>

#include "host/base/output_file.hpp"
#include "matchmaker/daemon/cycle/open_matches.hpp"

namespace updraft::daemon {

namespace json = boost::json;

OpenMatches::OpenMatches(std::string path) : path_(std::move(path)) {
  const Time now = cedar::Clock::now();
  const auto read = [](const json::value& from, const char* key, auto& into) {
    into = json::value_to<std::remove_reference_t<decltype(into)>>(from.at(key));
  };
  try {
    std::ifstream file(path_);
    const json::value all = json::parse(file);
    read(all, "concurrency", concurrency_);
    for (const json::value& saved : all.at("open").as_array()) {
      Open open{.place = {}, .until = Time(Time::duration(saved.at("until").as_int64()))};
      read(saved, "place", open.place);
      read(saved, "claim_ids", open.claim_ids);
      read(saved, "slots", open.most.slots);
      read(saved, "weight", open.most.weight);
      read(saved, "concurrency", open.concurrency);
      read(saved, "is_counted_out", open.is_counted_out);
      read(saved, "known", open.known);
      read(saved, "shown", open.shown);
      if (open.until > now + kLag || open.claim_ids.empty()) continue;
      for (const std::string& id : open.claim_ids) given_.emplace(id, open.until);
      open_.push_back(std::move(open));
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): without the file, no match is known to be open.
  }
}

void OpenMatches::save() {
  if (path_.empty()) return;
  json::array all;
  for (const Open& open : open_) {
    all.push_back({{"place", json::value_from(open.place)},
                   {"until", open.until.time_since_epoch().count()},
                   {"claim_ids", json::value_from(open.claim_ids)},
                   {"slots", open.most.slots},
                   {"weight", open.most.weight},
                   {"concurrency", json::value_from(open.concurrency)},
                   {"is_counted_out", open.is_counted_out},
                   {"known", json::value_from(open.known)},
                   {"shown", open.shown}});
  }
  std::string text = json::serialize(json::object{{"open", all}, {"concurrency", json::value_from(concurrency_)}});
  try {
    if (text != saved_) base::replace_file(path_, text);
    saved_ = std::move(text);
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): the state beside it reports a full disk.
  }
}

}  // namespace updraft::daemon
