#include "backend/rules/prove.h"

#include <ranges>

#include "decide/decide.h"
#include "support/parallel.h"

namespace hone::backend {
namespace {

using machine::Cell;
using term::kMaxWidth;
using term::Term;
using Choices = std::vector<uint16_t>;

struct Access {
  Term address;
  unsigned bytes;
};

struct Stored {
  Term address;
  unsigned offset;
  Term value;
};

// What both sides start from.
struct World {
  term::Builder terms;
  std::vector<Term> cells;
  std::vector<Term> constants;  // By leaf, at 64 bits.
  Term memory = terms.constant(kMaxWidth, 0);
};

// Runs instructions on terms.
struct Run {
  World& world;
  term::Builder& terms = world.terms;
  std::vector<Term> cells = world.cells;
  std::vector<Access> accesses = {};
  std::vector<Stored> stores = {};
  std::vector<std::pair<Term, Term>> exits = {};  // A condition and a target.
  Term traps = terms.truth(false);
  Term left = terms.truth(false);
  bool is_out_of_order = false;  // It touched memory after a store or a jump.
  size_t earlier_effects = 0;
  // Loads are taken to be from here, which is proved apart.
  std::optional<Term> only_address = {};

  Term read(Cell cell) const { return cells[cell]; }
  Term undefined(unsigned width) { return terms.variable(width); }
  Term next() { return terms.variable(kMaxWidth); }
  void trap(Term holds) { traps = terms.either(traps, holds); }

  Term integer(machine::Operand operand, unsigned width) {
    return operand.symbol == machine::kHole
               ? terms.extract(world.constants[operand.value], 0, width)
               : terms.constant(width, operand.value);
  }

  Term compute(term::Node node, unsigned /*from*/, std::span<const Term> values) {
    for (size_t at = 0; at < node.count; ++at) node.slots[at] = values[node.slots[at]];
    return terms.make(node);
  }

  Term load(Term address, unsigned offset, unsigned width) {
    return terms.make({term::Op::Memory,
                       static_cast<uint8_t>(width),
                       2,
                       {terms.with_constant(term::Op::Add, only_address.value_or(address), offset),
                        world.memory}});
  }

  void store(Term address, unsigned offset, Term value, unsigned /*width*/) {
    stores.push_back({address, offset, value});
  }

  void access(Term address, unsigned bytes, bool /*is_store*/) {
    accesses.push_back({address, bytes});
    is_out_of_order |= earlier_effects != 0;
  }

  void write(Cell cell, unsigned low, Term value, unsigned /*width*/) {
    cells[cell] = terms.insert(cells[cell], low, value);
  }

  void transfer(Term holds, Term target) {
    exits.emplace_back(terms.both(terms.negate(left), holds), target);
    left = terms.either(left, holds);
  }

  void run(const machine::Instruction& instruction) {
    std::vector<Term> values;
    earlier_effects = stores.size() + exits.size();
    execute(instruction, *this, values);
  }
};

class Prover {
 public:
  Prover(const Rules& rules, const Variant& variant, smt::Circuits& circuits, double seconds)
      : rules_(rules),
        description_(rules.description()),
        variant_(variant),
        rule_(*variant.forms[0]),
        circuits_(circuits),
        seconds_(seconds) {
    meaning_.description = &description_;
    for (const Form* form : variant.forms) meaning_.forms.push_back(&form->meaning);
    add_leaves(0);
  }

  // With every operand in a register of its own, and with the result in that of each that it may
  // share.
  std::string prove() {
    std::string fault = prove(variant_.leaves.size());
    const auto result = std::ranges::find_if(variant_.leaves, &Leaf::is_result);
    for (size_t at = 0;
         at < variant_.leaves.size() && fault.empty() && result != variant_.leaves.end(); ++at) {
      const Leaf& leaf = variant_.leaves[at];
      if (leaf.operand->kind == Operand::Kind::Register && leaf.operand->is_read && !leaf.is_late &&
          !leaf.is_result && leaf.operand->fixed == kNoReg && result->operand->fixed == kNoReg &&
          rules_.class_of(leaf.operand->type) == rules_.class_of(result->operand->type))
        fault = prove(at);
    }
    return fault;
  }

 private:
  // Returns the place of the form after those within this one.
  size_t add_leaves(size_t form) {
    const size_t own = form++;
    places_.resize(variant_.forms.size());
    for (size_t at = 0; at < variant_.forms[own]->operands.size(); ++at) {
      places_[own].push_back(meaning_.operands.size());
      if (variant_.forms[own]->operands[at].mode != nullptr) {
        form = add_leaves(form);
      } else {
        meaning_.operands.push_back(variant_.forms[own]->meaning.operands[at].second);
      }
    }
    return form;
  }

