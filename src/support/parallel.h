#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <thread>
#include <vector>

namespace hone {

// Calls `work` with each number below `count`, in order of starting, on up to `threads` threads.
inline void in_parallel(size_t threads, size_t count, const std::function<void(size_t)>& work) {
  std::atomic<size_t> next = 0;
  std::vector<std::jthread> pool;
  while (pool.size() < std::min(threads, count)) {
    pool.emplace_back([&] {
      for (size_t index = next++; index < count; index = next++) work(index);
    });
  }
}

}  // namespace hone
