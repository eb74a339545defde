// From a rule's text to instructions, and from their effects to what the allocator must know.
#include "backend/rules/rules.h"
#include "support/text.h"

namespace hone::backend {
namespace {

using machine::kHole;
using machine::reject;

constexpr size_t kMaxHoles = 64;

std::string_view trimmed(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  return text;
}

class Maker {
 public:
  Maker(const Rules& rules, std::span<const uint16_t> choices) : rules_(rules), choices_(choices) {}

  Variant make(const Form& rule) {
    for (const std::string& line : fill(rule)) add_instruction(rule, line);
    for (const Form* form : made_.forms) require(form->meaning.features);
    find_constraints(rule);
    const Pattern& root = rule.pattern;
    const auto is_plain = [&](const Pattern& part) {
      return part.kind == Pattern::Kind::Operand &&
             rule.operands[part.number].kind == Operand::Kind::Register &&
             rule.operands[part.number].fixed == kNoReg;
    };
    made_.commutes =
        commutes(root.op) && made_.leaves.size() == 2 && std::ranges::all_of(root.parts, is_plain);
    made_.takes_both_ways = root.op == Op::Branch && root.parts.size() == 3;
    return std::move(made_);
  }

 private:
  struct Filling {
    std::vector<std::string> lines;  // Of a mode: instructions, and then its own text.
    size_t leaf = 0;
  };

  std::string hole(const Form& form, size_t leaf, std::string_view view_name) {
    const Operand& operand = *made_.leaves[leaf].operand;
    machine::Hole made = {rules_.views[std::to_underlying(operand.type)],
                          operand.integer != nullptr && operand.integer->may_be_symbol};
    if (!view_name.empty()) {
      const auto& types = rules_.description().types;
      const auto type = types.find(view_name);
      const auto* view = type != types.end() && type->second.view ? &*type->second.view : nullptr;
      if (made.view == nullptr || view == nullptr || view->first != made.view->first)
        reject(form.meaning.at, "'{}' is no view of the register '{}'", view_name, operand.name);
      made.view = view;
    }
    if (holes_.size() == kMaxHoles)
      reject(form.meaning.at, "this names more than {} operands", kMaxHoles);
    holes_.push_back(made);
    leaves_.push_back(leaf);
    return {machine::kHoleByte, static_cast<char>('0' + holes_.size() - 1)};
  }

  // What a mode has before its last semicolon goes before the first instruction that names it.
  std::vector<std::string> fill(const Form& form) {
    made_.forms.push_back(&form);
    std::vector<Filling> fillings;
    for (const Operand& operand : form.operands) {
      if (operand.mode != nullptr) {
        const uint16_t choice = choices_[next_choice_++];
        fillings.push_back({fill(operand.mode->alternatives[choice])});
      } else {
        fillings.push_back({{}, made_.leaves.size()});
        made_.leaves.push_back({&operand, &operand - form.operands.data() == form.result});
      }
    }
    std::vector<std::string> lines;
    for (const std::string_view text : words(form.text, ';')) {
      std::string line = fill_line(form, trimmed(text), fillings, lines);
      lines.push_back(std::move(line));
    }
    return lines;
  }

  std::string fill_line(const Form& form, std::string_view text, std::vector<Filling>& fillings,
                        std::vector<std::string>& lines) {
    std::string line;
    for (size_t open = text.find('{'); open != std::string_view::npos; open = text.find('{')) {
      const size_t close = text.find('}', open);
      const std::string_view inside = text.substr(open + 1, close - open - 1);
      const size_t colon = std::min(inside.find(':'), inside.size());
      const auto operand =
          std::ranges::find(form.operands, inside.substr(0, colon), &Operand::name);
      if (close == std::string_view::npos || operand == form.operands.end())
        reject(form.meaning.at, "the text names '{}', which is no operand", inside);
      line += text.substr(0, open);
      Filling& filling = fillings[operand - form.operands.begin()];
      if (operand->mode == nullptr) {
        line += hole(form, filling.leaf, inside.substr(std::min(colon + 1, inside.size())));
      } else if (!filling.lines.empty()) {
        line += filling.lines.back();
        lines.insert(lines.end(), filling.lines.begin(), filling.lines.end() - 1);
        filling.lines.erase(filling.lines.begin(), filling.lines.end() - 1);
      }
      text.remove_prefix(close + 1);
    }
    return line.append(text);
  }

