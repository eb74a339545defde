#include "locks.h"

#include <algorithm>
#include <set>

#include "recipe/pool.h"

namespace hone::test {
namespace {

namespace gen = rc::gen;

template <class Item>
rc::Gen<Choices> any_choices(std::span<const Item> items) {
  return gen::container<Choices>(
      gen::resize(rc::kNominalSize, gen::inRange<uint16_t>(0, items.size())));
}

template <class Item>
rc::Gen<Choices> any_set(std::span<const Item> items) {
  return gen::map(any_choices(items), [](const Choices& chosen) {
    const std::set unique(chosen.begin(), chosen.end());
    return Choices(unique.begin(), unique.end());
  });
}

rc::Gen<Choices> any_settings(std::span<const pool::Setting> items) {
  return gen::map(any_set(items), [items](const Choices& chosen) {
    std::set<std::string_view> groups;
    Choices exclusive;
    for (const uint16_t index : chosen) {
      if (groups.insert(items[index].group()).second) exclusive.push_back(index);
    }
    return exclusive;
  });
}

template <class Number>
Number any_number() {
  return *gen::resize(rc::kNominalSize, gen::arbitrary<Number>());
}

Sizes any_sizes() { return {.before = any_number<uint32_t>(), .after = any_number<uint32_t>()}; }

Timing any_timing() {
  const auto time = [] { return std::max<uint64_t>(1, any_number<uint64_t>()); };
  return {.before = time(), .after = time(), .least = time(), .most = time()};
}

int few() { return *gen::resize(rc::kNominalSize, gen::inRange(0, 4)); }

FunctionRecipe any_function() {
  FunctionRecipe function;
  for (int left = few(); left > 0; --left) {
    const auto calls = *gen::arbitrary<std::set<unsigned>>();
    if (!calls.empty()) function.inlined[*any_name()].assign(calls.begin(), calls.end());
  }
  function.passes = *any_choices(pool::passes());
  function.settings = *any_settings(pool::function_settings());
  for (int left = few(); left > 0; --left) {
    const Choices settings = *any_settings(pool::loop_settings());
    if (!settings.empty()) function.loops[any_number<unsigned>()] = settings;
  }
  return function;
}

Entry any_entry() {
  Entry entry;
  entry.file = *gen::element<std::string>("a.c", "../b.c", "src/C d.cc");
  if (*gen::arbitrary<bool>()) entry.file += *any_name();
  entry.target = *any_name();
  entry.llvm = *any_name();
  entry.source = any_number<Hash>();
  entry.flags = any_number<Hash>();
  entry.input = any_number<Hash>();
  entry.size = any_sizes();
  entry.trials = any_number<uint64_t>();
  entry.recipe.goal = *gen::element(Goal::Size, Goal::Speed);
  if (*gen::arbitrary<bool>()) entry.time = any_timing();
  if (*gen::arbitrary<bool>()) entry.recipe.profile = any_number<Hash>();
  entry.recipe.start = *any_set(pool::starts());
  entry.recipe.settings = *any_settings(pool::module_settings());
  for (int left = few(); left > 0; --left) {
    const std::string name = *any_name();
    const FunctionRecipe function = any_function();
    if (function != FunctionRecipe{}) entry.recipe.functions[name] = function;
    if (*gen::arbitrary<bool>()) entry.function_sizes[name] = any_sizes();
  }
  return entry;
}

}  // namespace

rc::Gen<std::string> any_name() {
  const auto awkward = gen::elementOf(std::string("\"\\#\n\r\t xA5end\0\x7f\xff", 16));
  return gen::container<std::string>(gen::oneOf(awkward, gen::arbitrary<char>()));
}

Entry sample_entry(std::string file) {
  Entry entry;
  entry.file = std::move(file);
  entry.target = "x86_64-pc-linux-gnu";
  entry.llvm = "22.1.0";
  entry.source = 0xabcdef;
  entry.flags = entry.input = 1;
  entry.size = entry.function_sizes["main"] = {.before = 100, .after = 90};
  entry.trials = 7;
  entry.recipe.start = entry.recipe.settings = {0};
  entry.recipe.functions["main"] = {
      .inlined = {{"helper", {0, 2}}}, .passes = {1, 0, 1}, .settings = {0}};
  return entry;
}

Entry sample_speed_entry(std::string file) {
  Entry entry = sample_entry(std::move(file));
  entry.recipe.goal = Goal::Speed;
  entry.recipe.profile = 0xfeed;
  entry.time = {.before = 5000, .after = 2000, .least = 1900, .most = 2100};
  entry.recipe.functions["main"].loops = {
      {0, pool::named(pool::loop_settings(), "group=jam:4 isolate")}, {12, {0}}};
  return entry;
}

rc::Gen<Lock> any_lock() {
  return gen::scale(0.1, gen::exec([] {
                      Lock lock;
                      std::set<Hash> inputs;
                      for (int left = few(); left > 0; --left) {
                        Entry entry = any_entry();
                        if (inputs.insert(entry.input).second) lock.push_back(std::move(entry));
                      }
                      return lock;
                    }));
}

Lock sorted(Lock lock) {
  std::ranges::sort(lock, {}, [](const Entry& entry) { return format_lock({entry}); });
  return lock;
}

}  // namespace hone::test