  std::vector<machine::Operand> assign(size_t shared) const {
    Mask taken = variant_.clobbers;
    for (const Leaf& leaf : variant_.leaves) taken |= bit(leaf.operand->fixed);
    std::vector<machine::Operand> operands;
    for (const Leaf& leaf : variant_.leaves) {
      const Operand& operand = *leaf.operand;
      const Reg reg = operand.fixed != kNoReg ? operand.fixed
                                              : first_of(rules_.class_of(operand.type) & ~taken);
      taken |= bit(reg);
      operands.push_back({operands.size(), machine::kHole});
      if (operand.kind == Operand::Kind::Register) operands.back() = {rules_.cells[reg]};
      if (operand.kind == Operand::Kind::Frame)
        operands.back() = {description_.convention.stack.cell};
    }
    for (size_t at = 0; at < operands.size() && shared < operands.size(); ++at) {
      if (variant_.leaves[at].is_result) operands[at] = operands[shared];
    }
    return operands;
  }

  static Term is_within(term::Builder& terms, Term value, const machine::Type& type) {
    Term holds = terms.truth(false);
    value = terms.extract(value, 0, type.width);
    for (const auto& [first, last] : type.ranges) {
      const Term above = terms.with_constant(term::Op::Sub, value, static_cast<uint64_t>(first));
      const auto span =
          static_cast<uint64_t>(std::min<__int128>(last - first, term::ones(type.width)));
      holds = terms.either(holds, terms.negate(terms.apply(
                                      term::Op::Below, terms.constant(type.width, span), above)));
    }
    return type.condition ? terms.both(holds, is_true(terms, (*type.condition)(terms, {&value, 1})))
                          : holds;
  }

  static Term is_true(term::Builder& terms, Term value) {
    return terms.negate(terms.with_constant(term::Op::Equal, value, 0));
  }

  Term evaluate(World& world, size_t form, const Formula& formula) const {
    std::vector<Term> values;
    for (const size_t place : places_[form])
      values.push_back(place < world.constants.size() ? world.constants[place] : 0);
    return formula(world.terms, values);
  }

  // Returns what holds of them.
  std::vector<Term> make_constants(World& world) const {
    term::Builder& terms = world.terms;
    std::vector<Term> given;
    for (const Leaf& leaf : variant_.leaves) {
      const machine::Type* type = leaf.operand->integer;
      world.constants.push_back(terms.extend(
          term::Op::SExt, terms.variable(type == nullptr ? kMaxWidth : type->width), kMaxWidth));
      if (type != nullptr && !type->ranges.empty())
        given.push_back(is_within(terms, world.constants.back(), *type));
    }
    for (size_t form = 0; form < variant_.forms.size(); ++form) {
      const Form& own = *variant_.forms[form];
      if (own.condition) given.push_back(is_true(terms, evaluate(world, form, *own.condition)));
      for (size_t at = 0; at < own.operands.size(); ++at) {
        if (own.operands[at].formula)
          world.constants[places_[form][at]] = evaluate(world, form, *own.operands[at].formula);
      }
    }
    return given;
  }

  // That a product with a power of two is a shift, which the solver is slow to see.
  void explain_products(term::Builder& terms) {
    for (Term product = 0, end = terms.pool().size(); product < end; ++product) {
      const term::Node node = terms[product];
      if (node.op != term::Op::Mul || terms.known(node.slots[1])) continue;
      for (const size_t at : {0, 1}) {
        const Term shift = terms.apply(term::Op::TrailingZeros, node.slots[at]);
        if (shift >= end) continue;
        question_.given.push_back(terms.implies(
            terms.with_constant(term::Op::Equal, terms.apply(term::Op::Popcount, node.slots[at]),
                                1),
            terms.equal(product, terms.apply(term::Op::Shl, node.slots[1 - at], shift))));
      }
    }
  }

  void claim(Term holds, std::string_view otherwise) {
    question_.claims.push_back(holds);
    complaints_.push_back(otherwise);
  }

  void run_code(Run& run, std::span<const machine::Operand> operands) {
    for (machine::Instruction instruction : variant_.code) {
      for (size_t at = 0; at < instruction.operands.size(); ++at) {
        machine::Operand& operand = instruction.operands[at];
        const machine::Type& type = *instruction.shape->operands[at];
        if (operand.symbol != machine::kHole) continue;
        const machine::Type* own = variant_.leaves[operand.value].operand->integer;
        if (!type.view && (own == nullptr || !own->ranges.empty()))
          claim(is_within(run.terms, run.world.constants[operand.value], type),
                "a constant may not fit its instruction");
        operand = operands[operand.value];
        if (type.view)
          claim(run.terms.truth(!type.view->names[type.view->index(operand.value)].empty()),
                "its instruction cannot name the register");
      }
      run.run(instruction);
    }
  }

