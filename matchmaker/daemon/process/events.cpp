#include "matchmaker/daemon/process/events.hpp"

#include <csignal>
#include <utility>

namespace updraft::daemon {
namespace {

using std::chrono::seconds;

sigset_t own_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXFSZ}) sigaddset(&signals, signal);
  return signals;
}

}  // namespace

void Events::block_own_signals() {
  const sigset_t signals = own_signals();
  ::pthread_sigmask(SIG_SETMASK, &signals, nullptr);
}

Events::Events() : watcher_([this](const std::stop_token& stop) { watch_signals(stop); }) {}

Events::~Events() {
  watcher_.request_stop();
  ::pthread_kill(watcher_.native_handle(), SIGPIPE);
}

void Events::watch_signals(const std::stop_token& stop) {
  const sigset_t signals = own_signals();
  const timespec pause{1, 0};
  while (!stop.stop_requested()) {
    const int signal = ::sigtimedwait(&signals, nullptr, &pause);
    if (signal == SIGHUP) post(Event::kReconfigure);
    if (signal == SIGTERM || signal == SIGINT) post(Event::kStop);
    if (signal == SIGQUIT) post(Event::kStopFast);
    const std::scoped_lock lock(mutex_);
    if (cedar::Clock::now() > last_moment_) std::_Exit(0);
  }
}

void Events::post(Event event) {
  const std::scoped_lock lock(mutex_);
  events_.insert(event);
  if (event == Event::kStop || event == Event::kStopFast) {
    last_moment_ = std::min(last_moment_, cedar::Clock::now() + (event == Event::kStop ? seconds(10) : seconds(1)));
  }
  posted_.notify_one();
}

std::set<Event> Events::take(cedar::Clock::time_point until) {
  std::unique_lock lock(mutex_);
  posted_.wait_until(lock, until, [&] { return !events_.empty(); });
  return std::exchange(events_, {});
}

}  // namespace updraft::daemon
