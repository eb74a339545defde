#include "backend/simplify.h"

#include <numeric>
#include <ranges>

#include "backend/algebra.h"

namespace hone::backend {
namespace {

class Simplifier {
 public:
  Simplifier(Function& function, Trace* trace) : function_(function), trace_(trace) {}

  void run() {
    for (Transfer& transfer : function_.transfers) {
      if (transfer.op != Op::Offset) continue;
      transfer.op = Op::Constant;
      transfer.value += function_.outgoing_bytes;
    }
    sweep();
    apply_algebra();
    sweep();
  }

 private:
  void for_each_operand(Transfer& transfer, const auto& visit) {
    for (size_t at = 0; at < transfer.operands.size() && transfer.operands[at] != 0; ++at)
      visit(transfer.operands[at]);
    if (!transfer.has_exchange()) return;
    for (auto& [given, cell] : function_.exchanges[transfer.value].given) visit(given);
  }

  // A transfer is alive if an effect depends on it.
  void count_uses() {
    std::vector<Ref> work;
    const auto use = [&](Ref ref) {
      if (function_[ref].uses++ == 0 && !function_[ref].is_effect) work.push_back(ref);
    };
    for (Ref ref = 1; ref < function_.transfers.size(); ++ref) {
      Transfer& transfer = function_[ref];
      transfer.uses = 0;
      transfer.is_address =
          !transfer.floats() && (transfer.op == Op::Add || transfer.op == Op::Mul);
      transfer.is_passed = false;
      if (transfer.is_effect) work.push_back(ref);
    }
    for (const Block& block : function_.blocks) {
      for (size_t at = 0; at < block.parameters.size(); ++at)
        function_[block.parameters[at]].value = static_cast<int64_t>(at);
    }
    while (!work.empty()) {
      Transfer& transfer = function_[work.back()];
      work.pop_back();
      for_each_operand(transfer, use);
      if (transfer.op != Op::Parameter) continue;
      for (const Index edge : function_.blocks[transfer.block].in) {
        const Ref argument = function_.edges[edge].arguments[transfer.value];
        if (argument == 0) continue;
        use(argument);
        function_[argument].is_passed = true;
        function_[argument].is_address = false;
      }
    }
  }

  void drop_parameters(Block& block) {
    const auto is_dead = [&](Ref ref) { return function_[ref].uses == 0; };
    if (std::ranges::none_of(block.parameters, is_dead)) return;
    for (const Index edge : block.in) {
      std::vector<Ref>& arguments = function_.edges[edge].arguments;
      size_t kept = 0;
      for (size_t at = 0; at < arguments.size(); ++at) {
        if (!is_dead(block.parameters[at])) arguments[kept++] = arguments[at];
      }
      arguments.resize(kept);
    }
    std::erase_if(block.parameters, is_dead);
  }

  void mark_addresses(Transfer& transfer) {
    const bool accesses = transfer.op == Op::Load || transfer.op == Op::Store;
    for_each_operand(transfer, [&](const Ref& operand) {
      const bool is_address = accesses ? &operand == transfer.operands.data() : transfer.is_address;
      if (!is_address) function_[operand].is_address = false;
    });
  }

  void sweep() {
    count_uses();
    for (const Index index : std::views::reverse(function_.order)) {
      Block& block = function_.blocks[index];
      drop_parameters(block);
      std::erase_if(block.transfers, [&](Ref ref) {
        const bool is_dead = function_[ref].uses == 0 && !function_[ref].is_effect;
        if (is_dead && trace_ != nullptr) trace_->line("dead        " + trace_->show(ref));
        return is_dead;
      });
      for (const Ref ref : std::views::reverse(block.transfers)) mark_addresses(function_[ref]);
      for (uint32_t epoch = 0; const Ref ref : block.transfers) {
        function_[ref].epoch = epoch;
        epoch += function_[ref].is_effect ? 1 : 0;
      }
    }
  }

  void apply_algebra() {
    std::vector<Ref> same(function_.transfers.size());
    std::ranges::iota(same, 0);
    Algebra algebra(function_);
    std::vector<Ref> kept;
    for (const Index index : function_.order) {
      kept.clear();
      for (const Ref ref : function_.blocks[index].transfers) {
        for_each_operand(function_[ref], [&](Ref& operand) { operand = same[operand]; });
        const std::string before = trace_ == nullptr ? "" : window(ref);
        same[ref] = function_[ref].is_effect ? ref : algebra.apply(ref, kept);
        if (same[ref] == ref) kept.push_back(ref);
        if (trace_ != nullptr && window(same[ref]) != before)
          trace_->line(formatted("{:12}{}  becomes  {}",
                                 function_.known(same[ref]) ? "constant" : "algebra", before,
                                 window(same[ref])));
      }
      function_.blocks[index].transfers = kept;
    }
    for (Edge& edge : function_.edges) {
      for (Ref& argument : edge.arguments) argument = same[argument];
    }
  }

  std::string window(Ref ref) const {
    std::vector<Ref> within;
    for (const Ref operand : function_[ref].operands) {
      if (function_.known(operand)) within.push_back(operand);
    }
    return trace_->show(ref, within);
  }

  Function& function_;
  Trace* trace_;
};

}  // namespace

void simplify(Function& function, Trace* trace) { Simplifier(function, trace).run(); }

}  // namespace hone::backend
