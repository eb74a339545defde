// From declarations to forms and patterns.
#include "backend/rules/rules.h"

#include <set>

namespace hone::backend {

using machine::Kind;
using machine::reject;
using machine::Syntax;

namespace {

constexpr size_t kMaxRuleOperands = 10;
constexpr size_t kMaxOperations = 2000;

// In a transfer, a shift by the width or more may give anything, and so may a real that is too
// large for its integer.
void loosen(Syntax& syntax) {
  static const std::map<std::string_view, Op> shifts = {
      {"<<", Op::ShiftLeft}, {">>", Op::ShiftRight}, {">>s", Op::SignedShiftRight}};
  for (Syntax& part : syntax.parts) loosen(part);
  if (syntax.kind == Kind::Call && syntax.text == "to_signed")
    syntax.text = syntax.parts[0].text = kOpNames[std::to_underlying(Op::ToSigned)];
  if (const auto shift = shifts.find(syntax.text);
      syntax.kind == Kind::Operator && shift != shifts.end()) {
    const machine::Position at = syntax.at;
    syntax = call_of(at, std::string(kOpNames[std::to_underlying(shift->second)]),
                     std::move(syntax.parts));
  }
}

bool is_sized(Op op, std::string_view name) {
  return (op >= Op::Load && op <= Op::ToSigned) || op == Op::Reload || name.starts_with("lanes_") ||
         name == "load_acquire";
}

Pattern operation(Op op, std::vector<Pattern> parts) {
  return {.kind = Pattern::Kind::Operation, .op = op, .parts = std::move(parts)};
}

Pattern literal(int64_t number) { return {.kind = Pattern::Kind::Number, .number = number}; }

}  // namespace

class Rules::Reader {
 public:
  explicit Reader(Rules& rules) : made_(rules), description_(*rules.description_) {}

  void read() {
    for (const std::string_view name : kOpNames) op_named({Kind::Name, {}, std::string(name)});
    const machine::Convention& convention = description_.convention;
    made_.registers.assign(description_.cell_widths.size(), kNoReg);
    for (const machine::Register& each : convention.allocated) {
      made_.registers[each.cell] = made_.cells.size();
      made_.cells.push_back(each.cell);
    }
    for (const machine::Register& each : convention.saved)
      made_.saved |= bit(made_.registers[each.cell]);
    for (Syntax& declaration : description_.selection) declare(declaration);
    description_.selection = {};
    for (Mode* mode : in_order_) index(*mode);
  }

 private:
  void declare(Syntax& syntax) {
    const std::string& name = syntax[0].text;
    if (syntax.text == "hold") {
      hold(syntax);
    } else if (syntax.text == "mode") {
      if (used_.contains(name)) reject(syntax.at, "'{}' is in use, so it can have no more", name);
      if (description_.types.contains(name))
        reject(syntax[0].at, "there is already a type named '{}'", name);
      const auto mode = made_.modes_.try_emplace(name).first;
      for (Syntax& each : syntax.parts[1].parts)
        alternative(each, mode->second.alternatives.emplace_back());
      if (used_.contains(name)) reject(syntax.at, "'{}' cannot be its own operand", name);
      std::erase(in_order_, &mode->second);
      in_order_.push_back(&mode->second);
    } else {
      if (!names_.insert(name).second)
        reject(syntax[0].at, "there is already a rule named '{}'", name);
      Form& rule = made_.all.emplace_back(Form{
          .name = name, .text = {}, .operands = {}, .pattern = {}, .condition = {}, .meaning = {}});
      rule.number = made_.all.size() - 1;
      read_form(syntax.parts[2], rule);
      rule.pattern = statement(rule.meaning.meaning, rule);
    }
  }

