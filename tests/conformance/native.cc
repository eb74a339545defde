#include "native.h"

#include <cstring>
#include <fstream>

#include "compile/tools.h"
#include "support/process.h"
#include "support/targets.h"

namespace hone::conformance {
namespace {

Result<> execute(std::vector<std::string> arguments, const std::vector<std::string>& more) {
  arguments.append_range(more);
  Process process = HONE_TRY(Process::start({.arguments = arguments}));
  if (const int status = HONE_TRY(process.wait()))
    return failure("{} ended with {}", arguments[0], status);
  return {};
}

std::string program(std::span<const Sample> samples, const assembly::Assembler& assembler,
                    std::string_view probe) {
  const machine::Description& description = *samples[0].instruction.shape->description;
  std::string text;
  for (const auto& [name, where] : description.registers)
    text += formatted(".set CELL_{}, {}\n", name, 8 * where.cell);
  for (const auto& [name, cell] : description.features)
    text += formatted(".set HAS_{}, {:d}\n", name, assembler.has(name));
  text += probe;
  text += ".section .stubs,\"ax\"\nhone_target:\nhone_jump hone_taken\n";
  for (size_t index = 0; index < samples.size(); ++index)
    text += formatted(".org {}\nhone_arrive\n{}\nhone_jump hone_next\n",
                      stub_address(index) - HONE_STUBS - HONE_ARRIVAL_BYTES,
                      print(samples[index].instruction, names()));
  return text;
}

}  // namespace

Result<Runner> Runner::create(const targets::Entry& target, const fs::path& probe) {
  Runner made(HONE_TRY(TemporaryFolder::create()), HONE_TRY(read_file(probe)));
  made.clang_ = {clang_path(Language::C), formatted("--target={}", target.triple), "-fno-pie"};
  if (targets::is_emulated(target.triple)) made.emulator_ = {std::string(target.emulator)};
  const fs::path source = HONE_ROOT "/tests/conformance/runner.c";
  HONE_CHECK(execute(made.clang_, {"-O2", "-c", source, "-o", made.folder_.path() / "runner.o"}));
  return made;
}

Result<std::vector<uint64_t>> Runner::run(std::span<const Sample> samples,
                                          const assembly::Assembler& assembler) const {
  const TemporaryFolder folder = HONE_TRY(TemporaryFolder::create());
  const fs::path& work = folder.path();
  std::ofstream(work / "stubs.s") << program(samples, assembler, probe_);
  HONE_CHECK(execute(
      clang_,
      {emulator_.empty() ? "-no-pie" : "-static", "-fuse-ld=lld", "-o", work / "runner",
       work / "stubs.s", folder_.path() / "runner.o",
       formatted("-Wl,--defsym=hone_window={:#x},--section-start=.stubs={:#x},--image-base={:#x}",
                 kAddresses[0], kAddresses[1], +HONE_IMAGE)}));
  std::vector<uint64_t> words;
  words.reserve(samples.size() * samples[0].states.size() *
                (HONE_HEAD_WORDS + HONE_WINDOW_WORDS + samples[0].states[0].cells.size()));
  size_t records = 0;
  for (size_t index = 0; index < samples.size(); ++index) {
    for (const machine::State& state : samples[index].states) {
      words.insert(words.end(), {stub_address(index), 0});
      for (uint64_t word = 0; word < HONE_WINDOW_WORDS; ++word)
        words.push_back(state.memory.load(HONE_WINDOW + (8 * word), 8));
      words.insert(words.end(), state.cells.begin(), state.cells.end());
      ++records;
    }
  }
  char* bytes = reinterpret_cast<char*>(words.data());
  const auto size = static_cast<std::streamsize>(8 * words.size());
  std::ofstream(work / "records").write(bytes, size);
  HONE_CHECK(execute(emulator_, {work / "runner", work / "records", std::to_string(records),
                                 std::to_string(samples[0].states[0].cells.size())}));
  if (!std::ifstream(work / "records").read(bytes, size))
    return failure("the records are cut short");
  return words;
}

}  // namespace hone::conformance
