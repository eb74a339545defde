#include <algorithm>

#include "machine/language/values.h"

namespace hone::machine {
namespace {

using term::kMaxWidth;
using term::Op;

struct Binary {
  Op op;
  bool swaps = false;
  bool negates = false;
};

Number of_numbers(const Syntax& syntax, Number a, Number b) {
  constexpr Number kLimit = Number{1} << kMaxWidth;
  const std::string_view sign = syntax.text;
  const bool shifts = sign == "<<" || sign == ">>";
  if ((shifts && (b < 0 || b > Number{kMaxWidth})) || ((sign == "/" || sign == "%") && b == 0))
    reject(syntax.at, "'{}' has no result with {}", sign, b);
  const auto times = [&](Number factor) {
    Number product = 0;
    return __builtin_mul_overflow(a, factor, &product) ? 2 * kLimit : product;
  };
  const Number shift = shifts ? b : 0;
  const Number divisor = b == 0 ? 1 : b;
  const std::map<std::string_view, Number> results = {
      {"+", a + b},       {"-", a - b},       {"*", times(b)},
      {"/", a / divisor}, {"%", a % divisor}, {"&", a & b},
      {"|", a | b},       {"^", a ^ b},       {"<<", times(Number{1} << shift)},
      {">>", a >> shift}, {"==", a == b},     {"!=", a != b},
      {"<=", a <= b},     {"<", a < b},       {">=", a >= b},
      {">", a > b}};
  if (!results.contains(sign)) reject(syntax.at, "'{}' needs a value with a width", sign);
  const Number result = results.at(sign);
  if (result > kLimit || result < -kLimit) reject(syntax.at, "the result has more than 64 bits");
  return result;
}

// Any amount is allowed. One beyond the width shifts everything out.
Term shift_amount(Recorder& recorder, const Value& value, unsigned width) {
  term::Builder& terms = recorder.terms();
  const Term amount = recorder.word(value, value.width() == 0 ? kMaxWidth : 0);
  const Term resized = terms.extend(Op::ZExt, amount, width);
  if (terms.width(amount) <= width) return resized;
  return terms.choose(terms.with_constant(Op::Below, amount, term::ones(width)), resized,
                      terms.constant(width, term::ones(width)));
}

template <class Combine>
Bits word_by_word(Recorder& recorder, const Value& left, const Value& right, Combine combine) {
  const unsigned width = left.width() != 0 ? left.width() : right.width();
  Bits result = {recorder.words(recorder.read(left, width)), width};
  const std::vector<Term> others = recorder.words(recorder.read(right, width));
  std::ranges::transform(result.pieces, others, result.pieces.begin(), combine);
  return result;
}

Bits binary(Recorder& recorder, const Syntax& syntax, const Value& left, const Value& right) {
  static const std::map<std::string_view, Binary> table = {{"+", {Op::Add}},
                                                           {"-", {Op::Sub}},
                                                           {"*", {Op::Mul}},
                                                           {"&", {Op::And}},
                                                           {"|", {Op::Or}},
                                                           {"^", {Op::Xor}},
                                                           {"<<", {Op::Shl}},
                                                           {">>", {Op::LShr}},
                                                           {">>s", {Op::AShr}},
                                                           {"==", {Op::Equal}},
                                                           {"<u", {Op::Below}},
                                                           {"!=", {Op::Equal, false, true}},
                                                           {">u", {Op::Below, true}},
                                                           {">=u", {Op::Below, false, true}},
                                                           {"<s", {Op::Less}},
                                                           {"<=u", {Op::Below, true, true}},
                                                           {">s", {Op::Less, true}},
                                                           {">=s", {Op::Less, false, true}},
                                                           {"<=s", {Op::Less, true, true}}};
  if (!table.contains(syntax.text)) {
    reject(syntax.at, "'{0}' is for plain numbers{1}", syntax.text,
           syntax.text == "/" || syntax.text == "%" ? "" : "; add u or s, as in '<u'");
  }
  const Binary how = table.at(syntax.text);
  term::Builder& terms = recorder.terms();
  const auto apply = [&](Term a, Term b) {
    return how.swaps ? terms.apply(how.op, b, a) : terms.apply(how.op, a, b);
  };
  if (how.op >= Op::Shl && how.op <= Op::AShr) {
    const Term shifted = recorder.word(left);
    return recorder.whole(apply(shifted, shift_amount(recorder, right, left.width())));
  }
  if (how.op < Op::And || how.op > Op::Equal) recorder.word(left.width() != 0 ? left : right);
  Bits result = word_by_word(recorder, left, right, apply);
  if (how.op < Op::Equal) return result;
  Term holds = terms.truth(true);
  for (const Term word : result.pieces) holds = terms.both(holds, word);
  return recorder.whole(how.negates ? terms.negate(holds) : holds);
}

Value unary(Recorder& recorder, const Syntax& syntax, const Value& operand) {
  if (const Number* number = operand.number()) {
    if (syntax.text == "!") return {Number{*number == 0 ? 1 : 0}, &syntax.at};
    return {syntax.text == "-" ? -*number : ~*number, &syntax.at};
  }
  if (syntax.text == "!") recorder.read(operand, 1);
  const bool negates = syntax.text == "-";
  return {binary(recorder, {.at = syntax.at, .text = negates ? "-" : "^"},
                 {Number{negates ? 0 : -1}, &syntax.at}, operand),
          &syntax.at};
}

}  // namespace

Value operate(Recorder& recorder, const Syntax& syntax, const std::vector<Value>& operands) {
  const Value& first = operands[0];
  if (operands.size() == 1) return unary(recorder, syntax, first);
  if (operands.size() == 3) {
    const Term condition = recorder.word(first, 1);
    const auto choose = [&](Term a, Term b) { return recorder.terms().choose(condition, a, b); };
    return {word_by_word(recorder, operands[1], operands[2], choose), &syntax.at};
  }
  if (syntax.text == "[") {
    return call_builtin(recorder, {.at = syntax.at, .text = "lane"},
                        {first, {Number{1}, &syntax.at}, operands[1]});
  }
  const Number* left = first.number();
  const Number* right = operands[1].number();
  if (left != nullptr && right != nullptr) return {of_numbers(syntax, *left, *right), &syntax.at};
  return {binary(recorder, syntax, first, operands[1]), &syntax.at};
}

}  // namespace hone::machine