  void hold(const Syntax& syntax) {
    const size_t type = std::ranges::find(kTypeNames, syntax[0].text) - kTypeNames.begin();
    if (type == kTypeNames.size() || type <= std::to_underlying(Type::Truth))
      reject(syntax[0].at, "expected one of {}", join(std::span(kTypeNames).subspan(2), ", "));
    const unsigned width = width_of(static_cast<Type>(type));
    const auto& view = type_named(syntax[1]).view;
    if (!view || view->low != 0 || view->width < width)
      reject(syntax[1].at, "expected registers whose low {} bits have a name", width);
    made_.views[type] = &*view;
    made_.value_types_[type] = {
        syntax[0].text, machine::View{view->first, view->stride, 0, static_cast<uint16_t>(width),
                                      false, view->names}};
    for (size_t reg = 0; reg < made_.cells.size(); ++reg) {
      if (made_.cells[reg] >= view->first &&
          made_.cells[reg] < view->first + (view->stride * view->names.size()))
        made_.classes[type] |= bit(reg);
    }
    // A call would keep only a part of the value.
    for (const machine::Register& each : description_.convention.saved) {
      if (each.view->width < width) made_.classes[type] &= ~bit(made_.registers[each.cell]);
    }
    if (std::popcount(made_.classes[type]) < 10)
      reject(syntax[1].at, "at least 10 of these must be in 'set allocated'");
  }

  const machine::Type& type_named(const Syntax& name) const {
    const auto found = description_.types.find(name.text);
    if (found == description_.types.end())
      reject(name.at, "there is no type or mode named '{}'", name.text);
    return found->second;
  }

  Op op_named(const Syntax& name) {
    const auto [known, is_new] =
        made_.ops_.try_emplace(name.text, static_cast<Op>(made_.op_names.size()));
    if (is_new) made_.op_names.push_back(name.text);
    if (made_.op_names.size() > kMaxOperations)
      reject(name.at, "there are more than {} operations", kMaxOperations);
    return known->second;
  }

  // Returns the type that the operand has in the form's meaning.
  const machine::Type* read_type(const Syntax& name, Operand& operand) {
    if (const auto mode = made_.modes_.find(name.text); mode != made_.modes_.end()) {
      used_.insert(name.text);
      operand.kind = Operand::Kind::Mode;
      operand.mode = &mode->second;
      return &made_.mode_type_;
    }
    size_t type = std::ranges::find(kTypeNames, name.text) - kTypeNames.begin();
    if (name.text == "frame") {
      operand.kind = Operand::Kind::Frame;
      type = std::to_underlying(Type::Int64);
    } else if (type == kTypeNames.size()) {
      const machine::Type& own = type_named(name);
      if (!own.alternatives.empty()) reject(name.at, "a rule takes a mode, not a pattern");
      if (!own.view) {
        operand.kind = Operand::Kind::Constant;
        return operand.integer = &own;
      }
      type = std::to_underlying(integer_type(own.view->width));
    }
    operand.type = static_cast<Type>(type);
    if (!made_.holds(operand.type))
      reject(name.at, "no 'hold' has named the registers for {}", kTypeNames[type]);
    return &made_.value_types_[type];
  }

  void read_operand(const Syntax& syntax, Form& form) {
    if (syntax.parts.size() < 2) reject(syntax.at, "expected an operand and its type");
    const std::string& name = syntax[0].text;
    if (std::ranges::contains(form.operands, name, &Operand::name))
      reject(syntax.at, "two operands are named '{}'", name);
    Operand operand = {
        .name = name, .kind = Operand::Kind::Register, .is_once = syntax.text == "once"};
    const machine::Type* type = &made_.computed_type_;
    if (syntax.text == "=") {
      operand.kind = Operand::Kind::Computed;
      operand.formula = formula(form, syntax[1]);
    } else {
      type = read_type(syntax[1], operand);
    }
    if (syntax.parts.size() > 2) {
      const auto fixed = description_.find_register(syntax[2].text);
      operand.fixed = fixed ? made_.registers[fixed->cell] : kNoReg;
      if (operand.kind != Operand::Kind::Register ||
          (bit(operand.fixed) & made_.class_of(operand.type)) == 0)
        reject(syntax[2].at, "'{}' cannot be in this register", name);
    }
    form.meaning.operands.emplace_back(name, type);
    form.operands.push_back(std::move(operand));
  }

