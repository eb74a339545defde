#include "backend/backend.h"

#include "backend/simplify.h"
#include "backend/write.h"

namespace hone::backend {

Code Generator::generate(Function function, const Settings& settings, std::string& trace) {
  const Rules& rules = *target_.rules;
  Trace stages(rules, function);
  Trace* const shown = settings.traces ? &stages : nullptr;
  if (shown != nullptr) {
    stages.heading("expanded");
    stages.list();
    stages.heading("window");
  }
  simplify(function, shown);
  Selection selection = select(function, matcher, shown);
  Allocation allocation = allocate(function, selection, rules);
  if (const std::string fault = settings.checks ? check(function, selection, allocation) : "";
      !fault.empty())
    throw machine::Mistake(
        formatted("{}{}: wrong allocation: {}", stages.text, function.name, fault));
  const int64_t spill_bytes = allocation.spill_bytes;
  const Layout layout = lay_out(function, selection, std::move(allocation));
  Code code = write(function, selection, layout, spill_bytes, rules, *target_.abi, writer_);
  if (shown != nullptr) {
    std::vector<std::string> names;
    names.reserve(code.symbols.size());
    for (const Symbol& symbol : code.symbols)
      names.push_back(symbol.name.empty() || symbol.kind == Symbol::Kind::Bytes
                          ? formatted("@{}", names.size())
                          : "@" + symbol.name);
    stages.heading("allocated");
    trace += stages.text + print(code, names);
  }
  return code;
}

std::string print(const Code& code, std::span<const std::string> symbols) {
  std::string text;
  for (const Line& line : code.lines) {
    if (line.kind == Line::Kind::Label)
      text += symbols[line.number].substr(symbols[line.number].starts_with('@') ? 1 : 0) + ":\n";
    if (line.kind == Line::Kind::Instruction)
      text += "  " + print(code.instruction(line), symbols) + '\n';
  }
  return text;
}

}  // namespace hone::backend
