#include <bit>
#include <ranges>

#include "machine/language/meaning.h"
#include "machine/language/values.h"

namespace hone::machine {
namespace {

using term::Division;
using term::kMaxWidth;
using term::Op;
using term::Real;
using Arguments = const std::vector<Value>&;

struct Builtin {
  size_t count;  // 0 for one or more.
  std::function<decltype(Value::is)(Recorder&, Arguments)> meaning;
};

Builtin extension(Op op) {
  return {2, [op](Recorder& recorder, Arguments arguments) {
            const Value& value = arguments[0];
            const unsigned width = amount(arguments[1], std::max(1U, value.width()), kMaxBits);
            Bits bits = recorder.read(value, value.width() == 0 ? width : 0);
            term::Builder& terms = recorder.terms();
            const Term fill = op == Op::SExt ? terms.sign(bits.pieces.back()) : terms.truth(false);
            bits.pieces = recorder.words(bits);
            const unsigned start = (bits.pieces.size() - 1) * kMaxWidth;
            bits.pieces.back() =
                terms.extend(op, bits.pieces.back(), std::min(kMaxWidth, width - start));
            for (unsigned low = start + kMaxWidth; low < width; low += kMaxWidth)
              bits.pieces.push_back(terms.extend(Op::SExt, fill, std::min(kMaxWidth, width - low)));
            bits.width = width;
            return bits;
          }};
}

Bits bits_of(Recorder& recorder, Arguments arguments) {
  const Bits whole = recorder.read(arguments[0]);
  const unsigned low = arguments.size() == 3 ? amount(arguments[1], 0, whole.width - 1) : 0;
  return recorder.slice(whole, low, amount(arguments.back(), 1, whole.width - low));
}

Bits lane(Recorder& recorder, Arguments arguments) {
  const Bits whole = recorder.read(arguments[0]);
  const unsigned width = amount(arguments[1], 1, whole.width);
  const unsigned count = whole.width / width;
  const Value& index = arguments[2];
  if (index.number()) return recorder.slice(whole, width * amount(index, 0, count - 1), width);
  term::Builder& terms = recorder.terms();
  const Term chosen = recorder.word(index);
  if (terms.possible(chosen) >= count) reject(*index.at, "this may be beyond the {} lanes", count);
  Bits result = {{}, width};
  if (whole.width <= kMaxWidth) {
    const Term shift =
        terms.with_constant(Op::Mul, terms.extend(Op::ZExt, chosen, whole.width), width);
    const Term moved = terms.apply(Op::LShr, recorder.cut(whole, 0, whole.width), shift);
    return recorder.whole(terms.extract(moved, 0, width));
  }
  for (unsigned low = 0; low < width; low += kMaxWidth) {
    std::vector<Term> entries(count);
    for (unsigned at = 0; at < count; ++at)
      entries[at] = recorder.cut(whole, (at * width) + low, std::min(kMaxWidth, width - low));
    result.pieces.push_back(terms.select(chosen, entries));
  }
  return result;
}

Bits join(Recorder& recorder, Arguments arguments) {
  Bits result;
  for (size_t at = arguments.size(); at-- > 0;) {
    const Bits part = recorder.read(arguments[at]);
    std::ranges::copy(part.pieces, std::back_inserter(result.pieces));
    result.width += part.width;
    if (result.width > kMaxBits)
      reject(*arguments[at].at, "the whole has more than {} bits", kMaxBits);
  }
  return result;
}

InMemory memory(Recorder& recorder, Arguments arguments) {
  const unsigned width = amount(arguments[1], 8, kMaxBits);
  if (width % 8 != 0) reject(*arguments[1].at, "memory comes in whole bytes");
  return {recorder.word(arguments[0], kMaxWidth), width};
}

// The operands have one width, which is also the result's unless `width` is given.
term::Node node_of(Recorder& recorder, Op op, std::span<const Value> operands, unsigned width) {
  unsigned from = 0;
  for (const Value& operand : operands) from = from != 0 ? from : operand.width();
  term::Node node = {op, static_cast<uint8_t>(width != 0 ? width : from)};
  for (const Value& operand : operands) node.slots[node.count++] = recorder.word(operand, from);
  return node;
}

Builtin primitive(Op op, size_t count, Division kind = {}) {
  return {count, [=](Recorder& recorder, Arguments arguments) {
            const bool is_truth =
                (op >= Op::Equal && op < Op::Choose) || kind == Division::SignedFails;
            term::Node node = node_of(recorder, op, arguments, is_truth ? 1 : 0);
            node.value = static_cast<uint64_t>(kind);
            return recorder.whole(recorder.terms().make(node));
          }};
}

Builtin floating(Real real, size_t count) {
  return {count, [=](Recorder& recorder, Arguments arguments) {
            const bool converts = real >= Real::Resize;
            term::Node node =
                node_of(recorder, Op::Float, std::span(arguments).first(converts ? 1 : count),
                        converts ? amount(arguments[1], 32, kMaxWidth) : 0);
            if (node.width % 32 != 0 || recorder.terms().width(node.slots[0]) % 32 != 0)
              reject(*arguments[0].at, "floating point works on 32 or 64 bits");
            node.value = static_cast<uint64_t>(real);
            return recorder.whole(recorder.terms().make(node));
          }};
}

const std::map<std::string_view, Builtin>& builtins() {
  static const std::map<std::string_view, Builtin> table = {
      {"width", {1, [](Recorder&, Arguments arguments) { return Number{arguments[0].width()}; }}},
      {"zext", extension(Op::ZExt)},
      {"sext", extension(Op::SExt)},
      {"low", {2, bits_of}},
      {"bits", {3, bits_of}},
      {"lane", {3, lane}},
      {"join", {0, join}},
      {"mem", {2, memory}},
      {"popcount", primitive(Op::Popcount, 1)},
      {"leading_zeros", primitive(Op::LeadingZeros, 1)},
      {"trailing_zeros", primitive(Op::TrailingZeros, 1)},
      {"deposit", primitive(Op::Deposit, 2)},
      {"gather", primitive(Op::Gather, 2)},
      {"high_product", primitive(Op::MulHigh, 2)},
      {"signed_high_product", primitive(Op::MulHighSigned, 2)},
      {"quotient", primitive(Op::LongDivide, 3, Division::Quotient)},
      {"remainder", primitive(Op::LongDivide, 3, Division::Rest)},
      {"signed_quotient", primitive(Op::LongDivide, 3, Division::SignedQuotient)},
      {"signed_remainder", primitive(Op::LongDivide, 3, Division::SignedRest)},
      {"signed_division_fails", primitive(Op::LongDivide, 3, Division::SignedFails)},
      {"fadd", floating(Real::Add, 2)},
      {"fsub", floating(Real::Sub, 2)},
      {"fmul", floating(Real::Mul, 2)},
      {"fdiv", floating(Real::Div, 2)},
      {"fsqrt", floating(Real::Sqrt, 1)},
      {"fma", floating(Real::Fma, 3)},
      {"fnearest", floating(Real::Nearest, 1)},
      {"ffloor", floating(Real::Floor, 1)},
      {"fceiling", floating(Real::Ceiling, 1)},
      {"ftruncate", floating(Real::Truncate, 1)},
      {"fresize", floating(Real::Resize, 2)},
      {"from_signed", floating(Real::FromSigned, 2)},
      {"to_signed", floating(Real::ToSigned, 2)}};
  return table;
}

}  // namespace

bool is_builtin(std::string_view name) { return builtins().contains(name); }

Value call_builtin(Recorder& recorder, const Syntax& name, const std::vector<Value>& arguments) {
  const Builtin& builtin = builtins().at(name.text);
  if (arguments.empty() || (builtin.count != 0 && arguments.size() != builtin.count)) {
    reject(name.at, "'{}' takes {} values, not {}", name.text, std::max<size_t>(1, builtin.count),
           arguments.size());
  }
  return {builtin.meaning(recorder, arguments), &name.at};
}

}  // namespace hone::machine
