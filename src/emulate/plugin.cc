// hone-meter.so, which qemu-user loads. At exit it writes a line for each block that ran: its
// cycles in all, its offset in its file, and the file's path.
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <unistd.h>

#include <deque>
#include <fstream>

#include "assembly/session.h"
#include "emulate/meter.h"
#include "superopt/price.h"

// Version 1 of qemu's interface for plugins. No package has its header.
extern "C" {
struct QemuBlock;
struct QemuInstruction;
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*call)(uint64_t, QemuBlock*));
void qemu_plugin_register_vcpu_tb_exec_cb(QemuBlock* block, void (*call)(unsigned, void*),
                                          int registers, void* data);
void qemu_plugin_register_atexit_cb(uint64_t id, void (*call)(uint64_t, void*), void* data);
size_t qemu_plugin_tb_n_insns(const QemuBlock* block);
QemuInstruction* qemu_plugin_tb_get_insn(const QemuBlock* block, size_t index);
size_t qemu_plugin_insn_size(const QemuInstruction* instruction);
const void* qemu_plugin_insn_data(const QemuInstruction* instruction);
void* qemu_plugin_insn_haddr(const QemuInstruction* instruction);
}

namespace hone {
namespace {

// Blocks overlap on a real CPU, so one is priced as if it ran several times in a row.
constexpr int kRepeats = 4;

struct Block {
  uintptr_t address;  // In this process.
  std::vector<std::string> code = {};
  std::atomic<uint64_t> count = 0;
};

struct Blocks {
  std::mutex mutex;
  std::deque<Block> all;
};

Blocks& blocks() {
  static Blocks& made = *new Blocks;
  return made;
}

class Model {
 public:
  explicit Model(const assembly::Tools& tools)
      : session_(tools, "", ""),
        reader_(tools.target->createMCDisassembler(*tools.cpu, session_.context)) {}

  double cycles(const Block& block) {
    std::vector<std::tuple<superopt::Cells, superopt::Cells, assembly::Cost>> steps;
    units_.clear();
    double unknown = 0;
    for (const std::string& bytes : block.code) {
      llvm::MCInst instruction;
      uint64_t size = 0;
      if (reader_->getInstruction(instruction, size, llvm::arrayRefFromStringRef(bytes), 0,
                                  llvm::nulls()) == llvm::MCDisassembler::Fail) {
        ++unknown;
        continue;
      }
      steps.emplace_back(cells(instruction, false), cells(instruction, true),
                         session_.tools.timing(instruction));
    }
    superopt::Schedule schedule;
    for (int turn = 0; turn < kRepeats; ++turn) {
      for (const auto& [reads, writes, cost] : steps) schedule.add(reads, writes, cost);
    }
    return unknown + (schedule.cycles() / kRepeats);
  }

 private:
  // Registers get their cells as the block names them.
  superopt::Cells cells(const llvm::MCInst& instruction, bool is_written) {
    const llvm::MCInstrDesc& form = session_.tools.instructions->get(instruction.getOpcode());
    const auto implied = is_written ? form.implicit_defs() : form.implicit_uses();
    std::vector<llvm::MCRegister> named(implied.begin(), implied.end());
    for (const auto& [at, operand] : llvm::enumerate(instruction)) {
      if (operand.isReg() && (at < form.getNumDefs()) == is_written)
        named.push_back(operand.getReg());
    }
    superopt::Cells found = 0;
    for (const llvm::MCRegister each : named) {
      if (!each.isValid() || session_.tools.registers->isConstant(each)) continue;
      const auto unit = *session_.tools.registers->regunits(each).begin();
      found |= superopt::cell_bit(units_.try_emplace(unit, units_.size()).first->second %
                                  superopt::kCells);
    }
    return found;
  }

  assembly::Session session_;
  std::unique_ptr<llvm::MCDisassembler> reader_;
  std::map<llvm::MCRegUnit, size_t> units_;
};

// By where each starts: its offset in its file, and the file.
std::map<uintptr_t, std::pair<uint64_t, std::string>> mappings() {
  std::map<uintptr_t, std::pair<uint64_t, std::string>> found = {{0, {}}};
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    uintptr_t start = 0;
    uint64_t offset = 0;
    std::string skipped;
    std::istringstream(line) >> std::hex >> start >> skipped >> skipped >> offset;
    found[start] = {offset, line.substr(std::min(line.size(), line.find('/')))};
  }
  return found;
}

void translated(uint64_t /*id*/, QemuBlock* given) {
  const std::scoped_lock lock(blocks().mutex);
  Block& block = blocks().all.emplace_back(
      reinterpret_cast<uintptr_t>(qemu_plugin_insn_haddr(qemu_plugin_tb_get_insn(given, 0))));
  for (size_t at = 0; at < qemu_plugin_tb_n_insns(given); ++at) {
    const QemuInstruction* each = qemu_plugin_tb_get_insn(given, at);
    block.code.emplace_back(static_cast<const char*>(qemu_plugin_insn_data(each)),
                            qemu_plugin_insn_size(each));
  }
  const auto count = [](unsigned /*cpu*/, void* own) {
    static_cast<Block*>(own)->count.fetch_add(1, std::memory_order_relaxed);
  };
  qemu_plugin_register_vcpu_tb_exec_cb(given, count, 0, &block);
}

void exiting(uint64_t /*id*/, void* assembler) {
  const std::scoped_lock lock(blocks().mutex);
  Model model(static_cast<const assembly::Assembler*>(assembler)->tools());
  const auto files = mappings();
  std::ofstream out(fs::path(std::getenv(kMeterFolder)) / std::to_string(getpid()), std::ios::app);
  for (const Block& block : blocks().all) {
    const auto& [start, file] = *std::prev(files.upper_bound(block.address));
    out << formatted("{} {} {}\n", static_cast<double>(block.count) * model.cycles(block),
                     block.address - start + file.first, file.second);
  }
}

}  // namespace
}  // namespace hone

extern "C" {

[[gnu::visibility("default")]] extern const int qemu_plugin_version = 1;

[[gnu::visibility("default")]] int qemu_plugin_install(uint64_t id, const void* /*qemu*/,
                                                       int /*count*/, char** /*arguments*/) {
  using namespace hone;
  const auto settings = std::array{kMeterFolder, kMeterTriple, kMeterCpu};
  if (std::ranges::contains(settings, nullptr, std::getenv)) return 1;
  const auto assembler =
      assembly::Assembler::create({std::getenv(kMeterTriple), std::getenv(kMeterCpu)});
  if (!assembler) {
    print_line(stderr, "hone: {}", assembler.error().message);
    return 1;
  }
  llvm::InitializeAllDisassemblers();
  qemu_plugin_register_vcpu_tb_trans_cb(id, translated);
  qemu_plugin_register_atexit_cb(id, exiting, new assembly::Assembler(*assembler));
  return 0;
}
}
