#include "backend/select.h"

#include <numeric>
#include <ranges>

namespace hone::backend {
namespace {

// A constant that is wanted less often than this in a loop is not worth a register there.
constexpr float kOftenInLoop = 0.2F;
constexpr size_t kMaxMentions = 200;

class Selector {
 public:
  Selector(Function& function, Matcher& matcher, Trace* trace)
      : function_(function),
        matcher_(matcher),
        rules_(matcher.rules()),
        trace_(trace),
        is_wanted_(function.transfers.size()),
        instances_(function.transfers.size()) {
    made_.values.reserve(function.transfers.size() * 5 / 4);
    for (const Transfer& transfer : function.transfers)
      made_.values.push_back({transfer.type, transfer.block});
    made_.ranges.resize(function.blocks.size());
  }

  Selection run() {
    for (const Index block : std::views::reverse(function_.order)) cover(block);
    drop_extensions();
    if (trace_ != nullptr) report();
    return std::move(made_);
  }

 private:
  struct Instance {
    Value value = 0;
    Value for_loop = 0;
    Index recipe = kNone;
    bool is_known = false;
  };

  struct Said {
    Index block;
    std::vector<std::string> substitutions;
    std::string transfer;
    std::string code;
  };

  void cover(Index index) {
    block_ = index;
    const Block& block = function_.blocks[index];
    const size_t first = made_.steps.size();
    std::span<const Ref> rest = block.transfers;
    const Op last = rest.empty() ? Op::Barrier : function_[rest.back()].op;
    if (last == Op::Branch || last == Op::Jump) {
      add(rest.back(), rest.back());
      rest = rest.first(rest.size() - 1);
    }
    for (const Index edge : block.out) {
      for (Ref& argument : function_.edges[edge].arguments)
        argument = argument == 0 ? 0 : want(argument, false);
    }
    add_pending();
    for (const Ref ref : std::views::reverse(rest)) {
      const Transfer& transfer = function_[ref];
      if (transfer.op != Op::Received && (transfer.is_effect || is_wanted_[ref] != 0))
        add(ref, ref);
      add_pending();
    }
    std::ranges::reverse(std::span(made_.steps).subspan(first));
    made_.ranges[index] = {first, made_.steps.size() - first};
  }

  void add_pending() {
    while (!pending_.empty()) {
      const auto [ref, value] = pending_.back();
      pending_.pop_back();
      add(ref, value);
    }
  }

  Value new_value(ValueFacts facts) {
    made_.values.push_back(facts);
    return made_.values.size() - 1;
  }

  Match matched(Ref ref) {
    const Match* match = matcher_.match(function_, ref);
    if (match != nullptr) return *match;
    const Transfer& transfer = function_[ref];
    const Type type = transfer.type == Type::None
                          ? function_[transfer.operands[transfer.op == Op::Store ? 1 : 0]].type
                          : transfer.type;
    throw Unsupported(formatted("no rule covers '{}' on {}",
                                rules_.op_names[std::to_underlying(transfer.op)],
                                kTypeNames[std::to_underlying(type)]));
  }

  // None if it takes more registers than its own.
  Index recipe_for(Ref ref) {
    if (function_[ref].op == Op::Incoming) {
      made_.recipes.push_back({Op::Incoming});
      return made_.recipes.size() - 1;
    }
    const Match match = matched(ref);
    const auto needs_more = [](const Leaf& leaf) {
      return leaf.operand->kind == Operand::Kind::Register &&
             (leaf.operand->is_read || !leaf.is_result || leaf.operand->fixed != kNoReg);
    };
    if (match.variant->clobbers != 0 || std::ranges::any_of(match.variant->leaves, needs_more))
      return kNone;
    made_.recipes.push_back(begin_step(function_[ref], match));
    say(ref, match);
    return made_.recipes.size() - 1;
  }

  Value want_constant(Ref ref, bool may_hoist) {
    if (!std::exchange(instances_[ref].is_known, true)) instances_[ref].recipe = recipe_for(ref);
    Instance& instance = instances_[ref];
    const Type type = function_[ref].type;
    if (instance.recipe == kNone)
      return pending_.emplace_back(ref, new_value({type, block_})).second;
    const Block& block = function_.blocks[block_];
    const Index header = block.loop == kNone ? kNone : function_.loops[block.loop].header;
    const bool hoists = may_hoist && header != kNone &&
                        block.frequency >= kOftenInLoop * function_.blocks[header].frequency;
    Value& value = hoists ? instance.for_loop : instance.value;
    const Index home = hoists ? header : block_;
    if (value == 0 || made_.values[value].block != home)
      value = new_value({type, home, instance.recipe, hoists});
    return value;
  }

