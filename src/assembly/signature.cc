#include "assembly/signature.h"

#include <bit>

namespace hone::assembly {
namespace {

using machine::Port;
using machine::Register;
using term::kMaxWidth;

template <class Printable>
std::unexpected<Error> unsupported(std::string_view what, const Printable& thing) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  thing.print(stream);
  return std::unexpected(
      Error{formatted("Hone does not know where to find {} {}", what, text), Exit::Undecided});
}

// Hands out the registers of one direction, in order.
class Registers {
 public:
  Registers(const llvm::DataLayout& layout, std::span<const Register> integers,
            std::span<const Register> vectors)
      : layout_(layout), integers_(integers), vectors_(vectors) {}

  // 0 for a type that is not passed whole in registers.
  unsigned bits(llvm::Type* type) const {
    const llvm::Type* scalar = type->getScalarType();
    if (!scalar->isIntOrPtrTy() && !scalar->isIEEELikeFPTy()) return 0;
    const unsigned size = layout_.getTypeSizeInBits(type).getKnownMinValue();
    const unsigned lane = scalar->isPointerTy() ? kMaxWidth : scalar->getScalarSizeInBits();
    if (type->isIntOrPtrTy()) return size <= kMaxWidth || size == 2 * kMaxWidth ? size : 0;
    const bool is_one_lane = type->isVectorTy() && size == lane && size < kMaxWidth;
    return lane >= 8 && std::has_single_bit(lane) && !is_one_lane && size <= widest ? size : 0;
  }

  // Nothing if too few are left.
  std::vector<Port> take(llvm::Type* type, const std::string& name) {
    const unsigned width = bits(type);
    const bool is_integer = type->isIntOrPtrTy();
    auto& left = is_integer ? integers_ : vectors_;
    const size_t count = is_integer && width > kMaxWidth ? 2 : 1;
    if (left.size() < count) return {};
    std::vector<Port> ports = ports_of(left[0], width, name);
    if (count == 2) ports[1].cell = left[1].cell;
    ports[0].is_real = type->isFloatTy() || type->isDoubleTy();
    left = left.subspan(count);
    return ports;
  }

  unsigned widest = 2 * kMaxWidth;

 private:
  const llvm::DataLayout& layout_;
  std::span<const Register> integers_;
  std::span<const Register> vectors_;
};

// False if it is not returned in registers.
bool add_results(llvm::Type* type, const std::string& name, Registers& registers,
                 std::vector<Port>& ports) {
  if (type->isVoidTy()) return true;
  if (auto* members = llvm::dyn_cast<llvm::StructType>(type)) {
    for (unsigned at = 0; at < members->getNumElements(); ++at) {
      if (!add_results(members->getElementType(at), formatted("{}.{}", name, at), registers, ports))
        return false;
    }
    return true;
  }
  const std::vector<Port> added =
      registers.bits(type) == 0 ? std::vector<Port>() : registers.take(type, name);
  std::ranges::copy(added, std::back_inserter(ports));
  return !added.empty();
}

std::vector<Port> on_stack(const std::string& name, uint64_t width, uint64_t alignment,
                           const machine::Convention& convention, uint64_t& used) {
  constexpr uint64_t kMostNamed = 4096;
  used = llvm::alignTo(used, alignment);
  std::vector<Port> ports;
  for (uint64_t low = 0; low < std::min(width, kMostNamed); low += kMaxWidth) {
    ports.push_back({.name = width <= kMaxWidth ? name : formatted("{}+{}", name, low / 8),
                     .cell = {},
                     .offset = convention.return_address_bytes + used + (low / 8),
                     .width = static_cast<unsigned>(std::min<uint64_t>(kMaxWidth, width - low))});
  }
  used += llvm::alignTo(width, kMaxWidth) / 8;
  return ports;
}

Result<> add_argument(const llvm::Argument& argument, const machine::Convention& convention,
                      Registers& registers, machine::Interface& interface) {
  using llvm::Attribute;
  std::string name = argument.getName().str();
  if (name.empty()) name = formatted("%{}", argument.getArgNo());
  llvm::Type* type = argument.getType();
  const unsigned width = registers.bits(type);
  const auto has = [&](Attribute::AttrKind kind) { return argument.hasAttribute(kind); };
  constexpr Attribute::AttrKind kElsewhere[] = {Attribute::InReg,      Attribute::Nest,
                                                Attribute::SwiftSelf,  Attribute::SwiftError,
                                                Attribute::SwiftAsync, Attribute::InAlloca};
  if (width == 0 || std::ranges::any_of(kElsewhere, has))
    return unsupported("the argument", argument);
  const uint64_t alignment = argument.getParamAlign().valueOrOne().value();
  std::vector<Port> ports;
  if (argument.hasByValAttr()) {
    const uint64_t bytes =
        argument.getParent()->getDataLayout().getTypeAllocSize(argument.getParamByValType());
    ports = on_stack(name, 8 * bytes, alignment, convention, interface.stack_bytes);
  } else {
    ports = registers.take(type, name);
    if (ports.empty() && width > kMaxWidth) return unsupported("the argument", argument);
    if (ports.empty()) ports = on_stack(name, width, 1, convention, interface.stack_bytes);
    if (has(Attribute::ZExt) || has(Attribute::SExt))
      ports[0].extended_to = convention.argument_bits;
    ports[0].is_signed = has(Attribute::SExt);
    ports[0].is_restrict = has(Attribute::NoAlias);
    ports[0].alignment = alignment;
  }
  std::ranges::copy(ports, std::back_inserter(interface.inputs));
  return {};
}

}  // namespace

Result<machine::Interface> interface_of(const llvm::Function& function,
                                        const machine::Convention& convention) {
  const unsigned calls = function.getCallingConv();
  if ((calls != llvm::CallingConv::C && calls != llvm::CallingConv::Fast) ||
      function.hasFnAttribute("no_caller_saved_registers"))
    return unsupported("the arguments, under another calling convention, of",
                       *function.getFunctionType());
  const llvm::DataLayout& layout = function.getDataLayout();
  Registers arguments(layout, convention.arguments, convention.vector_arguments);
  Registers results(layout, convention.results, convention.vector_results);
  const std::string features = function.getFnAttribute("target-features").getValueAsString().str();
  if (!convention.vector_results.empty() &&
      (features + ",").contains("+" + convention.wide_vectors + ","))
    arguments.widest = results.widest = convention.vector_results[0].view->width;
  machine::Interface interface;
  for (const llvm::Argument& argument : function.args())
    HONE_CHECK(add_argument(argument, convention, arguments, interface));
  llvm::Type* type = function.getReturnType();
  if (function.hasStructRetAttr()) type = llvm::PointerType::getUnqual(function.getContext());
  if (!add_results(type, "result", results, interface.outputs))
    return unsupported("a result of type", *type);
  if (function.hasRetAttribute(llvm::Attribute::ZExt) ||
      function.hasRetAttribute(llvm::Attribute::SExt)) {
    unsigned& width = interface.outputs.back().width;
    width = std::max<unsigned>(std::bit_ceil(width), convention.result_bits);
  }
  return interface;
}

}  // namespace hone::assembly
