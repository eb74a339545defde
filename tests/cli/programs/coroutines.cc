#include <coroutine>
#include <cstdio>

struct Generator {
  struct promise_type {
    int value;
    Generator get_return_object() {
      return {std::coroutine_handle<promise_type>::from_promise(*this)};
    }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int next) {
      value = next;
      return {};
    }
    void return_void() {}
    void unhandled_exception() { throw; }
  };

  ~Generator() { handle.destroy(); }

  std::coroutine_handle<promise_type> handle;
};

Generator collatz(int value) {
  while (value != 1) {
    co_yield value;
    value = value % 2 == 0 ? value / 2 : 3 * value + 1;
  }
  co_yield 1;
}

int main() {
  const Generator steps = collatz(6);
  for (steps.handle.resume(); !steps.handle.done(); steps.handle.resume()) {
    std::printf("%d ", steps.handle.promise().value);
  }
}