  // Meanings have a float in the low bits of its register, where the machine may have another form.
  void hold_floats(Run& run, std::span<const machine::Operand> operands, bool is_after) const {
    const auto& form = description_.convention.float_form;
    std::map<Cell, bool> is_float;
    for (const auto& [leaf, operand] : std::views::zip(variant_.leaves, operands)) {
      if (is_after && leaf.is_result) is_float[operand.value] = leaf.operand->type == Type::Float32;
      if (leaf.operand->is_read && leaf.operand->type == Type::Float32)
        is_float.emplace(operand.value, true);
    }
    for (const auto& [cell, holds] : is_float) {
      if (form && holds) run.cells[cell] = (*form)(run.terms, {&run.cells[cell], 1});
    }
  }

  // Languages leave open which NaN arithmetic gives.
  void compare_result(const Run& wanted, const Run& got, Cell cell, Type type) {
    term::Builder& terms = got.terms;
    const unsigned width =
        is_real(type) && description_.convention.float_form ? kMaxWidth : width_of(type);
    for (unsigned low = 0; low < width; low += kMaxWidth) {
      const auto part = [&](const Run& run) {
        return terms.extract(run.cells[cell + (low / kMaxWidth)], 0, std::min(kMaxWidth, width));
      };
      Term agree = terms.equal(part(wanted), part(got));
      if (is_real(type) &&
          std::ranges::contains(meaning_.effects().nodes, term::Op::Float, &term::Node::op))
        agree =
            terms.either(agree, terms.both(terms.is_nan(part(wanted)), terms.is_nan(part(got))));
      claim(agree, "the result may differ");
    }
  }

  void compare_registers(const Run& wanted, const Run& got,
                         std::span<const machine::Operand> operands) {
    term::Builder& terms = got.terms;
    std::vector<bool> is_free(got.cells.size());
    const auto free = [&](Cell cell, size_t count) {
      std::ranges::fill(is_free.begin() + cell,
                        is_free.begin() + static_cast<ptrdiff_t>(cell + count), true);
    };
    for (const machine::Register& each : description_.convention.scratch)
      free(each.cell, each.view->stride);
    for (size_t reg = 0; reg < rules_.cells.size(); ++reg) {
      const Type type =
          (rules_.class_of(Type::Int64) & bit(reg)) != 0 ? Type::Int64 : Type::Float64;
      if ((variant_.clobbers & bit(reg)) != 0)
        free(rules_.cells[reg], rules_.views[std::to_underlying(type)]->stride);
    }
    for (size_t at = 0; at < operands.size(); ++at) {
      const Leaf& leaf = variant_.leaves[at];
      const Cell cell = operands[at].value;
      if (leaf.is_result || leaf.is_temporary())
        free(cell, rules_.views[std::to_underlying(leaf.operand->type)]->stride);
      if (leaf.is_result) compare_result(wanted, got, cell, leaf.operand->type);
      if (leaf.is_result && variant_.zero_from < kMaxWidth)
        claim(terms.with_constant(term::Op::Below, got.cells[cell],
                                  uint64_t{1} << variant_.zero_from),
              "the result's upper bits may be set");
    }
    for (size_t cell = 0; cell < got.cells.size(); ++cell) {
      // What a call keeps of the others is the convention's business.
      if (rule_.pattern.op == Op::Call && rules_.registers[cell] == kNoReg) continue;
      if (!is_free[cell] && description_.cell_widths[cell] > 1 &&
          wanted.cells[cell] != got.cells[cell])
        claim(terms.equal(wanted.cells[cell], got.cells[cell]), "it may change another register");
    }
  }

  void compare_memory(const Run& wanted, const Run& got) {
    term::Builder& terms = got.terms;
    claim(terms.truth(!got.is_out_of_order && wanted.stores.size() == got.stores.size()),
          "its stores are not the transfer's");
    for (size_t at = 0; at < std::min(wanted.stores.size(), got.stores.size()); ++at) {
      const auto [address, offset, value] = wanted.stores[at];
      const Stored& own = got.stores[at];
      const bool is_alike = offset == own.offset && terms.width(value) == terms.width(own.value);
      claim(is_alike ? terms.both(terms.equal(address, own.address), terms.equal(value, own.value))
                     : terms.truth(false),
            "what it stores may differ");
    }
    for (const Access& access : got.accesses) {
      Term is_wanted = terms.truth(false);
      for (const Access& each : wanted.accesses) {
        if (each.bytes == access.bytes)
          is_wanted = terms.either(is_wanted, terms.equal(each.address, access.address));
      }
      claim(is_wanted, "it may touch other memory");
    }
  }

