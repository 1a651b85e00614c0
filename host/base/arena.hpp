#pragma once

#include <algorithm>
#include <memory>
#include <memory_resource>
#include <span>
#include <string_view>
#include <type_traits>

namespace updraft::base {

/// Owns texts and tree nodes that die together, so that they can point at each other and be copied freely.
class Arena {
 public:
  template <class T>
  T* keep(const T& object) {
    return keep_all(std::span<const T>(&object, 1)).data();
  }

  template <class T>
  std::span<T> keep_all(std::span<const T> objects) {
    static_assert(std::is_trivially_destructible_v<T>);
    if (objects.empty()) return {};
    T* copy = std::pmr::polymorphic_allocator<T>(&memory_).allocate(objects.size());
    std::uninitialized_copy(objects.begin(), objects.end(), copy);
    bytes_ += objects.size_bytes();
    return {copy, objects.size()};
  }

  std::string_view keep_text(std::string_view text) {
    return {keep_all(std::span<const char>(text)).data(), text.size()};
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  void clear() {
    memory_.release();
    bytes_ = 0;
  }

 private:
  std::pmr::monotonic_buffer_resource memory_;
  std::size_t bytes_ = 0;
};

}  // namespace updraft::base
