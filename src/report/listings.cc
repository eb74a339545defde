#include "recipe/profile.h"
#include "report/evidence.h"
#include "support/process.h"
#include "support/text.h"
#include "tune/build.h"
#include "tune/server.h"

namespace hone {
namespace {

std::optional<std::string> output_of(const Command& command, const Allowance& allowance) {
  auto process = Process::start(command);
  if (!process || process->wait(later(Clock::now(), allowance.seconds_left())) != 0) return {};
  return read_file(command.log).value_or("");
}

// From llvm-objdump's text. A relocation names the symbol of the instruction before it.
std::map<std::string, std::string> functions_in(std::string_view text) {
  std::map<std::string, std::string> functions;
  std::string* current = nullptr;
  for (const std::string_view line : words(text, '\n')) {
    if (line.ends_with(">:")) {
      const std::string_view label = line.substr(line.find('<') + 1);
      const std::string symbol(label.substr(0, label.size() - 2));
      const bool is_outlined = symbol.starts_with(kOutlinedName);
      current = &functions[is_outlined ? std::string(kOutlinedName) : symbol];
      if (is_outlined) *current += formatted("\n{}:", symbol);
    } else if (current != nullptr && line.starts_with("\t\t")) {
      *current += formatted("  # {}", line.substr(line.rfind('\t') + 1));
    } else if (current != nullptr && line.contains('\t')) {
      const std::string_view place = words(line.substr(0, line.find(':'))).at(0);
      std::string_view code = line.substr(line.find('\t') + 1);
      code = code.substr(0, code.find("  # "));
      // The address says enough of a place within a function.
      if (code.contains("+0x")) code = code.substr(0, code.find(" <"));
      *current += formatted("\n{:>5}  {}", place, replaced(std::string(code), "\t", " "));
    }
  }
  for (auto& [symbol, code] : functions) code.erase(0, 1);
  return functions;
}

}  // namespace

std::optional<Listings> listings_of(const Record& unit, const Recipe& recipe, const fs::path& lock,
                                    const Allowance& allowance) {
  const auto folder = TemporaryFolder::create();
  if (!folder || allowance.out_of_time()) return {};
  const fs::path& session = folder->path();
  const fs::path object = session / "unit.o";
  if (!offer_recipes(session, {{unit.input, recipe}}) ||
      !offer_profiles(session, read_profiles(lock, {recipe.profile})))
    return {};
  Command compile = compile_again(unit, object);
  compile.environment = {{kSessionVariable, session}, {kProgramVariable, unit.source}};
  compile.log = session / "log";
  std::erase(compile.arguments, "-fcolor-diagnostics");
  compile.arguments.emplace_back("-Rpass=hone-prune");
  const auto remarks = output_of(compile, allowance);
  const auto text = remarks.and_then([&](const std::string&) {
    return output_of({.arguments = {llvm_tool("llvm-objdump"), "-dr", "--no-show-raw-insn", object},
                      .log = compile.log},
                     allowance);
  });
  if (!remarks || !text) return {};
  Listings listings = {functions_in(*text), {}};
  for (const std::string_view line : words(*remarks, '\n')) {
    if (!line.contains("remark: ") || !line.contains("removed a check")) continue;
    const std::string remark =
        replaced(std::string(line.substr(0, line.rfind(" [-R"))), "remark: ", "");
    listings.remarks.push_back(replaced(remark, "<unknown>:0:0: ", ""));
  }
  return listings;
}

}  // namespace hone
