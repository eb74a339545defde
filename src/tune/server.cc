#include "tune/server.h"

#include <poll.h>

namespace hone {
namespace {

// Trials free all that they allocate, and the next one wants it again.
constexpr const char* kFastMalloc =
    "glibc.malloc.tcache_count=4096:glibc.malloc.trim_threshold=268435456:"
    "glibc.malloc.mmap_threshold=33554432";

// Some twenty times what compiling this many instructions takes.
double cpu_limit(size_t instructions) { return 2 + (0.002 * static_cast<double>(instructions)); }

template <class Value>
std::vector<std::optional<Value>> decoded(const std::vector<nlohmann::json>& replies) {
  std::vector<std::optional<Value>> values(replies.size());
  for (size_t index = 0; index < replies.size(); ++index) {
    if (!replies[index].is_null()) values[index] = replies[index].get<Value>();
  }
  return values;
}

}  // namespace

size_t instructions_in(const Survey& survey, const PriceRequest& request) {
  size_t instructions = survey[request.function].instructions;
  for (const auto& [caller, site] : request.inlined) {
    instructions += survey[survey[caller].sites[site].callee].instructions;
  }
  return instructions;
}

Command compile_again(const Record& unit, const fs::path& object) {
  Command command = {.arguments = {clang_path(Language::C)}, .folder = unit.folder};
  // It may have gone since, or be on another machine.
  if (std::error_code ignored; !fs::is_directory(command.folder, ignored))
    command.folder = fs::path(unit.bitcode).parent_path();
  command.arguments.append_range(unit.arguments);
  command.arguments.append_range(
      std::array<std::string, 5>{"-o", object, "-x", "ir", unit.bitcode});
  return command;
}

std::optional<Launched> launch_server(const Record& unit, const Setup& setup, const Stop& stop) {
  auto ends = Channel::pair();
  if (!ends) return {};
  Channel control = std::move(ends->first);
  Command command = compile_again(unit, "-");
  command.environment = {{kServeVariable, "1"}, {"GLIBC_TUNABLES", kFastMalloc}};
  command.log = "/dev/null";
  command.inherited = ends->second.descriptor();
  auto process = Process::start(command);
  ends = failure("closed");
  if (!process || !control.send(setup)) return {};
  const auto deadline = later(Clock::now(), 60 + (50 * unit.seconds));
  for (pollfd wait{.fd = control.descriptor(), .events = POLLIN, .revents = 0};
       poll(&wait, 1, 20) <= 0;) {
    if (stop() || Clock::now() > deadline) return {};
  }
  const auto survey = control.receive();
  if (!survey) return {};
  return Launched{.process = std::move(*process), .control = std::move(control), .survey = *survey};
}

std::unique_ptr<TrialServer> TrialServer::launch(const Record& unit, const Choices& start,
                                                 size_t workers, const Stop& stop) {
  Setup setup{.recipe = {}, .lock = "", .undefined = unit.object.undefined};
  setup.recipe.start = start;
  auto launched = launch_server(unit, setup, stop);
  if (!launched) return nullptr;
  return std::make_unique<TrialServer>(std::move(launched->process), std::move(launched->control),
                                       workers, launched->survey);
}

std::vector<std::optional<Price>> TrialServer::price(std::span<const PriceRequest> requests,
                                                     const Stop& stop) {
  std::vector<Job> jobs;
  for (const PriceRequest& request : requests) {
    jobs.push_back({.request = request,
                    .cpu_seconds = cpu_limit(instructions_in(survey_, request)),
                    .affinity = request.function});
  }
  return decoded<Price>(workers_.run(jobs, stop));
}

std::vector<std::optional<ObjectFacts>> TrialServer::compile(std::span<const Recipe> recipes,
                                                             const Stop& stop) {
  size_t instructions = 0;
  for (const FunctionFacts& function : survey_) instructions += function.instructions;
  std::vector<Job> jobs;
  for (const Recipe& recipe : recipes) {
    jobs.push_back({.request = recipe,
                    .cpu_seconds = 2 * cpu_limit(instructions),
                    .affinity = jobs.size(),
                    .destroys = true});
  }
  return decoded<ObjectFacts>(workers_.run(jobs, stop));
}

}  // namespace hone
