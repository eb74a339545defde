#include "machine/language/meaning.h"

#include <algorithm>
#include <utility>

#include "machine/language/values.h"

namespace hone::machine {
namespace {

constexpr size_t kMaxSteps = 200'000;
constexpr size_t kMaxDepth = 5 * kMaxNesting;
constexpr size_t kCallsShown = 4;

class Elaborator {
 public:
  explicit Elaborator(const Shape& shape)
      : shape_(shape), description_(*shape.description), recorder_(description_) {}

  Effects effects() {
    Frame frame = {operands()};
    try {
      run(shape_.forms[0]->meaning, frame);
    } catch (const Mistake& mistake) {
      throw Mistake(formatted("{}\n  in '{}' at {}", mistake.what(), shape_.name(),
                              shape_.forms[0]->at.text()));
    }
    if (frame.result) reject(*frame.result->at, "an instruction has no result; assign it");
    return recorder_.finish();
  }

  std::vector<int> kinds() {
    std::vector<int> result;
    for (const auto& [name, value] : operands()) {
      result.push_back(static_cast<int>(value.width()));
      result.push_back(static_cast<int>(value.is.index()));
    }
    return result;
  }

 private:
  using Names = std::vector<std::pair<std::string_view, Value>>;

  struct Frame {
    Names names;
    std::optional<Value> result = {};
  };

  // Those of the shape's next form.
  Names operands() {
    const Form& form = *shape_.forms[next_form_++];
    Names names;
    for (const auto& [name, type] : form.operands) {
      if (!type->alternatives.empty()) {
        const Form& chosen = *shape_.forms[next_form_];
        Frame frame = {operands()};
        names.emplace_back(name, value(chosen.meaning, frame));
        continue;
      }
      const Place place = {next_operand_++};
      Value operand = {Undefined{}, &form.at};
      if (type->view) {
        operand.is = InRegister{&*type->view, place};
      } else {
        operand.is = recorder_.whole(recorder_.input({Source::Integer, place}, type->width));
      }
      names.emplace_back(name, operand);
    }
    return names;
  }

  Value named(const Syntax& name, const Frame& frame) {
    for (size_t at = frame.names.size(); at-- > 0;) {
      if (frame.names[at].first == name.text) return {frame.names[at].second.is, &name.at};
    }
    if (const auto found = description_.find_register(name.text))
      return {InRegister{found->view, {-1, found->cell}}, &name.at};
    if (const auto found = description_.features.find(name.text);
        found != description_.features.end())
      return {recorder_.whole(recorder_.cell({-1, found->second}, 1)), &name.at};
    if (name.text == "undefined") return {Undefined{}, &name.at};
    if (name.text != "next") reject(name.at, "nothing is named '{}'", name.text);
    return {recorder_.whole(recorder_.input({Source::Next}, term::kMaxWidth)), &name.at};
  }

  std::vector<Value> values(const Syntax& list, Frame& frame) {
    std::vector<Value> result;
    result.reserve(list.parts.size());
    for (const Syntax& part : list.parts) result.push_back(value(part, frame));
    return result;
  }

  std::optional<Value> call(const Syntax& syntax, Frame& caller) {
    const Syntax& name = syntax[0];
    const std::vector<Value> arguments = values(syntax[1], caller);
    if (is_builtin(name.text)) return call_builtin(recorder_, name, arguments);
    const auto found = description_.functions.find(name.text);
    if (found == description_.functions.end())
      reject(name.at, "there is no function named '{}'", name.text);
    const std::vector<Syntax>& parameters = found->second[1].parts;
    if (parameters.size() != arguments.size())
      reject(syntax.at, "'{}' takes {} values, not {}", name.text, parameters.size(),
             arguments.size());
    Frame frame;
    for (size_t at = 0; at < arguments.size(); ++at)
      frame.names.emplace_back(parameters[at].text, arguments[at]);
    try {
      run(found->second[2], frame);
    } catch (const Mistake& mistake) {
      if (++calls_shown_ > kCallsShown) throw;
      throw Mistake(
          formatted("{}\n  in '{}', called at {}", mistake.what(), name.text, syntax.at.text()));
    }
    if (frame.result) frame.result->at = &syntax.at;
    return frame.result;
  }

  Value lanes(const Syntax& syntax, Frame& frame) {
    std::vector<Value> parts;
    for (unsigned index = amount(value(syntax[2], frame), 1, kMaxBits); index-- > 0;) {
      frame.names.emplace_back(syntax[1].text, Value{Number{index}, &syntax.at});
      parts.push_back(value(syntax[0], frame));
      frame.names.pop_back();
    }
    return {call_builtin(recorder_, {.at = syntax.at, .text = "join"}, parts).is, &syntax.at};
  }