  std::string shown(std::string line) const {
    for (size_t at = line.find(machine::kHoleByte); at != std::string::npos;
         at = line.find(machine::kHoleByte))
      line.replace(at, 2,
                   formatted("{{{}}}", made_.leaves[leaves_[line[at + 1] - '0']].operand->name));
    return line;
  }

  void require(const std::vector<std::string>& features) {
    for (const std::string& feature : features) made_.features |= rules_.feature_bit(feature);
  }

  void add_instruction(const Form& rule, const std::string& line) {
    auto instruction = match(rules_.description(), line, holes_);
    if (!instruction)
      reject(rule.meaning.at, "'{}' in rule '{}' is no described instruction", shown(line),
             rule.name);
    for (machine::Operand& operand : instruction->operands) {
      if (operand.symbol == kHole) operand.value = leaves_[operand.value];
    }
    require(instruction->shape->features());
    made_.code.push_back(std::move(*instruction));
  }

  Leaf* leaf_at(const machine::Instruction& instruction, machine::Place place) {
    return place.operand >= 0 && instruction.operands[place.operand].symbol == kHole
               ? &made_.leaves[instruction.operands[place.operand].value]
               : nullptr;
  }

  void note_write(const Form& rule, const machine::Instruction& instruction,
                  const machine::Write& write) {
    const Leaf* leaf = leaf_at(instruction, write.place);
    if (leaf == nullptr) {
      const Mask clobbered = bit(rules_.registers[instruction.cell(write.place)]);
      made_.clobbers |= clobbered;
      has_written_ |= clobbered != 0;
      if (rule.result >= 0 && (clobbered & bit(rule.operands[rule.result].fixed)) != 0)
        made_.zero_from = term::kMaxWidth;
    } else if (leaf->is_result) {
      has_written_ = true;
      const auto& nodes = instruction.shape->effects().nodes;
      const term::Node& value = nodes[write.value];
      const bool clears = is_integer(leaf->operand->type) && value.op == term::Op::ZExt &&
                          value.width == term::kMaxWidth;
      made_.zero_from = clears ? nodes[value.slots[0]].width : term::kMaxWidth;
    } else if (!leaf->is_temporary()) {
      reject(rule.meaning.at, "rule '{}' writes '{}', which is not its result", rule.name,
             leaf->operand->name);
    }
  }

  void find_constraints(const Form& rule) {
    for (const machine::Instruction& instruction : made_.code) {
      const machine::Effects& effects = instruction.shape->effects();
      for (const machine::Input& input : effects.inputs) {
        Leaf* leaf =
            input.source == machine::Source::Cell ? leaf_at(instruction, input.place) : nullptr;
        if (leaf != nullptr && !leaf->is_result) leaf->is_late |= has_written_;
      }
      for (const machine::Write& write : effects.writes) note_write(rule, instruction, write);
    }
  }

  const Rules& rules_;
  std::span<const uint16_t> choices_;
  size_t next_choice_ = 0;
  std::vector<machine::Hole> holes_;
  std::vector<size_t> leaves_;  // By hole.
  bool has_written_ = false;
  Variant made_;
};

}  // namespace

const Variant& Rules::variant(const Form& rule, std::span<const uint16_t> choices) const {
  const std::scoped_lock lock(mutex_);
  std::pair key(rule.number, std::vector(choices.begin(), choices.end()));
  const auto known = variants_.find(key);
  if (known != variants_.end()) return known->second;
  return variants_.emplace(std::move(key), Maker(*this, choices).make(rule)).first->second;
}

}  // namespace hone::backend
