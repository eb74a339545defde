#include "cli/common.h"

#include <sched.h>

#include <charconv>
#include <csignal>
#include <cstring>

#include "support/format.h"

namespace hone {

int fail(const Error& error) {
  print_line(stderr, "hone: {}", error.message);
  return static_cast<int>(error.exit);
}

int run_app(CLI::App& app, const Action& action, int count, char** arguments) {
  try {
    app.parse(count, arguments);
  } catch (const CLI::ParseError& error) {
    return static_cast<int>(app.exit(error) == 0 ? Exit::Done : Exit::BadInput);
  }
  // A file that passes the size limit is then an error like a full disk.
  std::signal(SIGXFSZ, [](int) {});
  const auto exit = action();
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    return fail({formatted("cannot write to standard output: {}", std::strerror(errno))});
  return exit ? static_cast<int>(*exit) : fail(exit.error());
}

Result<double> parse_duration(const std::string& text) {
  static const std::map<std::string, double> units = {{"s", 1}, {"m", 60}, {"h", 3600}};
  double number = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  const auto unit = units.find(CLI::detail::to_lower(end));
  if (unit == units.end() || !(number > 0) || number * unit->second > 1000 * 3600) {
    return bad_input("--budget: '{}' is not a time such as 90s, 5m or 2h, up to 1000h", text);
  }
  return number * unit->second;
}

size_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

void print_json(const nlohmann::ordered_json& object) {
  print_line("{}", object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

}  // namespace hone
