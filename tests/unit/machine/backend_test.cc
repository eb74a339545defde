// The code generator's rules and their proofs, its checker, its genomes and its parsers.
#include "backend/backend.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>

#include "../mutate.h"
#include "backend/allocate/allocate.h"
#include "backend/rules/prove.h"
#include "backend/simplify.h"
#include "simulate/simulate.h"
#include "train/genome.h"

namespace hone::test {
namespace {

using namespace backend;
using testing::HasSubstr;

const Target& iloc() {
  static const Target target = Target::load("iloc").value();
  return target;
}

// What is wrong with rules for x86-64 that stand alone.
std::string fault_in(const std::string& rules) {
  const std::string start = machine::read_built_in("targets/x86-64/rules.hone").value();
  auto description = machine::Description::load("targets/x86-64/own", [&](const fs::path& path) {
    return path.filename() == "own"
               ? Result<std::string>(start.substr(0, start.find("include \"rules/")) + rules)
               : machine::read_built_in(path);
  });
  if (!description) return description.error().message;
  const auto made = Rules::create(std::move(*description));
  return made ? join(prove_rules(**made, {.is_exhaustive = true}, 1).faults, "\n")
              : made.error().message;
}

TEST(RuleProofs, SayNo) {
  EXPECT_EQ(fault_in(R"(rule a (a: int32, b: any32) assembles "addl {b}, {a}" means a := a + b)"),
            "");
  const std::pair<const char*, const char*> wrong[] = {
      {R"((a: int32, b: int32) assembles "subl {b}, {a}" means a := a + b)",
       "the result may differ"},
      {R"((a: int8) assembles "shrl $1, {a:r32}" means a := a >> 1)", "the result may differ"},
      {R"((a: int64, n: whole64) assembles "addq ${n}, {a}" means a := a + n)", "may not fit"},
      {R"((d: int8, p: place) assembles "movl {p}, {d:r32}" means d := mem(p, 8))", "other memory"},
      {R"((p: place, a: int16) assembles "movl {a:r32}, {p}" means mem(p, 16) := a)",
       "stores may differ"},
      {R"((a: int32, b: int32, l: label) assembles "cmpl {b}, {a}; jl {l}" means if a <u b { goto l })",
       "may jump when"},
      {R"((d: int64, a: int64) assembles "movq {a}, %rsp; movq {a}, {d}" means d := copy(a))",
       "another register"},
      {R"((a: int32, b: int32) assembles "negl {b}; subl {b}, {a}" means a := a + b)",
       "writes 'b'"},
      {R"((a: int32) assembles "frob {a}" means a := -a)", "no described instruction"},
      {R"((a: int32, n: n32, k = trailing_zeros(n)) assembles "shll ${k}, {a}" means a := a * n)",
       "the result may differ"}};
  for (const auto& [rule, said] : wrong)
    EXPECT_THAT(fault_in(std::string("rule a ") + rule), HasSubstr(said)) << rule;
}

// A loop that turns more values round than there are registers.
Function rotation(Matcher& matcher) {
  Function function;
  Builder builder(function, matcher);
  function.blocks.resize(3);
  function.blocks[1] = {10, 0};
  function.loops = {{1, kNone, 1}};
  builder.enter(0);
  std::vector<Ref> values;
  values.reserve(40);
  for (int at = 0; at < 40; ++at)
    values.push_back(builder.load(Type::Int64, builder.word(8 * at), true));
  builder.edge(1, 1, values);
  builder.enter(1);
  for (Ref& value : values) value = builder.parameter(1, Type::Int64);
  std::ranges::rotate(values, values.begin() + 1);
  function.edges[builder.branch(builder.is_set(values[0]), 1, 2, 0.9)].arguments = values;
  builder.enter(2);
  for (const Ref value : values) builder.store(builder.word(0), value);
  return function;
}

TEST(Allocation, IsCheckedAndTheCheckSaysNo) {
  const Rules& rules = *iloc().rules;
  Matcher matcher(rules, written_order(rules));
  Function function = rotation(matcher);
  simplify(function, nullptr);
  Selection code = select(function, matcher, nullptr);
  const Allocation allocation = allocate(function, code, rules);
  EXPECT_EQ(check(function, code, allocation), "");
  ASSERT_GE(allocation.edges[1].size(), 40);
  // A few moves only put back a borrowed register that is then overwritten.
  size_t caught = 0;
  for (size_t at = 0; at < allocation.edges[1].size(); ++at) {
    Allocation broken = allocation;
    broken.edges[1].erase(broken.edges[1].begin() + static_cast<ptrdiff_t>(at));
    caught += check(function, code, broken).contains("is not in register") ? 1 : 0;
  }
  EXPECT_GE(caught, 40);
}

size_t permutations_reached(size_t count, bool is_layered) {
  std::vector<uint32_t> list(count);
  std::ranges::iota(list, 0);
  train::Genome genome(train::genome_bits(count, is_layered));
  EXPECT_EQ(train::permuted(list, genome, is_layered), list);
  std::set<std::vector<uint32_t>> reached;
  for (uint64_t bits = 0; bits < uint64_t{1} << genome.size(); ++bits) {
    for (size_t at = 0; at < genome.size(); ++at) genome[at] = ((bits >> at) & 1) != 0;
    reached.insert(train::permuted(list, genome, is_layered));
  }
  for (const auto& each : reached) EXPECT_TRUE(std::ranges::is_permutation(each, list));
  return reached.size();
}

TEST(Genomes, ReachOnlySomePermutations) {
  EXPECT_EQ(permutations_reached(4, false), 8);
  EXPECT_EQ(permutations_reached(8, false), 128);
  EXPECT_EQ(permutations_reached(4, true), 16);
  EXPECT_EQ(permutations_reached(8, true), 12288);
  EXPECT_EQ(train::permuted({0, 1, 2, 3, 4}, train::Genome(7, true), false),
            (std::vector<uint32_t>{4, 3, 2, 1, 0}));
}

TEST(Orders, SurviveTheirTextAndAnyDamage) {
  const Rules& rules = *iloc().rules;
  const Order order = iloc().order("alphabetical").value();
  const std::string text = order_text(rules, "iloc", order);
  EXPECT_EQ(parse_order(rules, "iloc", text, "f").value(), order);
  for (uint64_t seed = 0; seed < 500; ++seed) {
    const auto parsed = parse_order(rules, "iloc", mutated(text, seed), "f");
    EXPECT_TRUE(parsed ? std::ranges::is_permutation(*parsed, order)
                       : parsed.error().message.starts_with("f:"))
        << seed;
  }
}

TEST(Iloc, DamagedProgramsRunOrAreRefusedByLine) {
  const std::string text =
      "@n = 3\nmain: loadI @n => r2\nL1: loadAI r2, @T+1 => r1\n subI r2, 1 => r2\n cbr r2 -> L1, "
      "L2\n"
      "L2: output @T\n jump -> r31\n .align 8\nT: .word 7, L1-main\n .space 9\n";
  const machine::Description& description = iloc().rules->description();
  size_t runs = 0;
  for (uint64_t seed = 0; seed < 2000; ++seed) {
    const auto outcome =
        simulate::parse_program(description, mutated(text, seed), "f")
            .and_then([&](const simulate::Program& program) {
              return simulate::run(description, program, [](std::string_view /*text*/) {}, 1000);
            });
    runs += outcome ? 1 : 0;
    EXPECT_TRUE(outcome || outcome.error().message.starts_with("f:")) << seed;
  }
  EXPECT_GT(runs, 20);
}

}  // namespace
}  // namespace hone::test
