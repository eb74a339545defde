#include "support/workers.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <memory>
#include <stdexcept>

#include "helpers.h"

namespace hone::test {
namespace {

using nlohmann::json;
using Replies = std::vector<json>;

// The pages are never touched, so the test is cheap even if the limit is broken.
void eat_memory() {
  constexpr size_t kChunk = 100'000'000;
  std::vector<void*> chunks;
  for (uint64_t held = 0; held < 2 * kWorkerMemoryLimit; held += kChunk) {
    chunks.push_back(operator new(kChunk));
  }
}

void spin() {
  const auto deadline = later(Clock::now(), 60);
  while (Clock::now() < deadline) {
  }
}

// Echoes any request that is not one of these orders.
json obey(const json& request, int& count) {
  if (request == "count") return ++count;
  if (request == "process") return getpid();
  if (request == "crash") kill(getpid(), SIGSEGV);
  if (request == "abort") std::abort();
  if (request == "exit") _exit(0);
  if (request == "throw") throw std::runtime_error("thrown on purpose");
  if (request == "spin") spin();
  if (request == "eat") eat_memory();
  if (request == "nap") usleep(200'000);
  if (request == "block") sleep(60);
  return request;
}

class ForkServer : public testing::Test {
 protected:
  void TearDown() override {
    workers_.reset();
    if (server_ != 0) {
      EXPECT_TRUE(ends_well(server_)) << "the server exits when its channel closes";
    }
  }

  void start(size_t count) {
    auto ends = Channel::pair().value();
    server_ = spawn([&]() -> bool {
      close(ends.first.descriptor());
      close(STDERR_FILENO);  // Dying workers would clutter the output.
      int counter = 0;
      serve_workers(ends.second, [&](const json& request) { return obey(request, counter); });
    });
    workers_ = std::make_unique<Workers>(std::move(ends.first), count);
  }

  void kill_server() {
    kill(server_, SIGKILL);
    EXPECT_FALSE(ends_well(std::exchange(server_, 0)));
  }

  Replies run(const std::vector<Job>& jobs, double seconds = 30) {
    const auto deadline = later(Clock::now(), seconds);
    return workers_->run(jobs, [&] { return Clock::now() > deadline; });
  }

 private:
  pid_t server_ = 0;
  std::unique_ptr<Workers> workers_;
};

TEST_F(ForkServer, RepliesInTheOrderOfTheJobs) {
  start(3);
  std::vector<Job> jobs;
  Replies expected;
  for (size_t number = 0; number < 100; ++number) {
    jobs.push_back({.request = number, .affinity = number / 7});
    expected.emplace_back(number);
  }
  EXPECT_EQ(run(jobs), expected);
  EXPECT_EQ(run({}), Replies{});
}

TEST_F(ForkServer, CarriesMessagesLargerThanASocketBuffer) {
  start(1);
  const json large = std::string(4'000'000, 'x');
  EXPECT_TRUE(run({{.request = large, .cpu_seconds = 10}}).at(0) == large);
}

TEST_F(ForkServer, UsesAnIdleWorkerDespiteAffinity) {
  start(2);
  const Replies replies = run({{.request = "process"}, {.request = "process"}});
  EXPECT_NE(replies.at(0), replies.at(1));
}

TEST_F(ForkServer, KeepsAWorkersStateExceptForWhatADestroyingJobDoes) {
  start(1);
  const Job count{.request = "count"};
  const Job in_a_copy{.request = "count", .destroys = true};
  EXPECT_EQ(run({count, in_a_copy, in_a_copy, count}), (Replies{1, 2, 2, 2}));
}

TEST_F(ForkServer, DoesNotChargeAJobForWaiting) {
  start(1);
  EXPECT_EQ(run({{.request = "nap", .cpu_seconds = 0.1}}).at(0), "nap");
}

TEST_F(ForkServer, StopCutsOffABlockedJobAndLaterJobsStillRun) {
  start(1);
  EXPECT_EQ(run({{.request = "block"}, {.request = 1}}, 0.1), Replies(2));
  EXPECT_EQ(run({{.request = 2}}).at(0), 2);
}

TEST_F(ForkServer, FailsEveryJobOnceTheServerIsDead) {
  start(2);
  kill_server();
  const auto began = Clock::now();
  EXPECT_EQ(run({{.request = 1}, {.request = 2}, {.request = 3}}), Replies(3));
  EXPECT_LT(seconds_since(began), 20);
}

class BadJob : public ForkServer, public testing::WithParamInterface<std::string> {};

INSTANTIATE_TEST_SUITE_P(ForkServer, BadJob,
                         testing::Values("crash", "abort", "exit", "throw", "spin", "eat"),
                         [](const auto& test) { return test.param; });

TEST_P(BadJob, FailsAlone) {
  start(2);
  const Job bad{.request = GetParam(), .cpu_seconds = 0.1};
  const Replies replies = run({{.request = 1}, bad, bad, {.request = 2}, bad, {.request = 3}}, 10);
  EXPECT_EQ(replies, (Replies{1, nullptr, nullptr, 2, nullptr, 3}));
}

TEST_P(BadJob, FailsAloneInACopy) {
  start(1);
  const Job bad{.request = GetParam(), .cpu_seconds = 0.1, .destroys = true};
  EXPECT_EQ(run({{.request = 1}, bad, {.request = 2}}, 10), (Replies{1, nullptr, 2}));
}

}  // namespace
}  // namespace hone::test
