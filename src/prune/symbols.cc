#include "prune/symbols.h"

namespace hone::prune {

using namespace llvm;

namespace {

constexpr Wide kLargest = Wide{1} << 60;
constexpr Wide kLargestInput = Wide{1} << 56;
constexpr Wide kLargestFactor = Wide{1} << 30;
constexpr Wide kTypicalInput = 32;
// A test that typical inputs miss by more than this is not worth a copy of the loop.
constexpr Wide kTypicalSlack = 4096;

// Operations that LLVM has no opcode for.
constexpr unsigned kLesser = Instruction::OtherOpsEnd;
constexpr unsigned kGreater = kLesser + 1;

Wide size_of(const Symbol& symbol) { return std::max(-symbol.least, symbol.most); }

Symbol with_needs_of(Symbol result, const Symbol& other) {
  if (!result.is_known || !other.is_known) return {};
  for (const Need& need : other.needs) {
    if (!is_contained(result.needs, need)) result.needs.push_back(need);
  }
  return result;
}

}  // namespace

Symbols::Symbols(Instruction& place)
    : builder_(place.getContext(), ConstantFolder(),
               IRBuilderCallbackInserter([this](Instruction* made) { made_.emplace_back(made); })) {
  builder_.SetInsertPoint(&place);
}

Symbols::~Symbols() {
  for (Value* made : reverse(made_)) {
    if (made && made->use_empty()) llvm::cast<Instruction>(made)->eraseFromParent();
  }
}

Symbol Symbols::constant(Wide value) {
  if (value < -kLargest || value > kLargest) return {};
  return {true, nullptr, value, value, value, value};
}

Symbol Symbols::given(Symbol result, const Symbol& lesser, const Symbol& greater, Wide gap) {
  result = with_needs_of(with_needs_of(std::move(result), lesser), greater);
  if (!result.is_known || lesser.most + gap <= greater.least) return result;
  const Wide distance = gap + lesser.offset - greater.offset;
  if (lesser.base == greater.base) return distance <= 0 ? result : Symbol();
  if (lesser.least + gap > greater.most || lesser.typical + gap > greater.typical + kTypicalSlack)
    return {};
  return with_needs_of(
      std::move(result),
      {.is_known = true, .needs = {{lesser.base, greater.base, static_cast<int64_t>(distance)}}});
}

Symbol Symbols::given_limit(Symbol result, const Symbol& limited, Wide limit, bool is_upper) {
  if (is_upper) return given(std::move(result), limited, constant(std::min(limit, kLargest)));
  return given(std::move(result), constant(std::max(limit, -kLargest)), limited);
}

Symbol Symbols::fit(const Symbol& symbol, Wide limit) {
  if (symbol.offset < -limit || symbol.offset > limit) return {};
  Symbol result = given_limit(given_limit(symbol, symbol, limit, true), symbol, -limit, false);
  result.least = std::max(result.least, -limit);
  result.most = std::min(result.most, limit);
  return result;
}

Value* Symbols::compute(unsigned opcode, Value* left, Value* right) {
  Value*& result = computed_[{opcode, left, right}];
  if (result) return result;
  if (opcode == Instruction::Freeze) {
    result = isGuaranteedNotToBeUndefOrPoison(left) ? left : builder_.CreateFreeze(left);
  } else if (opcode == Instruction::ExtractValue) {
    result = builder_.CreateExtractValue(left, 0);
  } else if (Instruction::isCast(opcode)) {
    result =
        builder_.CreateCast(static_cast<Instruction::CastOps>(opcode), left, builder_.getInt64Ty());
  } else if (opcode >= kLesser) {
    result = builder_.CreateSelect(
        builder_.CreateICmp(opcode == kLesser ? CmpInst::ICMP_SLT : CmpInst::ICMP_SGT, left, right),
        left, right);
  } else {
    result = builder_.CreateBinOp(static_cast<Instruction::BinaryOps>(opcode), left, right);
  }
  return result;
}

Symbol Symbols::input(Value& value, bool is_signed) {
  if (isa<WithOverflowInst>(value))
    return input(*compute(Instruction::ExtractValue, &value, nullptr), is_signed);
  if (!value.getType()->isIntOrPtrTy() || value.getType()->getScalarSizeInBits() > 64) return {};
  const bool is_pointer = value.getType()->isPointerTy();
  Value* frozen = compute(Instruction::Freeze, &value, nullptr);
  const unsigned extension = is_signed ? Instruction::SExt : Instruction::ZExt;
  Value* base = compute(is_pointer ? unsigned{Instruction::PtrToInt} : extension, frozen, nullptr);
  if (const auto* known = dyn_cast<ConstantInt>(base))
    return is_signed || !known->isNegative() ? constant(known->getSExtValue()) : Symbol();
  const unsigned width = is_pointer ? 64 : value.getType()->getIntegerBitWidth();
  if (width < 64 && highest(width, false) < kLargestInput)
    return {true,
            base,
            0,
            lowest(width, is_signed),
            highest(width, is_signed),
            std::min(kTypicalInput, highest(width, is_signed))};
  const Wide least = is_signed && !is_pointer ? -kLargestInput : 0;
  return {true,
          base,
          0,
          least,
          kLargestInput - 1,
          kTypicalInput,
          {{nullptr, base, static_cast<int64_t>(least)},
           {base, nullptr, static_cast<int64_t>(1 - kLargestInput)}}};
}

Value* Symbols::whole(const Symbol& symbol) {
  if (!symbol.base) return number(symbol.offset);
  return symbol.offset == 0 ? symbol.base
                            : compute(Instruction::Add, symbol.base, number(symbol.offset));
}

Symbol Symbols::add(const Symbol& left, const Symbol& right) {
  if (!left.is_known || !right.is_known) return {};
  Value* base = left.base ? left.base : right.base;
  if (left.base && right.base) base = compute(Instruction::Add, left.base, right.base);
  const Symbol sum = {true,
                      base,
                      left.offset + right.offset,
                      left.least + right.least,
                      left.most + right.most,
                      left.typical + right.typical,
                      left.needs};
  return fit(with_needs_of(sum, right), kLargest);
}

Symbol Symbols::multiply(Symbol left, Symbol right) {
  if (!left.base) std::swap(left, right);
  if (size_of(left) * size_of(right) > kLargest || !right.base) {
    if (size_of(left) < size_of(right) && right.base) std::swap(left, right);
    if (right.base) right = fit(right, kLargestFactor);
    left = fit(left, kLargest / std::max(size_of(right), Wide{1}));
  }
  if (!left.is_known || !right.is_known) return {};
  Symbol product = with_needs_of(left, right);
  std::tie(product.least, product.most) =
      std::minmax({left.least * right.least, left.least * right.most, left.most * right.least,
                   left.most * right.most});
  product.typical = left.typical * right.typical;
  product.offset = right.base ? 0 : left.offset * right.offset;
  if (right.base) {
    product.base = compute(Instruction::Mul, whole(left), whole(right));
  } else if (right.offset == 0) {
    product.base = nullptr;
  } else if (left.base && right.offset != 1) {
    product.base = compute(Instruction::Mul, left.base, number(right.offset));
  }
  return product;
}

Symbol Symbols::extreme(const Symbol& left, const Symbol& right, bool is_greater) {
  if (!left.is_known || !right.is_known) return {};
  const bool is_alike = left.base == right.base;
  if (is_alike ? left.offset >= right.offset : left.least >= right.most)
    return is_greater ? with_needs_of(left, right) : with_needs_of(right, left);
  if (is_alike || right.least >= left.most) return extreme(right, left, is_greater);
  const auto pick = [&](Wide one, Wide two) {
    return is_greater ? std::max(one, two) : std::min(one, two);
  };
  return with_needs_of({true, compute(is_greater ? kGreater : kLesser, whole(left), whole(right)),
                        0, pick(left.least, right.least), pick(left.most, right.most),
                        pick(left.typical, right.typical), left.needs},
                       right);
}

Symbol Symbols::divide(const Symbol& dividend, Wide divisor, bool shifts) {
  if (!dividend.is_known || divisor > kLargest) return {};
  const unsigned bits = Log2_64(divisor);
  const auto part = [&](Wide value) { return shifts ? value >> bits : value / divisor; };
  if (!dividend.base) return with_needs_of(constant(part(dividend.offset)), dividend);
  Value* base = compute(shifts ? Instruction::AShr : Instruction::SDiv, whole(dividend),
                        number(shifts ? bits : divisor));
  return {true,          base, 0, part(dividend.least), part(dividend.most), part(dividend.typical),
          dividend.needs};
}

// A bound below zero, of a value without a sign, is one of a check that is never reached.
Symbol Symbols::within(const Symbol& lesser, Value& limit, Wide gap) {
  Symbol greater = input(limit, false);
  if (greater.needs.empty() || lesser.base == greater.base)
    return given(constant(0), lesser, greater, gap);
  if (lesser.typical + gap > greater.typical + kTypicalSlack) return {};
  greater.needs = {{lesser.base, greater.base, static_cast<int64_t>(lesser.offset + gap), false}};
  return with_needs_of(with_needs_of(constant(0), lesser), greater);
}

// Constant limits on both sides of a value are one comparison.
size_t Symbols::cost(const Needs& needs) {
  DenseSet<std::pair<Value*, Value*>> pairs;
  for (const Need& need : needs)
    pairs.insert(need.left ? std::pair(need.left, need.right) : std::pair(need.right, need.left));
  return pairs.size();
}

Value* Symbols::test(const Needs& needs) {
  MapVector<std::tuple<Value*, Value*, unsigned>, int64_t> strongest;
  for (const auto& [left, right, gap, is_signed] : needs) {
    const unsigned predicate = is_signed ? CmpInst::ICMP_SLE : CmpInst::ICMP_ULE;
    int64_t& known = strongest.try_emplace({left, right, predicate}, gap).first->second;
    known = std::max(known, gap);
  }
  Value* all = builder_.getTrue();
  for (const auto& [comparison, gap] : strongest) {
    const auto [left, right, predicate] = comparison;
    Value* lesser = right ? whole({.base = left, .offset = gap}) : left;
    all = builder_.CreateAnd(builder_.CreateICmp(static_cast<CmpInst::Predicate>(predicate), lesser,
                                                 right ? right : number(-gap)),
                             all);
  }
  return all;
}

}  // namespace hone::prune
