#include "kernels/workers.hpp"

#include <sched.h>

#include <algorithm>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

namespace updraft::kernels {
namespace {

/// A cycle's batches follow each other sooner than a sleeping thread would be woken.
template <class Condition>
void linger_until(const Condition& holds) {
  constexpr int kTries = 1000;
  for (int tries = 0; tries < kTries && !holds(); ++tries) std::this_thread::yield();
}

/// One call of `for_each`. A helper that wakes late finds no task left, so the caller need not wait for it.
class Batch {
 public:
  Batch(std::size_t count, const std::function<void(std::size_t)>& task) : count_(count), task_(task) {}

  void work() {
    std::size_t done = 0;
    for (std::size_t index = next_++; index < count_; index = next_++, ++done) {
      try {
        task_(index);
      } catch (...) {
        const std::scoped_lock lock(mutex_);
        if (!failure_ || index < failed_index_)
          std::tie(failure_, failed_index_) = std::pair(std::current_exception(), index);
      }
    }
    const std::scoped_lock lock(mutex_);
    done_ += done;
    if (done_ == count_) finished_.notify_one();
  }

  void wait() {
    linger_until([&] { return done_ == count_; });
    std::unique_lock lock(mutex_);
    finished_.wait(lock, [&] { return done_ == count_; });
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  std::size_t count_;
  const std::function<void(std::size_t)>& task_;
  std::atomic<std::size_t> next_ = 0;
  std::mutex mutex_;
  std::condition_variable finished_;
  std::atomic<std::size_t> done_ = 0;
  std::exception_ptr failure_;
  std::size_t failed_index_ = 0;
};

}  // namespace

struct Workers::Pool : boost::asio::thread_pool {
  using thread_pool::thread_pool;
};

Workers::Workers(std::size_t threads) : threads_(std::max<std::size_t>(threads, 1)) {}
Workers::~Workers() = default;

std::size_t Workers::available() {
  cpu_set_t allowed{};
  ::sched_getaffinity(0, sizeof(allowed), &allowed);
  return static_cast<std::size_t>(std::max(CPU_COUNT(&allowed), 1));
}

void Workers::for_each(std::size_t count, const std::function<void(std::size_t)>& task) {
  if (count <= 1 || threads_ == 1) {
    for (std::size_t index = 0; index < count; ++index) task(index);
    return;
  }
  if (!pool_) pool_ = std::make_unique<Pool>(threads_ - 1);
  const auto batch = std::make_shared<Batch>(count, task);
  for (std::size_t helper = 1; helper < std::min(threads_, count); ++helper) {
    ++queued_;
    boost::asio::post(*pool_, [this, batch] {
      --queued_;
      batch->work();
      linger_until([&] { return queued_ > 0; });
    });
  }
  batch->work();
  batch->wait();
}

void Workers::for_ranges(std::size_t count, std::size_t grain,
                         const std::function<void(std::size_t, std::size_t)>& task) {
  for_each((count + grain - 1) / grain,
           [&](std::size_t range) { task(range * grain, std::min(count, (range + 1) * grain)); });
}

}  // namespace updraft::kernels
