// Which symbols of the two files name the same thing.
#include <algorithm>
#include <regex>

#include "prove/start.h"

namespace hone::prove {
namespace {

using machine::kNoSymbol;
using machine::Symbol;
using term::kMaxWidth;
using term::Op;

constexpr int kMaxNesting = 4;

// A function's static variable is `f.count` to clang and `count.0` to gcc.
std::string plain_name(const machine::Listing& listing, const Symbol& symbol) {
  const auto stripped = [](const Symbol& each) {
    static const std::regex decorated(R"(([^.]+)\.\d+|[^.]+\.([^.]+))");
    std::smatch parts;
    if (each.is_global || !each.is_defined || each.line ||
        !std::regex_match(each.name, parts, decorated))
      return each.name;
    return "." + parts.str(1) + parts.str(2);
  };
  const std::string name = stripped(symbol);
  const bool is_alone =
      name == symbol.name || std::ranges::count(listing.symbols, name, stripped) == 1;
  return is_alone ? name : symbol.name;
}

// What the other file has under the same name, unless each of them means its own.
const Symbol* counterpart(const machine::Listing& listing, const Symbol& symbol,
                          const machine::Listing& others) {
  if (symbol.name.starts_with(".L")) return nullptr;
  const std::string name = plain_name(listing, symbol);
  const auto found = std::ranges::find_if(others.symbols, [&](const Symbol& other) {
    return other.name == symbol.name ||
           (name.starts_with('.') && other.name.contains(name.substr(1)) &&
            plain_name(others, other) == name);
  });
  return found == others.symbols.end() ? nullptr : &*found;
}

bool is_private(const Symbol& symbol) { return symbol.is_defined && !symbol.is_global; }

}  // namespace

std::string Start::contents_of(size_t version, uint32_t index, int depth) {
  const Symbol& symbol = task.versions[version].listing->symbols[index];
  const std::string bytes = symbol.constant.value_or(symbol.initial.value_or(""));
  std::string text = bytes.substr(0, bytes.find_last_not_of('\0') + 1);
  text.insert(0, std::to_string(text.size()) + " ");
  for (const machine::Patch& patch : symbol.patches) {
    const auto part = [&](uint32_t other) -> int64_t {
      if (other == kNoSymbol || other == index) return other == index ? -1 : -2;
      return address_of(version, other, depth + 1);
    };
    const int64_t added = part(patch.value.symbol);
    text += formatted(" {} {} {} {} {}", patch.offset, patch.bytes, patch.value.value, added,
                      part(patch.minus));
  }
  return text;
}

// Constants without a global name are the same if they hold the same.
std::string Start::key_of(size_t version, uint32_t index, int depth) {
  const machine::Listing& listing = *task.versions[version].listing;
  const Symbol& symbol = listing.symbols[index];
  const bool is_label = symbol.line && !symbol.is_function && !symbol.is_global;
  if (is_label || (symbol.constant && depth > kMaxNesting))
    return formatted("own {} {}", version, index);
  if (!symbol.constant)
    return (is_private(symbol) ? "private " : "public ") + plain_name(listing, symbol);
  return formatted("constant {} {} {}", symbol.is_global ? symbol.name : "", symbol.size,
                   contents_of(version, index, depth));
}

// Both files define it, so the replacement's file brings its own.
void Start::compare_definitions(const Object& object, int depth) {
  const auto& [first, second] = object.symbols;
  if (first == nullptr || second == nullptr || !first->is_defined || !second->is_defined ||
      first->constant)
    return;
  const auto contents = [&](size_t version) {
    return contents_of(
        version, object.symbols[version] - task.versions[version].listing->symbols.data(), depth);
  };
  if (first->line || second->line) {
    const bool is_itself =
        first->line == task.versions[0].entry && second->line == task.versions[1].entry;
    if (!first->is_global && !is_itself)
      doubt = formatted("each file has its own function {}, whose address is used", first->name);
  } else if (first->size > second->size) {
    doubt = formatted("the second file's {} is smaller", first->name);
  } else if (const std::string held = contents(0); held != contents(1)) {
    doubt = formatted(
        "the files give {} different values to start with; if it never changes, make it constant",
        first->name);
  }
}

Term Start::address_of(size_t version, uint32_t index, int depth) {
  if (addresses[version].contains(index)) return addresses[version][index];
  if (task.is_region) return addresses[0][index] = addresses[1][index] = terms.variable(kMaxWidth);
  const machine::Listing& listing = *task.versions[version].listing;
  const machine::Listing& others = *task.versions[1 - version].listing;
  const Symbol& symbol = listing.symbols[index];
  const Symbol* namesake = counterpart(listing, symbol, others);
  // A replacement may name what the original's file defines.
  if (version == 1 && !symbol.is_defined && namesake != nullptr && namesake->is_defined)
    return addresses[1][index] = address_of(0, namesake - others.symbols.data());
  std::string key = key_of(version, index, depth);
  if (addresses[version].contains(index)) return addresses[version][index];
  while (by_key_.contains(key) && objects[by_key_[key]].symbols[version] != nullptr) key += '\'';
  const auto shared = by_key_.find(key);
  if (shared != by_key_.end() &&
      (!symbol.constant || symbol.alignment == objects[shared->second].alignment)) {
    objects[shared->second].symbols[version] = &symbol;
    addresses[version][index] = shared->second;
    compare_definitions(objects[shared->second], depth);
    return shared->second;
  }
  Object object = {{}, symbol.size, symbol.alignment};
  object.symbols[version] = &symbol;
  const bool is_replaced = version == 0 && namesake != nullptr && namesake->is_defined &&
                           !symbol.constant && !namesake->constant &&
                           is_private(symbol) == is_private(*namesake);
  if (is_replaced)
    object = {object.symbols, std::max(symbol.size, namesake->size), namesake->alignment};
  const Term address = aligned(object.alignment, next_address_);
  next_address_ += (object.size + (2 * kMaxAlignment)) & -kMaxAlignment;
  if (shared != by_key_.end()) twins.push_back(terms.equal(address, shared->second));
  by_key_.emplace(key, address);
  objects.emplace(address, object);
  return addresses[version][index] = address;
}

Term Start::integer(size_t version, machine::Operand operand, unsigned width) {
  if (operand.symbol == kNoSymbol) return terms.constant(width, operand.value);
  const Term sum = terms.with_constant(Op::Add, address_of(version, operand.symbol), operand.value);
  if (width == kMaxWidth) return sum;
  const Term narrow = terms.extract(sum, 0, width);
  if (task.is_region) return narrow;
  // The linker refuses an address that does not fit.
  given.push_back(terms.with_constant(Op::Below, sum, uint64_t{1} << width));
  terms.equate(terms.extend(Op::ZExt, narrow, kMaxWidth), sum);
  return narrow;
}

}  // namespace hone::prove
