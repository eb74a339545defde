// A search takes a failed trial in its stride, so a name that LLVM refuses would go unnoticed.
#include <gtest/gtest.h>

#include "helpers.h"
#include "recipe/pool.h"
#include "tune/build.h"
#include "tune/server.h"

namespace hone {
namespace {

constexpr std::string_view kEveryShape = R"(
  struct block { int cells[9]; };
  int every_shape(struct block* to, struct block* from, int count, int (*next)(int)) {
    *to = *from;
    for (int at = 0; at < count; ++at) {
      switch (next(at)) {
        case 1: count -= next(2); break;
        case 4: to->cells[at] = next(7) > 3 ? at : count; break;
        case 9: return next(at * 3);
      }
    }
    return 0;
  })";

class Trials : public testing::TestWithParam<const char*> {};

TEST_P(Trials, LlvmTakesEverythingInThePool) {
  const test::Scratch scratch;
  const std::string hone = resolved("/proc/self/exe").parent_path() / "hone";
  Build build = Build::create({hone, "cc", "-Oz", "-c", formatted("--target={}", GetParam()),
                               scratch.write("a.c", kEveryShape), "-o", scratch.folder() / "a.o"},
                              "", scratch.write("hone.lock", "hone-lock 1\n"))
                    .value();
  const Record unit = build.record().value().at(0);
  const Stop never = [] { return false; };
  const auto server = TrialServer::launch(unit, pool::seed_starts()[0], 1, never);
  ASSERT_TRUE(server);

  const auto price = [&](Choices passes, Choices settings) {
    const PriceRequest request{
        .function = 0, .inlined = {}, .passes = std::move(passes), .settings = std::move(settings)};
    return server->price(std::span(&request, 1), never)[0];
  };
  for (uint16_t index = 0; const pool::Pass& pass : pool::passes()) {
    EXPECT_TRUE(price({index++}, {})) << pass.name;
  }
  for (uint16_t index = 0; const pool::Setting& setting : pool::function_settings()) {
    const Choices settings = {index++};
    EXPECT_EQ(price({}, settings).value_or(Price{}).settings, settings) << setting.name;
  }
  for (uint16_t index = 0; const pool::Setting& setting : pool::module_settings()) {
    const Recipe recipe{.start = {}, .settings = {index++}, .functions = {}};
    EXPECT_TRUE(server->compile(std::span(&recipe, 1), never)[0]) << setting.name;
  }
}

INSTANTIATE_TEST_SUITE_P(Targets, Trials,
                         testing::Values("x86_64-linux-gnu", "aarch64-linux-gnu",
                                         "thumbv7m-none-eabi", "riscv32", "wasm32"));

}  // namespace
}  // namespace hone