  // A truncation or a widening is its operand.
  Value want(Ref ref, bool may_hoist) {
    while (function_[ref].op == Op::Low || function_[ref].op == Op::Widen)
      ref = function_[ref].operands[0];
    if (function_[ref].floats()) return want_constant(ref, may_hoist);
    is_wanted_[ref] = 1;
    return ref;
  }

  Step begin_step(const Transfer& transfer, const Match& match) {
    const Step step = {.op = transfer.op,
                       .first_constant = static_cast<Index>(made_.constants.size()),
                       .place = transfer.place,
                       .variant = match.variant,
                       .clobbers = match.variant->clobbers};
    const machine::Convention& convention = rules_.description().convention;
    for (size_t leaf = 0; leaf < match.refs.size(); ++leaf) {
      machine::Operand& constant = made_.constants.emplace_back(match.constants[leaf]);
      const Ref ref = match.refs[leaf];
      if (function_[ref].op == Op::Frame)
        constant = {function_.moves_stack && function_[ref].value == 0
                        ? convention.base_pointer.cell
                        : convention.stack.cell};
      if (const auto slot = function_.slot_names.find(ref); slot != function_.slot_names.end()) {
        function_.symbols[slot->second].offset = function_[ref].value;
        constant = {0, slot->second};
      }
    }
    return step;
  }

  void mention_leaves(const Match& match, Value result) {
    for (size_t at = 0; at < match.refs.size(); ++at) {
      const Leaf& leaf = match.variant->leaves[at];
      const Operand& operand = *leaf.operand;
      if (operand.kind != Operand::Kind::Register) continue;
      const bool is_tied = leaf.is_result && operand.is_read;
      const auto number = static_cast<uint8_t>(at);
      if (operand.is_read)
        uses_.push_back(
            {want(match.refs[at], !is_tied), number, operand.fixed, is_tied, leaf.is_late});
      if (leaf.is_result) results_.push_back({result, number, operand.fixed, is_tied});
      if (leaf.is_temporary())
        results_.push_back({new_value({operand.type, block_}), number, operand.fixed, false, true});
    }
  }

  void mention_exchange(const Transfer& transfer, Step& step) {
    const Exchange& exchange = function_.exchanges[transfer.value];
    if (transfer.op == Op::TailCall) {
      for (Mention& target : uses_)
        target.fixed = rules_.registers[rules_.description().convention.jump_register.cell];
    }
    for (const auto& [ref, cell] : exchange.given)
      uses_.push_back({want(ref, false), kNoLeaf, rules_.registers[cell]});
    for (const auto& [ref, cell] : exchange.received) {
      if (is_wanted_[ref] != 0) results_.push_back({ref, kNoLeaf, rules_.registers[cell]});
    }
    if (transfer.op == Op::Call) step.clobbers = term::ones(rules_.cells.size()) & ~rules_.saved;
  }

  // With one, the layout may choose which way a branch falls through.
  const Variant* inverse_of(Ref branch, const Match& match) {
    Transfer& condition = function_[function_[branch].operands[0]];
    condition.op = negation(condition.op);
    const Match* other = matcher_.match(function_, branch);
    condition.op = negation(condition.op);
    if (other == nullptr || other->refs != match.refs ||
        other->variant->clobbers != match.variant->clobbers)
      return nullptr;
    for (size_t at = 0; at < match.refs.size(); ++at) {
      const Leaf& one = match.variant->leaves[at];
      const Leaf& two = other->variant->leaves[at];
      if (one.operand->kind != two.operand->kind || one.operand->fixed != two.operand->fixed ||
          one.is_late != two.is_late || one.operand->type != two.operand->type ||
          (one.operand->kind > Operand::Kind::Frame && other->constants[at] != match.constants[at]))
        return nullptr;
    }
    return other->variant;
  }

  // The target of a tail call is in a register or in the instruction, for the frame will be gone.
  void match_tail_call(Ref ref) {
    Transfer& target = function_[function_[ref].operands[0]];
    const bool was_effect = std::exchange(target.is_effect, !target.floats());
    function_[ref].op = Op::Jump;
    match_ = matched(ref);
    function_[ref].op = Op::TailCall;
    target.is_effect = was_effect;
  }

