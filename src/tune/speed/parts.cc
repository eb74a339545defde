#include "tune/speed/parts.h"

#include <fcntl.h>
#include <unistd.h>

namespace hone {

std::unique_ptr<PartServer> PartServer::launch(const Record& unit, Recipe recipe,
                                               const fs::path& lock, const Stop& stop) {
  recipe.functions.clear();
  auto launched = launch_server(unit, {.recipe = recipe, .lock = lock, .undefined = {}}, stop);
  if (!launched) return nullptr;
  return std::make_unique<PartServer>(unit, std::move(*launched), lock.parent_path());
}

PartServer::PartServer(const Record& unit, Launched launched, fs::path folder)
    : unit_(unit),
      launched_(std::move(launched)),
      folder_(std::move(folder)),
      functions_(launched_.survey) {}

std::optional<fs::path> PartServer::compile(PartRequest request, const Stop& stop,
                                            std::optional<double> usual_seconds) const {
  request.path = folder_ / formatted("{}.part", gettid());
  Workers worker(Channel(Descriptor(fcntl(launched_.control.descriptor(), F_DUPFD_CLOEXEC, 0))), 1);
  const Job job{.request = request,
                .cpu_seconds = usual_seconds ? 2 + (6 * *usual_seconds) : 10 + (4 * unit_.seconds)};
  const nlohmann::json reply = worker.run(std::span(&job, 1), stop)[0];
  const auto bytes = read_file(request.path);
  if (reply.is_null() || !bytes) return {};
  fs::path object = session_file(folder_, hash_text(*bytes), ".o");
  if (rename(request.path.c_str(), object.c_str()) != 0) return {};
  return object;
}

std::optional<fs::path> join_parts(const std::vector<fs::path>& parts, const fs::path& folder) {
  if (parts.size() == 1) return parts[0];
  Command command{.arguments = {llvm_tool("ld.lld"), "-r", "--threads=1"}, .log = "/dev/null"};
  Hash hash = 0;
  for (const fs::path& part : parts) {
    command.arguments.push_back(part);
    hash = combine(hash, hash_text(part.string()));
  }
  fs::path joined = session_file(folder, hash, ".joined");
  command.arguments.insert(command.arguments.end(), {"-o", joined});
  auto process = Process::start(command);
  if (!process || process->wait() != 0) return {};
  return joined;
}

}  // namespace hone
