// One line on standard error that is redrawn on a terminal and absent elsewhere.
#pragma once

#include <functional>
#include <string>
#include <thread>

namespace hone {

class ProgressLine {
 public:
  // `describe` is called from another thread.
  explicit ProgressLine(std::function<std::string()> describe);

 private:
  std::jthread painter_;
};

// 1234567 as "1,234,567".
std::string grouped(uint64_t number);

// "1 byte", "2 bytes".
std::string counted(uint64_t number, std::string_view noun);

// Text from a file or a symbol table, with what could steer a terminal made visible.
std::string printable(std::string_view text);

}  // namespace hone
