#include "simulate/library.h"

#include <regex>

#include "support/progress.h"

namespace hone::simulate {
namespace {

constexpr int kWidest = 999;

using Function = uint64_t (*)(World&, const Call&);

// A block is zeros, and its size is a power of two so that it suits later calls.
uint64_t allocate(World& world, uint64_t count, uint64_t stack) {
  if (count > kMemoryBytes) return 0;
  const uint64_t size = std::bit_ceil(std::max<uint64_t>(count, 16));
  uint64_t start = (world.heap_end + 15) & -16;
  if (const auto old = world.freed.find(size); old != world.freed.end()) {
    start = world.freed.extract(old).mapped();
    std::ranges::fill(world.bytes(start, count), 0);
  } else if (start > stack || size > (stack - start) / 2) {
    return 0;
  } else {
    world.heap_end = start + size;
  }
  world.blocks[start] = size;
  return start;
}

uint64_t release(World& world, const Call& call) {
  if (call.arguments[0] == 0) return 0;
  const auto block = world.blocks.extract(call.arguments[0]);
  if (!block) throw Fault("free is given what malloc did not return");
  world.freed.emplace(block.mapped(), block.key());
  return 0;
}

uint64_t copy(World& world, const Call& call) {
  const auto [to, from, count] = call.arguments;
  std::memmove(world.bytes(to, count).data(), world.bytes(from, count).data(), count);
  return to;
}

uint64_t compare(World& world, const Call& call) {
  const auto [first, second, count] = call.arguments;
  return std::memcmp(world.bytes(first, count).data(), world.bytes(second, count).data(), count);
}

std::string converted(World& world, const std::cmatch& parts, const std::string& start,
                      uint64_t value) {
  const std::string size = parts.str(2);
  const char kind = parts.str(3)[0];
  const unsigned width = size.empty() ? 32 : 64 >> (size[0] == 'h' ? size.size() + 1 : 0);
  std::string text(3 * kWidest, 0);
  int length = 0;
  if (kind == 's' || kind == 'c') {
    const std::string own =
        kind == 's' ? std::string(world.text_at(value)) : std::string(1, static_cast<char>(value));
    if (parts.length(1) == 0) return own;
    text.resize(text.size() + own.size());
    length = std::snprintf(text.data(), text.size(), (start + "s").c_str(), own.c_str());
  } else {
    value = kind == 'd' || kind == 'i' ? term::as_signed(value & term::ones(width), width)
                                       : value & term::ones(width);
    length = std::snprintf(text.data(), text.size(), (start + "l" + kind).c_str(), value);
  }
  return text.substr(0, length);
}

uint64_t print_formatted(World& world, const Call& call) {
  static const std::regex conversion(
      R"(%([-+ #0]{0,5}(?:\*|\d{0,3})(?:\.(?:\*|\d{0,3}))?)(hh|h|ll|l|z|j|t|)([diuxXocs%]))");
  std::string_view format = world.text_at(call.arguments[0]);
  std::string text;
  for (uint64_t next = call.stack; format.contains('%');) {
    text += format.substr(0, format.find('%'));
    format.remove_prefix(format.find('%'));
    std::cmatch parts;
    if (!std::regex_search(format.begin(), format.end(), parts, conversion,
                           std::regex_constants::match_continuous))
      throw Fault(formatted("the simulator's printf lacks '{}'", printable(format.substr(0, 4))));
    format.remove_prefix(parts.length());
    const auto take = [&] {
      uint64_t value = 0;
      std::memcpy(&value, world.bytes(std::exchange(next, next + 8), 8).data(), 8);
      return value;
    };
    std::string start = "%" + parts.str(1);
    for (size_t star = start.find('*'); star != std::string::npos; star = start.find('*')) {
      const int width = std::clamp(static_cast<int>(take()), -kWidest, kWidest);
      const bool is_dropped = width < 0 && start[star - 1] == '.';
      start.replace(star - (is_dropped ? 1 : 0), is_dropped ? 2 : 1,
                    is_dropped ? "" : std::to_string(width));
    }
    text += parts.str(3) == "%" ? "%" : converted(world, parts, start, take());
  }
  world.print(text.append(format));
  return text.size();
}

const std::map<std::string_view, Function>& functions() {
  static const std::map<std::string_view, Function> table = {
      {"printf", print_formatted},
      {"memcpy", copy},
      {"memmove", copy},
      {"memcmp", compare},
      {"bcmp", compare},
      {"putchar",
       [](World& world, const Call& call) {
         world.print(std::string(1, static_cast<char>(call.arguments[0])));
         return call.arguments[0] & 0xff;
       }},
      {"puts",
       [](World& world, const Call& call) -> uint64_t {
         world.print(std::string(world.text_at(call.arguments[0])) + '\n');
         return 1;
       }},
      {"memset",
       [](World& world, const Call& call) {
         std::ranges::fill(world.bytes(call.arguments[0], call.arguments[2]),
                           static_cast<char>(call.arguments[1]));
         return call.arguments[0];
       }},
      {"strlen",
       [](World& world, const Call& call) { return world.text_at(call.arguments[0]).size(); }},
      {"strcmp",
       [](World& world, const Call& call) -> uint64_t {
         return world.text_at(call.arguments[0]).compare(world.text_at(call.arguments[1]));
       }},
      {"malloc", [](World& world,
                    const Call& call) { return allocate(world, call.arguments[0], call.stack); }},
      {"calloc",
       [](World& world, const Call& call) {
         return std::max(call.arguments[0], call.arguments[1]) > kMemoryBytes
                    ? 0
                    : allocate(world, call.arguments[0] * call.arguments[1], call.stack);
       }},
      {"free", release},
      {"exit",
       [](World& world, const Call& call) -> uint64_t {
         return world.exit_status.emplace(static_cast<int>(call.arguments[0]));
       }},
      {"abort", [](World& /*world*/, const Call& /*call*/) -> uint64_t {
         throw Fault("the program called abort");
       }}};
  return table;
}

}  // namespace

World::World(const Program& program, std::function<void(std::string_view)> print)
    : print(std::move(print)),
      heap_end(program.data_end),
      memory_(static_cast<char*>(std::calloc(kMemoryBytes + 1, 1)), std::free) {
  if (!memory_) throw Fault("there is no room for the simulator's memory");
  for (const auto& [address, piece] : program.data)
    std::ranges::copy(piece, bytes(address, piece.size()).begin());
}

std::span<char> World::bytes(uint64_t address, uint64_t count) {
  if (address > kMemoryBytes || count > kMemoryBytes - address)
    throw Fault(formatted("there is no memory at {:#x}", address));
  return {memory_.get() + address, count};
}

std::string_view World::text_at(uint64_t address) { return bytes(address, 1).data(); }

bool is_in_library(std::string_view name) { return functions().contains(name); }

uint64_t call_library(std::string_view name, World& world, const Call& call) {
  return functions().at(name)(world, call);
}

}  // namespace hone::simulate
