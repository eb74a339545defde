#include "cli/commands.h"
#include "compile/driver.h"
#include "compile/rustc.h"
#include "support/process.h"

namespace hone {
namespace {

constexpr std::pair<const char*, const char*> kHandedOver[] = {
    {"report", kReportSummary}, {"superopt", kSuperoptSummary}, {"rewrites", kRewritesSummary},
    {"verify", kVerifySummary}, {"train", kTrainSummary},       {"run", kRunSummary},
    {"rules", kRulesSummary}};

// CMake looks for these beside a compiler, by its prefix.
constexpr const char* kTools[] = {"hone-llvm-ar", "hone-llvm-ranlib", "hone-clang-scan-deps"};

// Every error of a compiler is exit status 1.
int compile(Language language, const std::vector<std::string>& arguments) {
  return fail({.message = run_compiler(language, arguments).message, .exit = Exit::Failed});
}

int run_command(int count, char** arguments) {
  CLI::App app("Hone searches for smaller or faster code than clang's, and replays what it found.",
               "hone");
  app.set_version_flag("--version", "hone " HONE_VERSION ", LLVM " + llvm_version());
  app.require_subcommand(1);
  app.failure_message([](const CLI::App* app, const CLI::Error& error) {
    if (app->get_subcommands().empty())
      return "hone: name one of the commands below\n" + app->help();
    const bool stray =
        dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr && app->got_subcommand("tune");
    return formatted("hone: {}\n{}\n", error.what(),
                     stray ? "The build command goes after --, as in: hone tune -- make -j8\n"
                             "The commands for --run and --check go in quotes."
                           : "See --help.");
  });
  app.add_subcommand(
      "cc",
      "clang, with the recipes in hone.lock, -fhone-prune and -fhone-backend (also: hone-cc)");
  app.add_subcommand("c++", "The same for clang++ (also: hone-c++)");
  app.footer(
      "Examples:\n"
      "  export CC=hone-cc CXX=hone-c++\n"
      "  hone tune --goal size --budget 2m -- make\n"
      "  hone report\n"
      "  hone cc -O3 -fhone-prune -c codec.c\n"
      "Each command has its own --help.");
  Action action;
  add_tune(app, action);
  add_hidden_commands(app, action);
  for (const auto& [name, summary] : kHandedOver) app.add_subcommand(name, summary);
  return run_app(app, action, count, arguments);
}

int run(int count, char** arguments) {
  const std::string name = fs::path(arguments[0]).filename();
  const std::string first = count > 1 ? arguments[1] : "";
  const auto from = [&](int index) {
    return std::vector<std::string>(arguments + index, arguments + count);
  };
  if (name == "hone-cc") return compile(Language::C, from(1));
  if (name == "hone-c++") return compile(Language::Cxx, from(1));
  if (first == "cc") return compile(Language::C, from(2));
  if (first == "c++") return compile(Language::Cxx, from(2));
  if (name == kRustcWrapper) return fail(run_rustc(from(1)));
  if (std::ranges::contains(kTools, name)) {
    std::vector<std::string> command = from(0);
    command[0] = llvm_tool(name.substr(sizeof "hone"));
    return fail(replace_process(command));
  }
  // Commands that need LLVM are in a program of their own, so that `hone cc` starts without it.
  if (std::ranges::any_of(kHandedOver, [&](const auto& each) { return first == each.first; }))
    return fail(hand_over({}, from(1)));
  return run_command(count, arguments);
}

}  // namespace
}  // namespace hone

int main(int count, char** arguments) {
  try {
    return hone::run(count, arguments);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "hone: %s\n", error.what());
    return static_cast<int>(hone::Exit::Failed);
  }
}
