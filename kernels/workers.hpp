#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>

namespace updraft::kernels {

/// A pool of threads, of which the caller is one.
class Workers {
 public:
  explicit Workers(std::size_t threads);
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers();

  /// As many as this process may run at once.
  [[nodiscard]] static std::size_t available();

  [[nodiscard]] std::size_t size() const { return threads_; }

  /// Runs `task(0)` to `task(count - 1)` and waits for them. If any throw, the one with the lowest index is
  /// rethrown, so that an error does not depend on timing. A task may use the pool too.
  void for_each(std::size_t count, const std::function<void(std::size_t)>& task);

  /// The same for tasks of different kinds.
  void run(std::initializer_list<std::function<void()>> tasks) {
    for_each(tasks.size(), [&](std::size_t index) { tasks.begin()[index](); });
  }

  /// The same over consecutive ranges of at most `grain` indices: `task(first, end)`.
  void for_ranges(std::size_t count, std::size_t grain, const std::function<void(std::size_t, std::size_t)>& task);

 private:
  struct Pool;
  std::size_t threads_;
  std::atomic<std::size_t> queued_ = 0;
  std::unique_ptr<Pool> pool_;  // Started on first need.
};

}  // namespace updraft::kernels
