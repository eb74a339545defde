#include "assembly/signature.h"

#include <bit>

#include "machine/arguments.h"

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

class Finder {
 public:
  Finder(const llvm::Function& function, const machine::Convention& convention)
      : layout_(function.getDataLayout()), convention_(convention), placer_(convention) {
    const std::string features =
        function.getFnAttribute("target-features").getValueAsString().str();
    if (!convention.vector_results.empty() &&
        (convention.wide_vectors.empty() ||
         (features + ",").contains("+" + convention.wide_vectors + ",")))
      widest_ = convention.vector_results[0].view->width;
  }

  Result<> add_argument(const llvm::Argument& argument) {
    using llvm::Attribute;
    const std::string name =
        argument.hasName() ? argument.getName().str() : formatted("%{}", argument.getArgNo());
    const auto has = [&](Attribute::AttrKind kind) { return argument.hasAttribute(kind); };
    constexpr Attribute::AttrKind kElsewhere[] = {Attribute::InReg,      Attribute::Nest,
                                                  Attribute::SwiftSelf,  Attribute::SwiftError,
                                                  Attribute::SwiftAsync, Attribute::InAlloca};
    llvm::Type* type = argument.getType();
    const bool is_array = type->isArrayTy() && machine::Placer::keeps_arrays(convention_);
    const size_t count = is_array ? type->getArrayNumElements() : 1;
    if (is_array) type = type->getArrayElementType();
    if (bits(type) == 0 || count > kMostMembers || std::ranges::any_of(kElsewhere, has))
      return unsupported("the argument", argument);
    const size_t first = made.inputs.size();
    machine::Argument place = place_for(argument, type);
    place.is_in_array = is_array;
    place.members *= count;
    for (size_t at = 0; at < count; ++at) {
      if (!add_input(place, type, is_array ? formatted("{}.{}", name, at) : name))
        return unsupported("the argument", argument);
    }
    if (argument.hasByValAttr() || first == made.inputs.size()) return {};
    Port& port = made.inputs[first];
    if (has(Attribute::ZExt) || has(Attribute::SExt)) port.extended_to = convention_.argument_bits;
    port.is_signed = has(Attribute::SExt);
    port.is_restrict = has(Attribute::NoAlias);
    port.alignment = argument.getParamAlign().valueOrOne().value();
    return {};
  }

  // False if it is not returned in registers.
  bool add_results(llvm::Type* type, const std::string& name) {
    if (type->isVoidTy()) return true;
    if (type->isAggregateType()) {
      const uint64_t count =
          type->isStructTy() ? type->getStructNumElements() : type->getArrayNumElements();
      return count <= kMostMembers && llvm::all_of(llvm::seq(count), [&](uint64_t at) {
               return add_results(llvm::GetElementPtrInst::getTypeAtIndex(type, at),
                                  formatted("{}.{}", name, at));
             });
    }
    const bool is_integer = type->isIntOrPtrTy();
    std::span<const Register>& left = is_integer ? integer_results_ : vector_results_;
    const size_t count = words_of(type);
    if (bits(type) == 0 || left.size() < count) return false;
    std::vector<Port> ports = ports_in(left[0].cell, type, name);
    if (count == 2) ports[1].cell = left[1].cell;
    ports[0].width = std::max(ports[0].width, std::exchange(ports[0].extended_to, 0));
    left = left.subspan(count);
    made.outputs.append_range(ports);
    return true;
  }

  machine::Interface made;

 private:
  // 0 for a type that is not passed whole in registers.
  unsigned bits(llvm::Type* type) const {
    const llvm::Type* scalar = type->getScalarType();
    if (!scalar->isIntOrPtrTy() && !scalar->isIEEELikeFPTy()) return 0;
    const unsigned size = layout_.getTypeSizeInBits(type).getKnownMinValue();
    const unsigned lane = scalar->isPointerTy() ? kMaxWidth : scalar->getScalarSizeInBits();
    if (convention_.float_form && size < 32 && !type->isIntOrPtrTy()) return 0;
    if (type->isIntOrPtrTy()) return size <= kMaxWidth || size == 2 * kMaxWidth ? size : 0;
    const bool is_odd = type->isVectorTy() &&
                        (widest_ <= kMaxWidth ||
                         (size < kMaxWidth && (size == lane || convention_.argument_runs != 0)));
    return lane >= 8 && std::has_single_bit(lane) && !is_odd && size <= widest_ ? size : 0;
  }

