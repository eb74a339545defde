#include "support/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <thread>

#include "support/interrupt.h"

namespace hone {
namespace {

constexpr int kSignalled = 128;

std::vector<char*> pointers(const std::vector<std::string>& strings) {
  std::vector<char*> result;
  result.reserve(strings.size() + 1);
  for (const auto& text : strings) result.push_back(const_cast<char*>(text.c_str()));
  result.push_back(nullptr);
  return result;
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& added) {
  std::vector<std::string> result;
  for (char* const* variable = environ; *variable != nullptr; ++variable) {
    const std::string text = *variable;
    if (!added.contains(text.substr(0, text.find('=')))) result.push_back(text);
  }
  for (const auto& [name, value] : added) result.push_back(formatted("{}={}", name, value));
  return result;
}

}  // namespace

Result<Process> Process::start(const Command& command) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  // A process group in the background would be stopped if it read the terminal.
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (!command.log.empty()) {
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, command.log.c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
  }
  posix_spawn_file_actions_adddup2(&actions, command.output >= 0 ? command.output : STDERR_FILENO,
                                   STDOUT_FILENO);
  if (command.inherited >= 0) {
    posix_spawn_file_actions_adddup2(&actions, command.inherited, kInheritedDescriptor);
  }
  if (!command.folder.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, command.folder.c_str());
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  const auto variables = environment_with(command.environment);
  pid_t id = 0;
  const int error = posix_spawnp(&id, command.arguments[0].c_str(), &actions, &attributes,
                                 pointers(command.arguments).data(), pointers(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return bad_input("cannot run {}: {}", command.arguments[0], std::strerror(error));
  return Process(id);
}

Process::Process(pid_t id)
    : id_(id), watchdog_([id] {
        // A compiler that is asked to stop removes its temporary files.
        kill(-id, SIGTERM);
        usleep(20'000);
        kill(-id, SIGKILL);
      }) {}

Process::~Process() {
  if (id_ == 0) return;
  kill(-id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

Result<int> Process::wait(Clock::time_point deadline) {
  const bool interruptible = !interrupted();
  bool stopping = false;
  while (true) {
    if (int status = 0; waitpid(id_, &status, WNOHANG) == id_) {
      if (stopping) kill(-id_, SIGKILL);
      id_ = 0;
      if (stopping) return interruption();
      return WIFEXITED(status) ? WEXITSTATUS(status) : kSignalled + WTERMSIG(status);
    }
    // Build tools remove half-written outputs when they are asked to stop.
    if (interruptible && interrupted() && !stopping) {
      stopping = true;
      kill(-id_, SIGTERM);
      deadline = later(Clock::now(), 2);
    }
    if (Clock::now() > deadline) return stopping ? interruption() : failure("timed out");
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

Result<int> run_to_end(const Command& command, Clock::time_point deadline) {
  return HONE_TRY(Process::start(command)).wait(deadline);
}

std::string complaint_of(const Command& command, int status) {
  std::string log = read_file(command.log).value_or("");
  log.erase(log.find_last_not_of('\n') + 1);
  if (!log.empty()) return log;
  if (status > kSignalled)
    return formatted("{} was ended by a signal: {}", command.arguments[0],
                     strsignal(status - kSignalled));
  // A full disk takes the complaint too.
  const auto written =
      command.log.empty() ? Result<>() : write_atomically(command.log, "\n", Durability::None);
  return written ? formatted("{} failed with exit status {}", command.arguments[0], status)
                 : written.error().message;
}

Error replace_process(const std::vector<std::string>& arguments) {
  execvp(arguments[0].c_str(), pointers(arguments).data());
  return failure("cannot run {}: {}", arguments[0], std::strerror(errno)).error();
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace hone
