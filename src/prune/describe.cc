#include "prune/describe.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfo.h>

#include "support/format.h"

namespace hone::prune {

using namespace llvm;

namespace {

std::string source_name(const Node& node) {
  if (!node.origin) return "";
  SmallVector<DbgVariableRecord*> records;
  findDbgValues(node.origin, records);
  erase_if(records, [](const DbgVariableRecord* record) {
    return record->getExpression()->getNumElements() != 0 ||
           record->getVariable()->getName().empty();
  });
  // A variable that is only set from it comes later.
  const auto* defined = dyn_cast<Instruction>(node.origin);
  const auto lateness = [&](const DbgVariableRecord* record) {
    const DILocalVariable* variable = record->getVariable();
    return std::tuple(
        defined ? record->getParent() != defined->getParent() : !variable->isParameter(),
        static_cast<bool>(record->getDebugLoc().getInlinedAt()), variable->getLine());
  };
  if (!records.empty())
    return std::ranges::min(records, {}, lateness)->getVariable()->getName().str();
  return node.kind <= Kind::Phi ? node.origin->getName().str() : "";
}

std::string label(const Form& form, Id node) {
  if (form[node].kind != Kind::Constant) return formatted("v{}", node);
  return std::to_string(term::as_signed(form[node].value, std::max<unsigned>(form[node].width, 2)));
}

std::string operation_text(const Node& node) {
  std::string text = node.kind == Kind::Compare || node.kind == Kind::Pi
                         ? CmpInst::getPredicateName(node.predicate()).str()
                         : Instruction::getOpcodeName(node.code);
  constexpr std::string_view kFlags[] = {" nuw", " nsw", " exact", " samesign"};
  for (const auto [bit, name] : enumerate(kFlags)) {
    if ((node.flags >> bit) % 2 != 0) text += name;
  }
  return text;
}

std::string definition(const Form& form, const Node& node) {
  std::vector<std::string> parts;
  for (const Id operand : node.operands) parts.push_back(label(form, operand));
  const std::string all = join(parts, ", ");
  // clang-format off
  switch (node.kind) {
    case Kind::Given: return node.origin && isa<Instruction>(node.origin) ? llvm::cast<Instruction>(node.origin)->getOpcodeName() : "given";
    case Kind::Phi: return formatted("phi({})", all);
    case Kind::Pi: return formatted("pi({}, {} {})", parts[0], operation_text(node), parts[1]);
    case Kind::Part: return formatted("pi({}, {} gives {})", parts[0], operation_text(node), parts[1]);
    case Kind::Select: return formatted("select {}", all);
    case Kind::Overflows: return formatted("breaks {} {}, {}", operation_text(node), parts[0], parts[1]);
    default: return formatted("{} {}", operation_text(node), all);
  }
  // clang-format on
}

}  // namespace

std::string describe(const Form& form, const Encoding& encoding, Term term) {
  return encoding.pool.text(term, [&](Term part) -> std::string {
    const auto node = encoding.node_of(part);
    if (!node || (part == term && encoding.pool[part].count != 0)) return "";
    std::string name = source_name(form[*node]);
    if (name.empty() && form[*node].kind <= Kind::Phi) name = label(form, *node);
    return part == encoding.value(*node) ? name : formatted("defined({})", name);
  });
}

std::string located(const Form& form, Id block, const std::string& fact) {
  const Block& place = form.blocks[block];
  const DebugLoc& location = place.origin->getTerminator()->getDebugLoc();
  if (!place.target || !location || location.getLine() == 0) return fact;
  return formatted("{} (line {})", fact, location.getLine());
}

void print(const Form& form, const Ranges& ranges, raw_ostream& output) {
  for (const auto [id, block] : enumerate(form.blocks)) {
    output << formatted("b{}:", id);
    if (block.target) output << " edge";
    if (!block.predecessors.empty())
      output << formatted(" from b{}", hone::join(block.predecessors, ", b"));
    output << (ranges.reaches(id) ? "\n" : ", never reached\n");
    for (const Id node : form.nodes_in(id)) {
      if (form[node].kind == Kind::Constant) continue;
      const std::string text =
          formatted("v{}: i{} = {}", node, form[node].width, definition(form, form[node]));
      const std::string name = source_name(form.root(node));
      output << formatted("  {:<44} {}{}{}\n", text, name, name.empty() ? "" : " ",
                          ranges[node].text());
    }
  }
}

}  // namespace hone::prune
