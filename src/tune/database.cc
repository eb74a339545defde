#include "tune/database.h"

#include <nlohmann/json.hpp>
#include <regex>

#include "compile/arguments.h"
#include "compile/session.h"
#include "support/parallel.h"
#include "support/process.h"
#include "tune/build.h"

namespace hone {
namespace {

struct Compile {
  std::string file;
  Command command;
};

// CMake adds those for modules to any C++20, and writes the map only as it builds.
bool is_for_build_tool(const std::string& flag) {
  const auto starts = {"-M", "-Wp,-M", "-fmodules-ts", "-fmodule-mapper=", "-fdeps-"};
  return std::ranges::any_of(starts, [&](const char* start) { return flag.starts_with(start); }) ||
         (flag.starts_with('@') && flag.ends_with(".modmap"));
}

// As `hone cc` is to run it, but for its output.
std::vector<std::string> for_hone(std::span<const std::string> given) {
  const auto is_launcher = [](const fs::path& program) {
    return std::ranges::contains(std::array{"ccache", "sccache", "distcc"}, program.filename());
  };
  if (given.size() > 1 && is_launcher(given[0])) given = given.subspan(1);
  const std::string compiler = fs::path(given[0]).filename();
  std::vector<std::string> arguments = {resolved("/proc/self/exe"),
                                        compiler.contains("++") ? "c++" : "cc"};
  static const std::regex cross(R"((\w+-[\w-]+)-(gcc|g\+\+|clang|clang\+\+|cc|c\+\+)(-[\d.]+)?)");
  if (std::smatch match; std::regex_match(compiler, match, cross))
    arguments.push_back("--target=" + match.str(1));
  for (size_t at = 1; at < given.size(); ++at) {
    if (std::ranges::contains(std::array{"-o", "-MF", "-MT", "-MQ", "-MJ"}, given[at])) {
      ++at;
    } else if (!is_for_build_tool(given[at])) {
      arguments.push_back(given[at]);
    }
  }
  // Clang warns of other things than the project's compiler does.
  arguments.insert(arguments.end(), {"-w", "-c"});
  return arguments;
}

Result<std::vector<Compile>> read_database(const fs::path& path) {
  const std::string text = HONE_TRY(read_file(path));
  std::vector<Compile> compiles;
  try {
    for (const auto& entry : nlohmann::json::parse(text).get<nlohmann::json::array_t>()) {
      const auto given = entry.contains("arguments")
                             ? entry["arguments"].get<std::vector<std::string>>()
                             : split_arguments(entry.at("command").get<std::string>());
      if (given.empty())
        return bad_input("{}: entry {} has no command", path.string(), compiles.size() + 1);
      const fs::path folder = path.parent_path() / entry.at("directory").get<std::string>();
      compiles.push_back({entry.at("file"), {.arguments = for_hone(given), .folder = folder}});
    }
  } catch (const nlohmann::json::exception& error) {
    const std::string_view cause = error.what();
    return bad_input("{}: {}", path.string(), cause.substr(cause.find("] ") + 2));
  }
  return compiles;
}

// A file that clang refuses the first time is left out. Later, that is a recipe's fault.
Result<> compile(Compile each, const fs::path& object) {
  const fs::path log = fs::path(object).replace_extension(".log");
  const bool is_first = !is_file(log);
  const fs::path taken = fs::path(object).replace_extension(".taken");
  if (!is_first && (!is_file(taken) || (is_file(object) && !is_outdated(object.c_str()))))
    return {};
  each.command.arguments.insert(each.command.arguments.end(), {"-o", object});
  each.command.log = log;
  auto process = Process::start(each.command);
  if (process && process->wait() == 0) return write_atomically(taken, "", Durability::None);
  if (!is_first) return failure("{}: clang failed{}", each.file, tail_of(log));
  print_line(stderr, "hone: {}: left out, since clang cannot compile it{}", each.file,
             tail_of(log));
  return {};
}

}  // namespace

Result<std::vector<std::string>> build_for_database(fs::path path, size_t jobs) {
  if (std::error_code ignored; fs::is_directory(path, ignored)) path /= "compile_commands.json";
  if (HONE_TRY(read_database(path)).empty())
    return bad_input("{}: it lists nothing", path.string());
  return std::vector<std::string>{resolved("/proc/self/exe"), kDatabaseCommand, resolved(path),
                                  std::to_string(jobs)};
}

Result<> compile_database(const fs::path& path, size_t jobs) {
  const std::vector<Compile> compiles = HONE_TRY(read_database(path));
  const fs::path folder = fs::path(environment(kSessionVariable)) / "objects";
  fs::create_directory(folder);
  std::vector<Result<>> results(compiles.size());
  in_parallel(jobs, compiles.size(), [&](size_t at) {
    results[at] = compile(compiles[at], folder / formatted("{}.o", at));
  });
  for (const Result<>& result : results) HONE_CHECK(result);
  return {};
}

}  // namespace hone
