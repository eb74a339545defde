// hone-machine: the commands that work on machine code. `hone` runs it.
#include "cli/machine/backend.h"
#include "cli/machine/rewrites.h"
#include "cli/machine/superopt.h"
#include "cli/machine/verify.h"

int main(int count, char** arguments) {
  try {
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
    hone::add_superopt(app, action, flags);
    hone::add_rewrites(app, action);
    hone::add_verify(app, action, flags);
    hone::add_train(app, action, flags);
    hone::add_run(app, action);
    hone::add_rules(app, action);
    return hone::run_app(app, action, static_cast<int>(own), arguments);
  } catch (const std::exception& error) {
    // For `hone verify`, failure would mean a difference.
    const bool verifies = count > 1 && arguments[1] == std::string_view("verify");
    return hone::fail({error.what(), verifies ? hone::Exit::Undecided : hone::Exit::Failed});
  }
}