  void compare_exits(const Run& wanted, const Run& got) {
    term::Builder& terms = got.terms;
    claim(terms.equal(wanted.left, got.left),
          "it may jump when the transfer does not, or the reverse");
    for (const auto& [holds, target] : got.exits) {
      if (!wanted.exits.empty())
        claim(terms.implies(holds, terms.equal(target, wanted.exits[0].second)),
              "it may jump elsewhere");
    }
  }

  std::string prove(size_t shared) {
    World world;
    term::Builder& terms = world.terms;
    for (const uint8_t width : description_.cell_widths)
      world.cells.push_back(terms.variable(width));
    question_ = {.given = make_constants(world)};
    complaints_.clear();
    const std::vector<machine::Operand> operands = assign(shared);
    Run wanted = {world};
    wanted.run({&meaning_, operands});
    hold_floats(wanted, operands, true);
    question_.second_starts = terms.pool().size();
    Run got = {world};
    const Op op = rule_.pattern.op;
    if (op != Op::Call && wanted.accesses.size() == 1)
      got.only_address = wanted.accesses[0].address;
    hold_floats(got, operands, false);
    run_code(got, operands);
    if (op == Op::Trap) claim(got.traps, "it may not trap");
    const size_t unconditional = question_.claims.size();
    compare_registers(wanted, got, operands);
    if (op != Op::Call) compare_memory(wanted, got);
    compare_exits(wanted, got);
    for (Term& each : std::span(question_.claims).subspan(unconditional))
      each = terms.either(wanted.traps, each);
    const bool may_trap = op == Op::Trap || (op >= Op::Divide && op <= Op::SignedModulo);
    claim(terms.implies(got.traps, may_trap ? wanted.traps : terms.truth(false)), "it may trap");
    if (std::ranges::all_of(question_.claims, [&](Term each) { return terms.is(each, 1); }))
      return {};
    explain_products(terms);
    const decide::Decision decision =
        decide::decide(terms, question_, circuits_, {later(Clock::now(), seconds_)});
    if (decision.verdict == term::Verdict::Impossible) return {};
    return formatted("{}{}",
                     decision.verdict == term::Verdict::Unknown ? "it is undecided whether " : "",
                     complaints_[decision.claim]);
  }

  const Rules& rules_;
  const machine::Description& description_;
  const Variant& variant_;
  const Form& rule_;
  smt::Circuits& circuits_;
  double seconds_;
  machine::Shape meaning_;
  std::vector<std::vector<size_t>> places_;  // By form and operand: its first leaf.
  decide::Question question_;
  std::vector<std::string_view> complaints_;
};

// `turn` moves on with each use, so that over all rules every alternative meets many others.
std::vector<Choices> choices_of(const Form& form, bool is_exhaustive, size_t& turn) {
  std::vector<Choices> all = {{}};
  for (const Operand& operand : form.operands) {
    if (operand.mode == nullptr) continue;
    std::vector<Choices> own;
    for (size_t choice = 0; choice < operand.mode->alternatives.size(); ++choice) {
      std::vector<Choices> inner =
          choices_of(operand.mode->alternatives[choice], is_exhaustive, turn);
      if (!is_exhaustive && operand.mode->alternatives.size() > 16)
        inner = {inner[turn++ % inner.size()]};
      for (Choices& each : inner) {
        each.insert(each.begin(), choice);
        own.push_back(std::move(each));
      }
    }
    std::vector<Choices> joined(is_exhaustive ? all.size() * own.size()
                                              : std::max(all.size(), own.size()));
    for (size_t at = 0; at < joined.size(); ++at) {
      joined[at] = all[at % all.size()];
      joined[at].append_range(own[(is_exhaustive ? at / all.size() : at) % own.size()]);
    }
    all = std::move(joined);
  }
  return all;
}

}  // namespace

Proofs prove_rules(const Rules& rules, const Scope& scope, size_t threads) {
  std::vector<std::string> faults(rules.all.size());
  std::atomic<size_t> count = 0;
  std::atomic<size_t> variants = 0;
  in_parallel(threads, rules.all.size(), [&](size_t number) {
    thread_local smt::Circuits circuits;
    const Form& rule = rules.all[number];
    if (!rule.name.contains(scope.only)) return;
    ++count;
    std::string& fault = faults[number];
    try {
      size_t turn = rule.number;
      for (const Choices& choices : choices_of(rule, scope.is_exhaustive, turn)) {
        ++variants;
        const std::string why =
            Prover(rules, rules.variant(rule, choices), circuits, scope.seconds).prove();
        if (why.empty()) continue;
        fault =
            formatted("{}: rule '{}' is not proved: {}", rule.meaning.at.text(), rule.name, why);
        break;
      }
    } catch (const machine::Mistake& mistake) {
      fault = mistake.what();
    }
  });
  std::erase(faults, "");
  return {count, variants, std::move(faults)};
}

}  // namespace hone::backend