  void add(Ref ref, Value result) {
    const Transfer transfer = function_[ref];
    Step step = {.op = transfer.op, .place = transfer.place};
    uses_.clear();
    results_.clear();
    if (transfer.op == Op::Barrier) {
      if (transfer.operands[0] != 0) uses_.push_back({want(transfer.operands[0], false)});
    } else if (transfer.op != Op::Entry && transfer.op != Op::Return) {
      if (transfer.op == Op::TailCall) {
        match_tail_call(ref);
      } else if (const Match* match = matcher_.match(function_, ref)) {
        match_ = *match;
      } else {
        matched(ref);
      }
      step = begin_step(transfer, match_);
      if (transfer.op == Op::Branch) step.inverse = inverse_of(ref, match_);
      say(ref, match_);
      mention_leaves(match_, result);
    }
    if (transfer.has_exchange()) mention_exchange(transfer, step);
    if (std::max(uses_.size(), results_.size()) > kMaxMentions)
      throw Unsupported("an instruction has too many operands");
    step.first_mention = made_.mentions.size();
    step.uses = uses_.size();
    step.results = results_.size();
    made_.mentions.append_range(uses_);
    made_.mentions.append_range(results_);
    made_.steps.push_back(step);
  }

  // An extension by zeros is its operand too, if the rule that gave that has cleared the bits.
  void drop_extensions() {
    std::vector<Value> same(made_.values.size());
    std::ranges::iota(same, 0);
    std::vector<uint8_t> zero_from(made_.values.size(), term::kMaxWidth);
    for (const Index block : function_.order) {
      const std::span<Step> steps = made_.steps_of(block);
      Index kept = 0;
      for (const Step& step : steps) {
        const std::span<Mention> uses = made_.uses(step);
        for (Mention& use : uses) use.value = same[use.value];
        const Value result = step.results == 1 && step.op != Op::Call && step.variant != nullptr
                                 ? made_.results(step)[0].value
                                 : 0;
        if (step.op == Op::ZeroExtend && result != 0 &&
            step.variant->forms[0]->pattern.parts[0].kind == Pattern::Kind::Operand &&
            step.variant->forms.size() == 1 &&
            zero_from[uses[0].value] <=
                width_of(step.variant->leaves[uses[0].leaf].operand->type)) {
          same[result] = uses[0].value;
          continue;
        }
        if (result != 0) zero_from[result] = step.variant->zero_from;
        steps[kept++] = step;
      }
      made_.ranges[block].second = kept;
    }
    for (Edge& edge : function_.edges) {
      for (Value& argument : edge.arguments) argument = same[argument];
    }
  }

  void say(Ref ref, const Match& match) {
    if (trace_ == nullptr) return;
    std::vector<Ref> within = match.substituted;
    for (size_t leaf = 0; leaf < match.refs.size(); ++leaf) {
      const Ref constant = match.refs[leaf];
      if (match.variant->leaves[leaf].operand->kind != Operand::Kind::Constant) continue;
      within.push_back(constant);
      for (const Ref part : function_[constant].operands) {
        if (part != 0) within.push_back(part);
      }
    }
    for (size_t at = 0, end = within.size(); at <= end; ++at) {
      for (const Ref operand : function_[at == end ? ref : within[at]].operands) {
        if (function_.known(operand) && !std::ranges::contains(match.refs, operand))
          within.push_back(operand);
      }
    }
    Said& said = said_.emplace_back(block_, std::vector<std::string>(), trace_->show(ref, within),
                                    trace_->show(match, ref));
    for (size_t count = 1; count <= within.size(); ++count) {
      said.substitutions.push_back(formatted("substitute  {}  gives  {}",
                                             trace_->show(within[count - 1]),
                                             trace_->show(ref, std::span(within).first(count))));
    }
  }

  void report() {
    std::ranges::reverse(said_);
    for (const Said& said : said_) {
      for (const std::string& step : said.substitutions) trace_->line(step);
    }
    for (const auto& [title, text] :
         {std::pair("simplified", &Said::transfer), {"matched", &Said::code}}) {
      trace_->heading(title);
      for (Index block = kNone; const Said& said : said_) {
        if (std::exchange(block, said.block) != said.block) trace_->label(block);
        trace_->line(said.*text);
      }
    }
  }

  Function& function_;
  Matcher& matcher_;
  const Rules& rules_;
  Trace* trace_;
  Selection made_;
  Index block_ = 0;
  std::vector<uint8_t> is_wanted_;
  std::vector<Instance> instances_;
  std::vector<std::pair<Ref, Value>> pending_;  // Constants that take several registers to make.
  Match match_;
  std::vector<Mention> uses_;
  std::vector<Mention> results_;
  std::vector<Said> said_;
};

}  // namespace

Selection select(Function& function, Matcher& matcher, Trace* trace) {
  return Selector(function, matcher, trace).run();
}

}  // namespace hone::backend
