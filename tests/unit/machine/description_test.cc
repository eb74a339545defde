#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <regex>

#include "../mutate.h"
#include "machine/interpreter.h"
#include "matched.h"
#include "random_terms.h"

namespace hone::test {
namespace {

using machine::Description;
using testing::HasSubstr;
using testing::StartsWith;

// Another machine than the built-in one, with a little of everything in the language.
constexpr std::string_view kToy = R"(features wide
flags Z
registers x: 64 = x{0..3}
registers v: 128 = v0, v1
view w: x[0, 32] zeroes = w{0..3}
view h: x[8, 8] keeps = h0, _, h2
integer small: 64 in -8..7, 100
symbol label
pattern address = (b: x, d: small) assembles "[{b}{, #|d=0}]" means b + d
pattern source = x, (n: small) assembles "#{n}" means n
def flagged(r) { Z := r == 0; result r }
family sums = (add, a + b), (sub, a - b)
for (NAME, R) in sums {
  inst (d: x, a: x, b: source) assembles "{NAME} {d}, {a}, {b}" means d := flagged(R)
}
inst (d: w, s: h) assembles "get {d}, {s}" means d := sext(s, 32)
inst (d: h, m: address) assembles "ldh {d}, {m}" means d := mem(m, 8)
inst (d: v, s: v) requires wide assembles "rev {{{d}}}, {s}" means d := [lane(s, 32, 3 - i) for i in 4]
inst (to: label) assembles "bz {to}" means if Z { goto to } else { x0 := undefined }
)";

Result<std::unique_ptr<Description>> checked(std::string_view text) {
  const auto read = [&](const fs::path& path) -> Result<std::string> {
    if (path == "toy.hone") return std::string(text);
    return failure("{}: cannot read", path.string());
  };
  auto description = HONE_TRY(Description::load("toy.hone", read));
  HONE_CHECK(description->check());
  return description;
}

// x0 to x3 after the instructions.
std::vector<uint64_t> run(const Description& toy, const std::vector<std::string>& code) {
  machine::State state = {std::vector<uint64_t>(toy.cell_widths.size(), 0)};
  const auto first = state.cells.begin() + toy.registers.at("x0").cell;
  std::fill_n(first, 4, 0x1111'1111'1111'1111);
  state.memory.store(0x1111'1111'1111'1110, 2, 0x7f80);
  for (const std::string& text : code) {
    const machine::Instruction instruction = matched(toy, text);
    EXPECT_EQ(print(instruction), text);
    interpret(instruction, {}, state);
  }
  return {first, first + 4};
}

TEST(Description, OfAnotherMachineRunsAsWritten) {
  const auto toy = checked(kToy).value();
  EXPECT_THAT(run(*toy, {"ldh h0, [x1, #-1]", "get w1, h0", "sub x2, x2, #100", "add x3, x3, x1"}),
              testing::ElementsAre(0x1111'1111'1111'8011, 0xffff'ff80, 0x1111'1111'1111'10ad,
                                   0x1111'1112'1111'1091));
  EXPECT_EQ(run(*toy, {"ldh h2, [x1]", "rev {v0}, v1"})[2], 0x1111'1111'1111'7f11);
  for (const char* text : {"add x0, x1, #8", "add x0, x1, w2", "get w0, h1", "ldh h0, [x1, #]",
                           "add x0, x1, x22", "bz 4", "bz N0+4"})
    EXPECT_FALSE(match(*toy, text)) << text;
}

TEST(Description, AsPeopleSaveItIsTheSame) {
  const auto toy = checked("\xEF\xBB\xBF# caf\xC3\xA9\n\n" +
                           std::regex_replace(std::string(kToy), std::regex("\n"), " \r\n\r\n"));
  ASSERT_TRUE(toy) << toy.error().message;
  EXPECT_EQ((*toy)->instructions.size(), checked(kToy).value()->instructions.size());
}

TEST(Description, MistakesAreNamedByLineAndColumn) {
  // A ` marks the place, and is not part of the text.
  const std::pair<std::string, std::string> cases[] = {
      {"inst (d: x, s: w) assembles \"a {d} {s}\" means d := `s",
       "this has 32 bits, where 64 are needed"},
      {"inst (d: x, s: w) assembles \"a {d} {s}\" means d := d + `s", "32 bits"},
      {"inst (d: h) assembles \"a {d}\" means d := `256", "256 does not fit in 8 bits"},
      {"inst (d: x) assembles \"a {d}\" means d := `nope", "nothing is named 'nope'"},
      {"inst (d: x) assembles \"a {d}\" means d := `nope(d)", "no function named 'nope'"},
      {"inst (d: x) assembles \"a {d}\" means d := `flagged(d, d)", "takes 1 values, not 2"},
      {"inst (d: x) assembles \"a {d}\" means Z := d `< d", "add u or s"},
      {"inst (d: x) assembles \"a {d}\" means if `d { trap }", "64 bits, where 1"},
      {"inst (d: x) assembles \"a {d}\" means if Z { `mem(d, 8) := 0 }",
       "a store cannot be conditional"},
      {"inst (d: x) assembles \"a {d}\" means d := bits(d, 8, `64)", "from 1 to 56"},
      {"inst (d: x) assembles \"a {d}\" means Z := d[`d]", "may be beyond the 64 lanes"},
      {"inst (d: x) assembles \"a {d}\" means d := Z ? `1 : 2", "nothing gives this a width"},
      {"inst (d: v) assembles \"a {d}\" means d := `d + d", "use lanes"},
      {"inst (d: source) assembles \"a {d}\" means `d := 0", "only a register or memory"},
      {"inst () assembles \"a\" means `wide := 0", "only a register or memory"},
      {"inst (d: `y) assembles \"a {d}\" means {}", "no type named 'y'"},
      {"inst (d: x) assembles `\"a {e}\" means {}", "'e', which is no operand"},
      {"inst (d: x) assembles `\"a\" means {}", "must show 'd' once"},
      {"inst () requires `narrow assembles \"a\" means {}", "no feature named 'narrow'"},
      {"inst () assembles \"a\" `goto x0", "expected 'means', not 'goto'"},
      {"inst () assembles `\"a", "this string has no end"},
      {"view q: x[60, `8] keeps = q0", "from 1 to 4"},
      {"view q: x[0, 8] keeps = `w1", "already names other bits"},
      {"integer `small: 8", "already a type named 'small'"},
      {"integer tiny: 4 in `0..16", "does not fit in 4 bits"},
      {"def `zext(a) = a", "already a function"},
      {"for (A, B, C) in (`1, 2) {}", "fewer than the 3 values"},
      {"set `colour = 1", "no setting named 'colour'"},
      {"`include \"toy.hone\"", "included twice"},
      {"`include \"other.hone\"", "other.hone: cannot read"},
      {"`@", "no meaning"}};
  for (auto [line, cause] : cases) {
    const size_t column = line.find('`');
    const auto description = checked(std::string(kToy) + line.erase(column, 1) + "\n");
    ASSERT_FALSE(description) << line;
    EXPECT_THAT(description.error().message,
                AllOf(StartsWith(formatted("toy.hone:20:{}: ", column + 1)), HasSubstr(cause)));
    EXPECT_EQ(description.error().exit, Exit::BadInput);
  }
}

TEST(Description, PastItsLimitsIsRefused) {
  const auto repeated = [](std::string_view text, int times) {
    std::string all;
    while (times-- > 0) all += text;
    return all;
  };
  const std::string start = "inst () assembles \"a\" means ";
  const std::pair<std::string, std::string> cases[] = {
      {start + "x0 := " + repeated("(", 100'000), "nested more than"},
      {start + "x0 := x0" + repeated(" + x0", 100'000), "nested more than"},
      {start + repeated("{ ", 100'000), "nested more than"},
      {"def f(a) = f(a)\n" + start + "f(1)", "without end"},
      {"def f(n) = n == 0 ? 0 : f(n - 1) + f(n - 1)\n" + start + "f(50)", "steps"},
      {"registers many: 64 = m{0..99999999999}", "expand to more than"},
      {"registers many: 64 = m{0..2000}", "more than 1024 words"}};
  for (const auto& [text, cause] : cases) {
    const auto description = checked(std::string(kToy) + text);
    ASSERT_FALSE(description) << cause;
    EXPECT_THAT(description.error().message, AllOf(StartsWith("toy.hone:2"), HasSubstr(cause)));
  }
}

// Swaps, drops and repeats whole tokens, which gets past the parser more often than bytes do.
std::string with_tokens_changed(Random& random) {
  static const auto all = machine::tokens(kToy, "");
  auto changed = all;
  for (size_t count = 1 + random.below(3); count > 0; --count) {
    machine::Syntax& token = changed[random.below(changed.size() - 1)];
    const machine::Syntax* other = &random.pick(all);
    while (other->kind != token.kind && random.chance(0.95)) other = &random.pick(all);
    token = *other;
  }
  std::string text;
  for (const machine::Syntax& token : changed)
    text += token.kind == machine::Kind::String ? '"' + token.text + "\" " : token.text + " ";
  return text;
}

TEST(Description, DamagedTextGivesAnErrorWithItsPlaceOrRuns) {
  size_t accepted = 0;
  for (uint64_t seed = 0; seed < seeds(4000); ++seed) {
    Random random(seed);
    const auto description =
        checked(seed % 3 == 0 ? mutated(std::string(kToy), seed) : with_tokens_changed(random));
    if (!description) {
      ASSERT_THAT(description.error().message, testing::ContainsRegex("^toy.hone:[0-9]+:[0-9]+: "))
          << "seed " << seed;
      continue;
    }
    ++accepted;
    for (size_t index = 0; index < (*description)->instructions.size(); ++index) {
      for (const machine::Shape& shape : (*description)->shapes(index)) {
        machine::Instruction instruction = {&shape, {}};
        for (const machine::Type* type : shape.operands)
          instruction.operands.push_back({type->view ? type->view->first : 0U});
        machine::State state = {std::vector<uint64_t>((*description)->cell_widths.size())};
        interpret(instruction, {}, state);
        match(**description, print(instruction));
      }
    }
  }
  EXPECT_GT(accepted, 40);
}

TEST(Description, OfTheBuiltInMachineIsWellTyped) {
  const Result<> checks = machine::load_target("x86_64").value()->check();
  EXPECT_TRUE(checks) << checks.error().message;
}

}  // namespace
}  // namespace hone::test
