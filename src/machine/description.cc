#include "machine/description.h"

#include <set>

#include "machine/formula.h"
#include "machine/language/meaning.h"

namespace hone::machine {
namespace {

// Adds the variant with this number to the shape. Earlier alternatives have lower numbers.
std::vector<Piece> flatten(const Form& form, size_t variant, Shape& shape) {
  shape.forms.push_back(&form);
  std::vector<std::vector<Piece>> shown;
  size_t step = form.variants;
  for (const auto& [name, type] : form.operands) {
    step /= type->variants;
    size_t rest = variant / step % type->variants;
    if (type->alternatives.empty()) {
      shown.push_back({{"", static_cast<int>(shape.operands.size())}});
      shape.operands.push_back(type);
    }
    for (const Form& alternative : type->alternatives) {
      if (rest < alternative.variants) {
        shown.push_back(flatten(alternative, rest, shape));
        break;
      }
      rest -= alternative.variants;
    }
  }
  std::vector<Piece> pieces;
  for (const Piece& piece : form.pieces) {
    if (piece.usual) {
      pieces.push_back({piece.text, shown[piece.operand][0].operand, piece.usual});
      continue;
    }
    if (!piece.text.empty()) pieces.push_back({piece.text});
    if (piece.operand >= 0) std::ranges::copy(shown[piece.operand], std::back_inserter(pieces));
  }
  return pieces;
}

}  // namespace

bool fits(const Type& type, uint64_t value) {
  const __int128 plain = value & term::ones(type.width);
  const __int128 with_sign = term::as_signed(plain, type.width);
  const auto holds = [&](const auto& range) {
    return (range.first <= plain && plain <= range.second) ||
           (range.first <= with_sign && with_sign <= range.second);
  };
  return std::ranges::any_of(type.ranges, holds) &&
         (!type.condition || (*type.condition)(value) != 0);
}

bool Shape::has_vectors() const {
  return std::ranges::any_of(operands, [&](const Type* type) {
    return type->view && description->is_vector(*type->view);
  });
}

const Effects& Shape::effects() const {
  std::call_once(once_, [this] { effects_ = std::make_unique<Effects>(elaborate(*this)); });
  return *effects_;
}

std::vector<std::string> Shape::features() const {
  std::vector<std::string> all;
  for (const Form* form : forms) std::ranges::copy(form->features, std::back_inserter(all));
  return all;
}

std::string Shape::name() const {
  std::string text;
  for (const Piece& piece : pieces)
    text += piece.text + (piece.operand < 0 ? "" : operands[piece.operand]->name);
  return text;
}

const std::deque<Shape>& Description::shapes(size_t instruction) const {
  const std::scoped_lock lock(mutex_);
  std::deque<Shape>& all = shapes_[instruction];
  const Form& form = instructions[instruction];
  while (all.size() < form.variants) {
    Shape& shape = all.emplace_back();
    shape.description = this;
    shape.pieces = flatten(form, all.size() - 1, shape);
  }
  return all;
}

Result<> Description::check() const {
  try {
    for (size_t instruction = 0; instruction < instructions.size(); ++instruction) {
      // Whether a meaning is well typed depends on nothing else of its operands.
      std::set<std::vector<int>> checked;
      for (const Shape& shape : shapes(instruction)) {
        if (checked.insert(operand_kinds(shape)).second) shape.effects();
      }
    }
  } catch (const Mistake& mistake) {
    return bad_input("{}", mistake.what());
  }
  return {};
}

std::optional<Register> Description::find_register(std::string_view name) const {
  const auto found = registers.find(name);
  return found == registers.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace hone::machine