  std::unique_ptr<Formula> formula(const Form& form, const Syntax& syntax) const {
    machine::Form constants = {syntax.at, form.meaning.operands, {}, {}, {}};
    for (size_t at = 0; at < form.operands.size(); ++at) {
      if (form.operands[at].kind != Operand::Kind::Constant)
        constants.operands[at] = {"", &made_.computed_type_};
    }
    return std::make_unique<Formula>(description_, constants, syntax);
  }

  void read_form(Syntax& syntax, Form& form) {
    if (syntax[0].parts.size() > kMaxRuleOperands)
      reject(syntax.at, "this has more than {} operands", kMaxRuleOperands);
    form.text = syntax[2].text;
    form.meaning.at = syntax.at;
    for (const Syntax& operand : syntax[0].parts) read_operand(operand, form);
    for (const Syntax& feature : syntax[1].parts) {
      if (!description_.features.contains(feature.text))
        reject(feature.at, "there is no feature named '{}'", feature.text);
      form.meaning.features.push_back(feature.text);
    }
    if (syntax[4].kind != Kind::List) form.condition = formula(form, syntax[4]);
    form.meaning.meaning = std::move(syntax.parts[3]);
    loosen(form.meaning.meaning);
  }

  void alternative(Syntax& syntax, Form& form) {
    if (!is_form(syntax)) {
      const Syntax it = {Kind::Name, syntax.at, "it"};
      const Syntax none = {Kind::List, syntax.at};
      const Syntax operands = {
          Kind::List, syntax.at, "", {{Kind::List, syntax.at, "", {it, syntax}}}};
      syntax = {
          Kind::List, it.at, "", {operands, none, {Kind::String, it.at, "{it}"}, it, none, none}};
    }
    read_form(syntax, form);
    form.pattern = expression(form.meaning.meaning, form);
  }

  static size_t operand_named(const Syntax& name, const Form& form) {
    const auto found = std::ranges::find(form.operands, name.text, &Operand::name);
    if (name.kind != Kind::Name || found == form.operands.end() ||
        found->kind == Operand::Kind::Computed)
      reject(name.at, "a transfer cannot have '{}' here", name.text);
    return found - form.operands.begin();
  }

  std::vector<Pattern> expressions(std::span<const Syntax> list, Form& form) {
    std::vector<Pattern> parts;
    for (const Syntax& each : list) parts.push_back(expression(each, form));
    return parts;
  }

  Pattern unary(const Syntax& syntax, Form& form) {
    Pattern part = expression(syntax[0], form);
    if (syntax.text == "~") return operation(Op::Xor, {part, literal(-1)});
    if (syntax.text == "-")
      return part.kind == Pattern::Kind::Number
                 ? literal(static_cast<int64_t>(-static_cast<uint64_t>(part.number)))
                 : operation(Op::Sub, {literal(0), part});
    if (part.kind != Pattern::Kind::Operation || !is_comparison(part.op))
      reject(syntax.at, "in a transfer, '!' is for comparisons");
    part.op = negation(part.op);
    return part;
  }

  Pattern expression(const Syntax& syntax, Form& form) {
    if (syntax.kind == Kind::Number) return literal(static_cast<int64_t>(number(syntax)));
    if (syntax.kind == Kind::Operator && syntax.parts.size() == 1) return unary(syntax, form);
    if (syntax.kind == Kind::Operator) {
      const auto op = made_.find(syntax.text);
      if (!op) reject(syntax.at, "a transfer cannot have '{}'", syntax.text);
      return operation(*op, expressions(syntax.parts, form));
    }
    if (syntax.kind != Kind::Call) {
      const size_t at = operand_named(syntax, form);
      return {.kind = std::exchange(form.operands[at].is_read, true) ? Pattern::Kind::Repeat
                                                                     : Pattern::Kind::Operand,
              .number = static_cast<int64_t>(at)};
    }
    const Op op = op_named(syntax[0]);
    const std::span<const Syntax> arguments = syntax[1].parts;
    const bool has_size = is_sized(op, syntax[0].text) && !arguments.empty();
    Pattern made =
        operation(op, expressions(arguments.first(arguments.size() - (has_size ? 1 : 0)), form));
    if (has_size) made.size = number(arguments.back());
    if (made.parts.size() > 3) reject(syntax.at, "an operation has at most 3 operands");
    return made;
  }

