#include "support/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "support/format.h"
#include "support/process.h"

namespace hone {
namespace {

size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

ProgressLine::ProgressLine(std::function<std::string()> describe) {
  if (isatty(STDERR_FILENO) == 0 || environment("TERM") == "dumb") return;
  const bool colour = environment("NO_COLOR").empty();
  painter_ = std::jthread([describe = std::move(describe), colour](const std::stop_token& stop) {
    // Not std::print, which throws once the terminal has gone.
    while (!stop.stop_requested()) {
      const std::string text = describe().substr(0, terminal_width() - 1);
      std::fprintf(stderr, colour ? "\r\033[36m%s\033[0m\033[K" : "\r%s\033[K", text.c_str());
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
    std::fputs("\r\033[K", stderr);
  });
}

std::string grouped(uint64_t number) {
  return number < 1000 ? std::to_string(number)
                       : formatted("{},{:03}", grouped(number / 1000), number % 1000);
}

std::string counted(uint64_t number, std::string_view noun) {
  return grouped(number) + " " + std::string(noun) + (number == 1 ? "" : "s");
}

std::string printable(std::string_view text) {
  std::string result;
  for (const unsigned char byte : text) {
    if (byte < ' ' || byte == 0x7f) {
      result += formatted("\\x{:02x}", byte);
    } else {
      result += static_cast<char>(byte);
    }
  }
  return result;
}

}  // namespace hone
