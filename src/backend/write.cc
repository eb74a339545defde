#include "backend/write.h"

#include "backend/reach.h"

namespace hone::backend {
namespace {

constexpr int64_t kSpillAlignment = 16;

class Scribe {
 public:
  Scribe(Function& function, Selection& code, const Layout& layout, const Rules& rules,
         const Abi& abi, Writer& writer)
      : function_(function),
        code_(code),
        layout_(layout),
        rules_(rules),
        abi_(abi),
        writer_(writer),
        base_((function.moves_stack ? abi.convention.base_pointer : abi.convention.stack).cell),
        spills_((function.outgoing_bytes + function.local_bytes + kSpillAlignment - 1) &
                -kSpillAlignment),
        labels_(layout.stretches.size(), kNone) {}

  Code run(int64_t spill_bytes) {
    writer_.begin(function_.features);
    frame_ = {spills_ + spill_bytes, saved_registers(), function_.has_calls,
              function_.keeps_frame_pointer, function_.moves_stack};
    incoming_ = abi_.enter(frame_, writer_);
    const std::vector<Index>& order = layout_.order;
    std::vector<size_t> starts;
    for (size_t at = 0; at < order.size(); ++at) {
      if (layout_.stretches[order[at]].starts_loop) writer_.note(Line::Kind::Align);
      for (const Index label : layout_.stretches[order[at]].labels)
        writer_.note(Line::Kind::Label, label);
      starts.push_back(writer_.code.lines.size());
      writer_.note(Line::Kind::Label, -1);
      write(layout_.stretches[order[at]], at + 1 < order.size() ? order[at + 1] : kNone);
    }
    Code& code = writer_.code;
    for (size_t at = 0; at < order.size(); ++at)
      code.lines[starts[at]].number = static_cast<int32_t>(labels_[order[at]]);
    std::erase_if(code.lines, [](const Line& line) {
      return line.kind == Line::Kind::Label && line.number < 0;
    });
    code.symbols = std::move(function_.symbols);
    code.places = std::move(function_.places);
    code.has_calls = function_.has_calls;
    extend_branches(writer_);
    code.lines.shrink_to_fit();
    code.operands.shrink_to_fit();
    code.symbols.shrink_to_fit();
    return std::move(code);
  }

 private:
  std::vector<machine::Cell> saved_registers() {
    Mask written = function_.moves_stack ? bit(rules_.registers[base_]) : 0;
    for (const Index each : layout_.order) {
      for (const Action& action : layout_.stretches[each].actions) {
        if (action.kind != Action::Kind::Step) {
          written |= is_register(action.to) ? bit(action.to) : 0;
          continue;
        }
        written |= code_.steps[action.from].clobbers;
        for (const Mention& result : code_.results(code_.steps[action.from]))
          written |= bit(result.reg);
      }
    }
    std::vector<machine::Cell> cells;
    for_each_reg(written & rules_.saved, [&](Reg reg) { cells.push_back(rules_.cells[reg]); });
    return cells;
  }

  Index label_of(Index stretch) {
    if (labels_[stretch] == kNone) labels_[stretch] = function_.add_symbol({Symbol::Kind::Label});
    return labels_[stretch];
  }

  void gather(const Step& step) {
    operands_.assign_range(
        std::span(code_.constants).subspan(step.first_constant, step.variant->leaves.size()));
    for (const auto mentions : {code_.uses(step), code_.results(step)}) {
      for (const Mention& each : mentions) {
        if (each.leaf != kNoLeaf) operands_[each.leaf] = {rules_.cells[each.reg]};
      }
    }
  }

  void make(const Action& action) {
    const Step& step = code_.recipes[code_.values[action.from].recipe];
    if (step.op == Op::Incoming) {
      writer_.displace(rules_.cells[action.to], base_, incoming_);
      return;
    }
    gather(step);
    operands_[std::ranges::find_if(step.variant->leaves, &Leaf::is_result) -
              step.variant->leaves.begin()] = {rules_.cells[action.to]};
    writer_.put(*step.variant, operands_);
  }

  void move(const Action& action) {
    if (!is_register(action.to)) {
      writer_.spill(action.type, rules_.cells[action.from], base_, spills_ + action.to - kNoReg);
    } else if (!is_register(action.from)) {
      writer_.reload(action.type, rules_.cells[action.to], base_, spills_ + action.from - kNoReg);
    } else {
      writer_.copy(action.type, rules_.cells[action.to], rules_.cells[action.from]);
    }
  }

  void branch(const Step& step, const Stretch& stretch, Index following) {
    Index taken = stretch.next[0];
    Index other = stretch.next[1];
    const bool inverts = step.inverse != nullptr && other != following &&
                         (taken == following || stretch.frequencies[1] > stretch.frequencies[0]);
    if (inverts) std::swap(taken, other);
    const Variant& variant = inverts ? *step.inverse : *step.variant;
    gather(step);
    for (machine::Operand& operand : operands_) {
      if (operand.symbol <= kIfFalse)
        operand.symbol = label_of(operand.symbol == kIfTrue ? taken : other);
    }
    writer_.put(variant, operands_);
    if (other != following && !variant.takes_both_ways) writer_.jump(label_of(other));
  }

  void leave(const Step& step, Index following) {
    if (following != kNone) writer_.note(Line::Kind::Remember);
    abi_.leave(frame_, step.op == Op::Return, writer_);
    if (step.op == Op::TailCall) {
      gather(step);
      writer_.put(*step.variant, operands_);
    }
    if (following != kNone) writer_.note(Line::Kind::Recall);
  }

  void write(const Stretch& stretch, Index following) {
    for (const Action& action : stretch.actions) {
      if (action.kind != Action::Kind::Step) {
        action.kind == Action::Kind::Make ? make(action) : move(action);
        continue;
      }
      const Step& step = code_.steps[action.from];
      if (step.place != 0 && std::exchange(place_, step.place) != step.place)
        writer_.note(Line::Kind::Place, step.place);
      if (step.op == Op::Branch) {
        branch(step, stretch, following);
      } else if (step.op == Op::Return || step.op == Op::TailCall) {
        leave(step, following);
      } else if (step.variant != nullptr) {
        gather(step);
        writer_.put(*step.variant, operands_);
      }
    }
    if (stretch.next.size() == 1 && !stretch.is_indirect && stretch.next[0] != following)
      writer_.jump(label_of(stretch.next[0]));
  }

  Function& function_;
  Selection& code_;
  const Layout& layout_;
  const Rules& rules_;
  const Abi& abi_;
  Writer& writer_;
  machine::Cell base_;
  int64_t spills_;
  int64_t incoming_ = 0;
  Frame frame_ = {};
  Index place_ = 0;
  std::vector<Index> labels_;  // By stretch.
  std::vector<machine::Operand> operands_;
};

}  // namespace

Code write(Function& function, Selection& code, const Layout& layout, int64_t spill_bytes,
           const Rules& rules, const Abi& abi, Writer& writer) {
  return Scribe(function, code, layout, rules, abi, writer).run(spill_bytes);
}

}  // namespace hone::backend