  Value operation(const Syntax& syntax, Frame& frame) {
    std::vector<Value> operands = {value(syntax[0], frame)};
    if (const Number* known = operands[0].number(); known != nullptr && syntax.text == "?")
      return value(syntax[*known != 0 ? 1 : 2], frame);
    for (size_t at = 1; at < syntax.parts.size(); ++at)
      operands.push_back(value(syntax[at], frame));
    return {operate(recorder_, syntax, operands).is, &syntax.at};
  }

  // A mistake ends the whole elaboration, so the depth need not be restored then.
  void enter(const Syntax& syntax) {
    if (++depth_ > kMaxDepth) reject(syntax.at, "functions call each other without end here");
    if (++steps_ > kMaxSteps) reject(syntax.at, "one meaning takes more than {} steps", kMaxSteps);
  }

  Value value(const Syntax& syntax, Frame& frame) {
    enter(syntax);
    std::optional<Value> result;
    // clang-format off
    switch (syntax.kind) {
      case Kind::Number: result = {number(syntax), &syntax.at}; break;
      case Kind::Name: result = named(syntax, frame); break;
      case Kind::Operator: result = operation(syntax, frame); break;
      case Kind::Lanes: result = lanes(syntax, frame); break;
      case Kind::Call: result = call(syntax, frame); break;
      default: break;
    }
    // clang-format on
    if (!result) reject(syntax.at, "this has no value");
    --depth_;
    return *result;
  }

  void branch(const Syntax& syntax, Frame& frame) {
    const Value condition = value(syntax[0], frame);
    if (const Number* known = condition.number()) {
      run(syntax[*known != 0 ? 1 : 2], frame);
      return;
    }
    term::Builder& terms = recorder_.terms();
    const Term holds = recorder_.word(condition, 1);
    const Term outer = guard_;
    for (const size_t arm : {1, 2}) {
      guard_ = terms.both(outer, arm == 1 ? holds : terms.negate(holds));
      Frame inner = {frame.names};
      run(syntax[arm], inner);
      if (inner.result) reject(*inner.result->at, "a result cannot be conditional; use ? and :");
    }
    guard_ = outer;
  }

  void keyword(const Syntax& syntax, Frame& frame) {
    static const std::map<std::string_view, Transfer> transfers = {
        {"goto", Transfer::Jump}, {"call", Transfer::Call}, {"return", Transfer::Return}};
    if (syntax.text == "trap") {
      recorder_.trap(guard_);
    } else if (syntax.text == "result") {
      frame.result = value(syntax[0], frame);
    } else {
      recorder_.transfer(transfers.at(syntax.text), value(syntax[0], frame), guard_);
    }
  }

  void run(const Syntax& syntax, Frame& frame) {
    enter(syntax);
    if (syntax.kind == Kind::List) {
      const size_t outer = frame.names.size();
      for (const Syntax& statement : syntax.parts) {
        if (!frame.result) run(statement, frame);
      }
      frame.names.erase(frame.names.begin() + static_cast<ptrdiff_t>(outer), frame.names.end());
    } else if (syntax.kind == Kind::Let) {
      if (syntax[0].kind != Kind::Name) reject(syntax.at, "a family already gives this a value");
      Value bound = value(syntax[1], frame);
      if (bound.width() != 0) bound.is = recorder_.read(bound);
      frame.names.emplace_back(syntax[0].text, bound);
    } else if (syntax.kind == Kind::Assign) {
      const Value place = value(syntax[0], frame);
      recorder_.write(place, value(syntax[1], frame), guard_);
    } else if (syntax.kind == Kind::If) {
      branch(syntax, frame);
    } else if (syntax.kind == Kind::Keyword) {
      keyword(syntax, frame);
    } else {
      call(syntax, frame);
    }
    --depth_;
  }

  const Shape& shape_;
  const Description& description_;
  Recorder recorder_;
  Term guard_ = recorder_.terms().truth(true);
  size_t next_form_ = 0;
  int next_operand_ = 0;
  size_t depth_ = 0;
  size_t steps_ = 0;
  size_t calls_shown_ = 0;
};

}  // namespace

Effects elaborate(const Shape& shape) { return Elaborator(shape).effects(); }

std::vector<int> operand_kinds(const Shape& shape) { return Elaborator(shape).kinds(); }

}  // namespace hone::machine