  Pattern assignment(const Syntax& syntax, Form& rule) {
    if (syntax[0].kind == Kind::Call && syntax[0].text == "mem") {
      Pattern store = expression(syntax[0], rule);
      store.op = Op::Store;
      store.parts.push_back(expression(syntax[1], rule));
      return store;
    }
    rule.result = static_cast<int>(operand_named(syntax[0], rule));
    if (rule.operands[rule.result].kind != Operand::Kind::Register)
      reject(syntax[0].at, "a rule's result is a register or mem(…)");
    return expression(syntax[1], rule);
  }

  Pattern statement(const Syntax& syntax, Form& rule) {
    const auto is_jump = [](const Syntax& each) {
      return each.kind == Kind::Keyword && each.text == "goto";
    };
    if (syntax.kind == Kind::Assign) return assignment(syntax, rule);
    if (syntax.kind == Kind::Call) return expression(syntax, rule);
    if (is_jump(syntax) && syntax[0].text == "?")
      return operation(Op::Branch, expressions(syntax[0].parts, rule));
    if (syntax.kind == Kind::Keyword)
      return operation(op_named(syntax), expressions(syntax.parts, rule));
    if (syntax.kind != Kind::If || syntax[1].parts.size() != 1 || !is_jump(syntax[1][0]) ||
        !syntax[2].parts.empty())
      reject(syntax.at, "a rule means one assignment, jump, branch, call or operation");
    return operation(Op::Branch, {expression(syntax[0], rule), expression(syntax[1][0][0], rule)});
  }

  void index(Mode& mode) const {
    mode.by_op.resize(made_.op_names.size());
    for (size_t choice = 0; choice < mode.alternatives.size(); ++choice) {
      const std::vector<bool> roots = made_.roots(mode.alternatives[choice]);
      for (size_t op = 0; op < roots.size(); ++op) {
        if (roots[op]) mode.by_op[op].push_back(choice);
      }
    }
  }

  Rules& made_;
  machine::Description& description_;
  std::set<std::string> names_;
  std::set<std::string> used_;
  std::vector<Mode*> in_order_;  // Each after those that it uses.
};

Result<std::unique_ptr<Rules>> Rules::create(std::unique_ptr<machine::Description> description) {
  auto rules = std::make_unique<Rules>();
  const machine::Convention& convention = description->convention;
  if (convention.allocated.size() > kNoReg || description->features.size() > kNoReg)
    return bad_input(
        "a description for the code generator has at most 64 allocated registers and 64 features");
  for (const auto& each : {convention.stack, convention.frame_pointer, convention.base_pointer}) {
    if (each.view == nullptr)
      return bad_input(
          "a description for the code generator sets stack, frame_pointer and base_pointer");
  }
  rules->description_ = std::move(description);
  try {
    Reader(*rules).read();
  } catch (const machine::Mistake& mistake) {
    return bad_input("{}", mistake.what());
  }
  return rules;
}

std::optional<Op> Rules::find(std::string_view name) const {
  const auto found = ops_.find(name);
  return found == ops_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<bool> Rules::roots(const Form& form) const {
  std::vector<bool> ops(op_names.size());
  const auto add = [&](Op op) { ops[std::to_underlying(op)] = true; };
  if (form.pattern.kind != Pattern::Kind::Operand) {
    add(form.pattern.op);
    return ops;
  }
  const Operand& operand = form.operands[form.pattern.number];
  if (operand.kind == Operand::Kind::Register) ops.flip();
  if (operand.kind == Operand::Kind::Frame) add(Op::Frame);
  if (operand.kind == Operand::Kind::Constant)
    std::ranges::for_each(std::array{Op::Constant, Op::Symbol, Op::Add}, add);
  for (size_t op = 0; operand.mode != nullptr && op < ops.size(); ++op)
    ops[op] = !operand.mode->by_op[op].empty();
  return ops;
}

uint64_t Rules::feature_bit(std::string_view name) const {
  return uint64_t{1} << std::distance(description().features.begin(),
                                      description().features.find(name));
}

}  // namespace hone::backend
