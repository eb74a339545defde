#include "programs.h"

#include "support/format.h"
#include "support/random.h"

namespace hone::test {

using namespace llvm;

namespace {

constexpr size_t kVariables = 5;
constexpr int kStatements = 22;

class Writer {
 public:
  Writer(Module& module, uint64_t seed)
      : seed_(seed),
        random_(seed),
        width_(random_.pick(std::array{4, 4, 6, 6, 3})),
        builder_(module.getContext()),
        type_(builder_.getIntNTy(width_)),
        flags_(random_.pick(std::array{0.0, 0.15, 0.5})) {
    module.setDataLayout(formatted("p:{}:8", width_));
    const SmallVector<Type*> inputs(kInputBits / width_, type_);
    function_ = Function::Create(FunctionType::get(builder_.getVoidTy(), inputs, false),
                                 GlobalValue::ExternalLinkage, "program", module);
    note_ = module.getOrInsertFunction("note", type_, type_);
    fail_ = module.getOrInsertFunction("fail", builder_.getVoidTy(), builder_.getInt32Ty());
    cast<Function>(fail_.getCallee())->setDoesNotReturn();
  }

  Function& run() {
    builder_.SetInsertPoint(block());
    for (size_t at = 0; at < kVariables; ++at) {
      variables_.push_back(builder_.CreateAlloca(type_));
      builder_.CreateStore(at < function_->arg_size() ? function_->getArg(at) : number(random_),
                           variables_.back());
    }
    while (statements_ < kStatements) statement(0, nullptr);
    builder_.CreateRetVoid();
    return *function_;
  }

 private:
  BasicBlock* block() { return BasicBlock::Create(builder_.getContext(), "", function_); }
  Value* load(Value* variable) { return builder_.CreateLoad(type_, variable); }

  Value* number(Random& random) {
    const uint64_t half = uint64_t{1} << (width_ - 1);
    const std::array<uint64_t, 10> values = {
        0, 0, 1, 1, 2, 3, ~uint64_t{0}, half, half - 1, random.next()};
    return builder_.getInt(APInt(64, random.pick(values)).trunc(width_));
  }

  Value* flagged(Value* value, Random& random) const {
    auto* instruction = dyn_cast<Instruction>(value);
    const bool first = random.chance(flags_);
    const bool second = random.chance(flags_);
    if (isa_and_nonnull<OverflowingBinaryOperator, TruncInst>(instruction) &&
        instruction->use_empty()) {
      instruction->setHasNoUnsignedWrap(first);
      instruction->setHasNoSignedWrap(second);
    } else if (instruction && first && second) {
      if (isa<PossiblyExactOperator>(instruction)) instruction->setIsExact();
      if (isa<ZExtInst>(instruction)) instruction->setNonNeg();
      if (auto* either = dyn_cast<PossiblyDisjointInst>(instruction)) either->setIsDisjoint(true);
      if (auto* comparison = dyn_cast<ICmpInst>(instruction)) comparison->setSameSign();
    }
    return value;
  }

  Value* operation(Value* left, Value* right, Random& random) {
    using enum Instruction::BinaryOps;
    const auto opcode =
        random.pick(std::array{Add,  Add,  Add,  Add,  Add,  Sub,  Sub,  Sub, Mul, Shl,
                               LShr, LShr, AShr, UDiv, URem, SDiv, SRem, And, Or,  Xor});
    if (Instruction::isIntDivRem(opcode) && (isa<Constant>(right) || random.chance(0.5)))
      right = ConstantInt::get(right->getType(), 2 + random.below(2));
    return flagged(builder_.CreateBinOp(opcode, left, right), random);
  }

  Value* widened(Value* value, Random& random) {
    Type* wide = builder_.getIntNTy(width_ + 2);
    return flagged(
        random.chance(0.6) ? builder_.CreateZExt(value, wide) : builder_.CreateSExt(value, wide),
        random);
  }

