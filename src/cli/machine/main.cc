// hone-machine: the commands that work on machine code. `hone` runs it.
#include <unistd.h>

#include <csignal>

#include "cli/machine/backend.h"
#include "cli/machine/report.h"
#include "cli/machine/rewrites.h"
#include "cli/machine/superopt.h"
#include "cli/machine/verify.h"
#include "link/commands.h"

namespace {

// These stand in for compilers, so all their arguments are another program's.
std::optional<int> link_program(const std::vector<std::string>& arguments) {
  if (arguments.size() < 3 || !arguments[0].starts_with("link-")) return {};
  const auto linked = [&] {
    if (arguments[0] == "link-rustc")
      return hone::link::with_rustc({arguments.begin() + 1, arguments.end()});
    const auto act =
        arguments[0] == "link-clang" ? hone::link::with_clang : hone::link::from_outside;
    return act(arguments[1], {arguments.begin() + 2, arguments.end()});
  }();
  if (!linked && !linked.error().message.empty()) hone::fail(linked.error());
  return linked ? 0 : 1;
}

}  // namespace

int main(int count, char** arguments) {
  // For `hone verify`, failure would mean a difference.
  static const hone::Exit on_fault = count > 1 && arguments[1] == std::string_view("verify")
                                         ? hone::Exit::Undecided
                                         : hone::Exit::Failed;
  // Out of memory, LLVM, GMP and a thread each say so and abort.
  std::signal(SIGABRT, [](int) { _exit(static_cast<int>(on_fault)); });
  try {
    if (const auto status = link_program({arguments + 1, arguments + count})) return *status;
    CLI::App app("The part of Hone that works on machine code.", "hone");
    app.require_subcommand(1);
    app.failure_message([](const CLI::App* /*app*/, const CLI::Error& error) {
      const bool stray = dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr;
      return hone::formatted("hone: {}\n{}\n", error.what(),
                             stray ? "Flags for clang go after --." : "See --help.");
    });
    // What follows -- is clang's, even where a file's name is still missing.
    const auto own = std::find(arguments, arguments + count, std::string_view("--")) - arguments;
    const std::vector<std::string> flags(arguments + std::min<ptrdiff_t>(own + 1, count),
                                         arguments + count);
    hone::Action action;
    hone::add_report(app, action);
    hone::add_superopt(app, action, flags);
    hone::add_rewrites(app, action);
    hone::add_verify(app, action, flags);
    hone::add_train(app, action, flags);
    hone::add_run(app, action);
    hone::add_rules(app, action);
    return hone::run_app(app, action, static_cast<int>(own), arguments);
  } catch (const std::exception& error) {
    return hone::fail({error.what(), on_fault});
  }
}