  static size_t words_of(llvm::Type* type) { return type->isIntegerTy(2 * kMaxWidth) ? 2 : 1; }

  machine::Argument place_for(const llvm::Argument& argument, llvm::Type* type) const {
    if (argument.hasByValAttr())
      return {.bytes = static_cast<int64_t>(layout_.getTypeAllocSize(argument.getParamByValType())),
              .alignment = std::max<int64_t>(
                  8, static_cast<int64_t>(argument.getParamAlign().valueOrOne().value())),
              .is_copied = true};
    return {.bytes = type->isIntOrPtrTy() ? 8 : bits(type) / 8,
            .alignment = bits(type) > kMaxWidth ? 16 : 8,
            .members = words_of(type),
            .is_vector = !type->isIntOrPtrTy(),
            .is_result_address = argument.hasStructRetAttr()};
  }

  std::vector<Port> ports_in(machine::Cell cell, llvm::Type* type, const std::string& name) const {
    std::vector<Port> ports = machine::ports_of({convention_.stack.view, cell}, bits(type), name);
    ports[0].is_real = type->isFloatTy() || type->isDoubleTy();
    if (type->isFloatTy() && convention_.float_form) ports[0].extended_to = kMaxWidth;
    return ports;
  }

  // False if it is in pieces on the stack.
  bool add_input(machine::Argument& next, llvm::Type* type, const std::string& name) {
    machine::Argument place = next;
    placer_.place(place);
    next.members = 0;
    if (place.cell) {
      std::vector<Port> ports = ports_in(*place.cell, type, name);
      if (words_of(type) == 2) {
        place = next;
        placer_.place(place);
        ports[1].cell = place.cell;
      }
      made.inputs.append_range(ports);
      return place.cell.has_value();
    }
    const int64_t offset = place.offset.value_or(0);
    const uint64_t width = place.is_copied ? 8 * place.bytes : bits(type);
    for (uint64_t low = 0; low < std::min(width, kMostNamed); low += kMaxWidth) {
      made.inputs.push_back(
          {.name = width <= kMaxWidth ? name : formatted("{}+{}", name, low / 8),
           .cell = {},
           .offset = convention_.return_address_bytes + offset + (low / 8),
           .width = static_cast<unsigned>(std::min<uint64_t>(kMaxWidth, width - low))});
    }
    made.stack_bytes = placer_.stack_bytes;
    return placer_.mirrors.empty() && offset % 8 == 0 && (place.is_copied || width <= kMaxWidth);
  }

  static constexpr uint64_t kMostNamed = 4096;
  static constexpr size_t kMostMembers = 16;

  const llvm::DataLayout& layout_;
  const machine::Convention& convention_;
  machine::Placer placer_;
  unsigned widest_ = 2 * kMaxWidth;
  std::span<const Register> integer_results_ = convention_.results;
  std::span<const Register> vector_results_ = convention_.vector_results;
};

}  // namespace

Result<machine::Interface> interface_of(const llvm::Function& function,
                                        const machine::Convention& convention) {
  const unsigned calls = function.getCallingConv();
  if ((calls != llvm::CallingConv::C &&
       (calls != llvm::CallingConv::Fast || convention.argument_area != 0)) ||
      function.hasFnAttribute("no_caller_saved_registers"))
    return unsupported("the arguments, under another calling convention, of",
                       *function.getFunctionType());
  Finder finder(function, convention);
  for (const llvm::Argument& argument : function.args()) HONE_CHECK(finder.add_argument(argument));
  llvm::Type* type = function.getReturnType();
  if (function.hasStructRetAttr() && convention.result_address.view == nullptr)
    type = llvm::PointerType::getUnqual(function.getContext());
  if (!finder.add_results(type, "result")) return unsupported("a result of type", *type);
  machine::Interface interface = std::move(finder.made);
  if (function.hasRetAttribute(llvm::Attribute::ZExt) ||
      function.hasRetAttribute(llvm::Attribute::SExt)) {
    unsigned& width = interface.outputs.back().width;
    width = std::max<unsigned>(std::bit_ceil(width), convention.result_bits);
  }
  return interface;
}

}  // namespace hone::assembly