  Value* rare_expression(Value* left, Value* right, Random& random, int depth) {
    using namespace Intrinsic;
    switch (random.below(7)) {
      case 0:
        return builder_.CreateBinaryIntrinsic(
            random.pick(std::array{umin, umax, smin, smax, usub_sat, uadd_sat}), left, right);
      case 1:
        return builder_.CreateBinaryIntrinsic(Intrinsic::abs, left,
                                              builder_.getInt1(random.chance(flags_)));
      case 2:
        return builder_.CreateFreeze(left);
      case 3: {
        Value* wide = widened(left, random);
        return flagged(builder_.CreateTrunc(operation(wide, widened(right, random), random), type_),
                       random);
      }
      case 4: {
        const auto flags =
            random.pick(std::array{GEPNoWrapFlags::none(), GEPNoWrapFlags::noUnsignedWrap(),
                                   GEPNoWrapFlags::noUnsignedSignedWrap()});
        Type* element = ArrayType::get(builder_.getInt8Ty(), 1 + random.below(3));
        Value* base = builder_.CreateIntToPtr(load(random.pick(variables_)), builder_.getPtrTy());
        return builder_.CreatePtrToInt(builder_.CreateGEP(element, base, right, "", flags), type_);
      }
      default:
        return builder_.CreateSelect(condition(random, depth - 1), left, right);
    }
  }

  Value* expression(Random& random, int depth) {
    if (depth <= 0 || random.chance(0.45)) return load(random.pick(variables_));
    Value* left = expression(random, depth - 1);
    Value* right = random.chance(0.55) ? number(random) : expression(random, depth - 1);
    return random.chance(0.75) ? operation(left, right, random)
                               : rare_expression(left, right, random, depth);
  }

  // A few shapes come again and again, so that conditions bear on each other.
  Value* familiar(Random& random, int depth) {
    Random shape(combine(seed_, random.below(7)));
    Value* value = expression(shape, depth);
    return random.chance(0.8) ? value : flagged(builder_.CreateAdd(value, number(random)), random);
  }

  Value* comparison(Value* left, Value* right, Random& random) {
    using enum CmpInst::Predicate;
    const auto predicate = random.pick(std::array{ICMP_ULT, ICMP_ULT, ICMP_ULE, ICMP_UGT, ICMP_UGE,
                                                  ICMP_SLT, ICMP_SLE, ICMP_SGT, ICMP_NE, ICMP_EQ});
    return flagged(builder_.CreateICmp(predicate, left, right), random);
  }

  Value* condition(Random& random, int depth) {
    if (depth > 0 && random.chance(0.15)) {
      Value* left = condition(random, depth - 1);
      Value* right = condition(random, depth - 1);
      const auto opcode = random.chance(0.5) ? Instruction::And : Instruction::Or;
      return random.chance(0.5) ? builder_.CreateBinOp(opcode, left, right)
                                : builder_.CreateLogicalOp(opcode, left, right);
    }
    Value* left = familiar(random, depth);
    if (random.chance(0.03))
      return flagged(builder_.CreateTrunc(left, builder_.getInt1Ty()), random);
    return comparison(left, random.chance(0.3) ? number(random) : familiar(random, depth), random);
  }

  void check(Value* holds) {
    BasicBlock* failure = block();
    BasicBlock* next = block();
    const bool is_denied = random_.chance(0.5);
    builder_.CreateCondBr(holds, is_denied ? failure : next, is_denied ? next : failure);
    builder_.SetInsertPoint(failure);
    builder_.CreateCall(fail_, {builder_.getInt32(statements_)});
    builder_.CreateUnreachable();
    builder_.SetInsertPoint(next);
  }

  void checked_arithmetic() {
    using namespace Intrinsic;
    const ID id = random_.pick(
        std::array{uadd_with_overflow, sadd_with_overflow, sadd_with_overflow, usub_with_overflow,
                   ssub_with_overflow, umul_with_overflow, smul_with_overflow});
    Value* left = familiar(random_, 1);
    Value* both = builder_.CreateIntrinsic(
        id, {type_}, {left, random_.chance(0.6) ? number(random_) : familiar(random_, 1)});
    builder_.CreateStore(builder_.CreateExtractValue(both, 0), random_.pick(variables_));
    check(builder_.CreateExtractValue(both, 1));
  }

  void body(BasicBlock* start, BasicBlock* end, int depth, BasicBlock* exit) {
    builder_.SetInsertPoint(start);
    for (size_t count = random_.below(4); count-- > 0;) statement(depth + 1, exit);
    builder_.CreateBr(end);
    builder_.SetInsertPoint(end);
  }

