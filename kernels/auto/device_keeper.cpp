#include "kernels/auto/device_keeper.hpp"

#include <algorithm>

#include "kernels/auto/known_answer.hpp"

namespace updraft::kernels {

void DeviceKeeper::start() {
  if (device_ || starting_.valid() || now() < next_try_) return;
  try {
    starting_ = std::async(std::launch::async, [start = options_.start] {
      std::unique_ptr<Backend> device = start();
      if (!gives_known_answers(*device)) throw DeviceError("the GPU gave a wrong answer to a known batch");
      return device;
    });
  } catch (const std::system_error& error) {
    give_up(DeviceError(std::string("there is no thread to start the GPU on: ") + error.what()));
  }
}

std::shared_ptr<Backend> DeviceKeeper::if_ready() {
  return starting_.valid() && starting_.wait_for(Duration()) != std::future_status::ready ? nullptr : wait();
}

std::shared_ptr<Backend> DeviceKeeper::wait() {
  try {
    if (starting_.valid()) device_ = starting_.get();
  } catch (const NoDriver&) {
    next_try_ = now() + kLongestPause;
  } catch (const DeviceError& error) {
    give_up(error);
  }
  return device_;
}

/// The pause doubles for as long as the faults follow each other closely.
void DeviceKeeper::give_up(const DeviceError& error) {
  options_.warn(std::string(error.what()) + "; going on with the CPU");
  device_.reset();
  pause_ = now() > next_try_ + kLongestPause ? kFirstPause : std::clamp(2 * pause_, kFirstPause, kLongestPause);
  next_try_ = now() + pause_;
}

}  // namespace updraft::kernels
