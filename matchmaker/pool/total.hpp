#pragma once

#include <cstddef>
#include <map>

namespace updraft::pool {

/// A sum of doubles whose rounding does not depend on the order of the ads that it comes from.
class Total {
 public:
  void add(double amount, std::size_t times = 1) { counts_[amount] += times; }

  [[nodiscard]] double count() const {
    std::size_t count = 0;
    for (const auto& [amount, times] : counts_) count += times;
    return static_cast<double>(count);
  }

  [[nodiscard]] double value() const {
    double sum = 0;
    for (const auto& [amount, times] : counts_) sum += amount * static_cast<double>(times);
    return sum;
  }

 private:
  std::map<double, std::size_t> counts_;
};

}  // namespace updraft::pool