  void loop(int depth) {
    Value* counter = random_.pick(variables_);
    if (random_.chance(0.6))
      builder_.CreateStore(random_.chance(0.6) ? builder_.getIntN(width_, 0) : familiar(random_, 1),
                           counter);
    Value* limit = random_.chance(0.15) ? number(random_) : familiar(random_, 1);
    const std::array blocks = {block(), block(), block(), block()};
    const auto [test, start, latch, exit] = blocks;
    // Two ways in make it irreducible.
    builder_.CreateCondBr(random_.chance(0.07) ? condition(random_, 0) : builder_.getTrue(), test,
                          latch);
    builder_.SetInsertPoint(test);
    const bool rises = random_.chance(0.75);
    const auto usual = rises ? CmpInst::ICMP_ULT : CmpInst::ICMP_UGT;
    builder_.CreateCondBr(random_.chance(0.5) ? builder_.CreateICmp(usual, load(counter), limit)
                                              : comparison(load(counter), limit, random_),
                          start, exit);
    builder_.SetInsertPoint(start);
    if (random_.chance(0.7))
      check(comparison(random_.chance(0.5)
                           ? load(counter)
                           : operation(load(counter), familiar(random_, 0), random_),
                       familiar(random_, 1), random_));
    body(builder_.GetInsertBlock(), latch, depth, exit);
    Value* step = random_.chance(0.75) ? builder_.getIntN(width_, 1) : number(random_);
    builder_.CreateStore(flagged(builder_.CreateBinOp(rises ? Instruction::Add : Instruction::Sub,
                                                      load(counter), step),
                                 random_),
                         counter);
    builder_.CreateBr(test);
    builder_.SetInsertPoint(exit);
  }

  void choice(int depth, BasicBlock* exit) {
    const std::array arms = {block(), block(), block()};
    BasicBlock* end = block();
    if (random_.chance(0.8)) {
      builder_.CreateCondBr(condition(random_, 2), arms[0],
                            exit && random_.chance(0.2) ? exit : arms[1]);
    } else {
      SwitchInst* many = builder_.CreateSwitch(familiar(random_, 2), arms[0]);
      for (int count = 0; count < 4; ++count) {
        auto* value = cast<ConstantInt>(number(random_));
        if (many->findCaseValue(value) == many->case_default())
          many->addCase(value, random_.pick(arms));
      }
    }
    body(arms[2], arms[1], depth + 2, exit);
    body(arms[1], end, depth, exit);
    body(arms[0], end, depth, exit);
  }

  void statement(int depth, BasicBlock* exit) {
    const size_t kind = random_.below(++statements_ > kStatements || depth > 2 ? 10 : 16);
    Value* variable = random_.pick(variables_);
    if (kind < 2)
      builder_.CreateStore(random_.chance(0.3) ? number(random_) : familiar(random_, 2), variable);
    if (kind == 2 || kind == 3)
      builder_.CreateStore(operation(load(variable), number(random_), random_), variable);
    if (kind == 4)
      builder_.CreateStore(builder_.CreateCall(note_, {familiar(random_, 1)}), variable);
    if (kind == 5)
      builder_.CreateCall(note_,
                          {builder_.CreateSelect(condition(random_, 2), builder_.getIntN(width_, 1),
                                                 builder_.getIntN(width_, 2))});
    if (kind == 6 || kind == 7) check(condition(random_, 2));
    if (kind == 8) checked_arithmetic();
    if (kind == 9 && random_.chance(0.1)) builder_.CreateAssumption(condition(random_, 1));
    if (kind >= 10 && kind < 13) choice(depth, exit);
    if (kind >= 13) loop(depth);
    if (kind >= 10) builder_.CreateCall(note_, {builder_.getIntN(width_, statements_ % 8)});
  }

  uint64_t seed_;
  Random random_;
  unsigned width_;
  IRBuilder<> builder_;
  Type* type_;
  double flags_;
  Function* function_ = nullptr;
  FunctionCallee note_;
  FunctionCallee fail_;
  SmallVector<Value*> variables_;
  int statements_ = 0;
};

}  // namespace

Function& write_program(Module& module, uint64_t seed) { return Writer(module, seed).run(); }

}  // namespace hone::test
