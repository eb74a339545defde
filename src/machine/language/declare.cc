// Turns declarations into a Description.
#include <algorithm>
#include <bit>
#include <set>
#include <variant>

#include "machine/formula.h"
#include "machine/language/meaning.h"

namespace hone::machine {
namespace {

constexpr size_t kMaxCells = 1024;
constexpr size_t kMaxVariants = 4096;
constexpr size_t kMaxRegexBytes = 200;
constexpr size_t kMaxOperands = 32;
constexpr int64_t kMaxCycles = 1000;
constexpr int64_t kLeastReach = 16;

unsigned bounded(const Syntax& syntax, int64_t least, int64_t most) {
  const auto value = number(syntax);
  if (value < least || value > most) reject(syntax.at, "this must be from {} to {}", least, most);
  return value;
}

const std::string& name_of(const Syntax& syntax) {
  if (syntax.kind != Kind::Name)
    reject(syntax.at, "a name is needed where a family puts this value");
  if (syntax.text.contains('{')) reject(syntax.at, "no family has what '{}' asks for", syntax.text);
  return syntax.text;
}

// {x} is an operand. {x=0} may be left out when it is 0, and {, |x=0} takes its comma along.
void add_hole(std::string_view hole, const Position& at, Form& form) {
  if (const size_t bar = hole.find('|'); hole.contains('=')) {
    form.pieces.emplace_back();
    if (bar < hole.rfind('=')) form.pieces.back().text = hole.substr(0, bar);
    const std::string usual(hole.substr(hole.rfind('=') + 1));
    form.pieces.back().usual = number({Kind::Number, at, usual});
    hole = hole.substr(0, hole.rfind('='));
    hole.remove_prefix(bar < hole.size() ? bar + 1 : 0);
  }
  const auto operand =
      std::ranges::find_if(form.operands, [&](const auto& each) { return each.first == hole; });
  if (operand == form.operands.end()) reject(at, "the text names '{}', which is no operand", hole);
  if (form.pieces.back().usual && operand->second->ranges.empty())
    reject(at, "only an integer can be left out, and '{}' is none", hole);
  form.pieces.back().operand = static_cast<int>(operand - form.operands.begin());
  form.pieces.emplace_back();
}

void add_pieces(const Syntax& string, Form& form) {
  form.pieces.emplace_back();
  for (std::string_view text = string.text; !text.empty(); text.remove_prefix(1)) {
    if (text.starts_with("{{") || text.starts_with("}}")) {
      text.remove_prefix(1);
    } else if (text[0] == '{') {
      const size_t close = text.find('}');
      if (close == std::string_view::npos) reject(string.at, "a '{{' in the text is not closed");
      add_hole(text.substr(1, close - 1), string.at, form);
      text.remove_prefix(close);
      continue;
    }
    form.pieces.back().text += text[0];
  }
  for (size_t at = 0; at < form.operands.size(); ++at) {
    if (std::ranges::count(form.pieces, at, &Piece::operand) != 1)
      reject(string.at, "the text must show '{}' once", form.operands[at].first);
  }
}

void count_variants(Form& form) {
  for (const auto& [name, type] : form.operands) {
    form.variants *= type->variants;
    if (form.variants > kMaxVariants)
      reject(form.at, "this has more than {} variants", kMaxVariants);
  }
}

class Declarer {
 public:
  explicit Declarer(Description& description) : made_(description) {}

  void declare(Syntax& syntax) {
    const std::string& keyword = syntax.text;
    if (keyword == "inst") {
      instruction(syntax.parts[0]);
    } else if (keyword == "hold" || keyword == "mode" || keyword == "rule") {
      selection(syntax);
    } else if (keyword == "def") {
      function(syntax);
    } else if (keyword == "set") {
      set(syntax[0], syntax[1].parts);
    } else if (keyword == "respell") {
      respelling(syntax[0]);
    } else if (keyword == "features") {
      for (const Syntax& name : syntax[0].parts) made_.features[name_of(name)] = add_cells(name, 1);
    } else if (keyword == "flags") {
      file({Kind::Name, syntax.at, "flags " + syntax.at.text()}, 1, syntax[0], {});
    } else if (keyword == "registers") {
      file(syntax[0], bounded(syntax[1], 1, kMaxBits), syntax[2], syntax[3]);
    } else if (keyword == "view") {
      view(syntax);
    } else if (keyword == "pattern") {
      pattern(syntax);
    } else {
      integer(syntax);
    }
  }

 private:
  Type& add_type(const Syntax& name, Type type) {
    type.name = name.text.starts_with("flags ") ? name.text : name_of(name);
    const auto [place, is_new] = made_.types.emplace(type.name, type);
    if (!is_new) reject(name.at, "there is already a type named '{}'", name.text);
    return place->second;
  }

  const Type& type_named(const Syntax& name) const {
    const auto found = made_.types.find(name_of(name));
    if (found == made_.types.end()) reject(name.at, "there is no type named '{}'", name.text);
    return found->second;
  }

  Cell add_cells(const Syntax& name, unsigned width) {
    const Cell first = made_.cell_widths.size();
    for (unsigned low = 0; low < width; low += term::kMaxWidth)
      made_.cell_widths.push_back(std::min(width - low, term::kMaxWidth));
    if (made_.cell_widths.size() > kMaxCells)
      reject(name.at, "the registers take more than {} words", kMaxCells);
    return first;
  }

  void add_view(const Syntax& name, View view, const Syntax& names, const Syntax& numbers) {
    if (!numbers.parts.empty() && numbers.parts.size() != 2)
      reject(numbers.at, "expected the numbers of the first two registers");
    for (const Syntax& each : names.parts) {
      const size_t index = view.names.size();
      view.texts.push_back(view.names.emplace_back(each.text == "_" ? "" : name_of(each)));
      if (numbers.parts.empty() || each.text == "_") continue;
      const unsigned first = bounded(numbers[0], 0, kMaxCells);
      view.texts.back() =
          std::to_string(first + (index * (bounded(numbers[1], first + 1, 2 * kMaxCells) - first)));
    }
    if (std::ranges::all_of(view.names, &std::string::empty))
      reject(name.at, "no register is named");
    const Type& type = add_type(name, {.name = "", .view = view});
    for (size_t index = 0; index < view.names.size(); ++index) {
      if (view.names[index].empty()) continue;
      const Register named = {type.view ? &*type.view : nullptr,
                              static_cast<Cell>(view.first + (index * view.stride))};
      const Register& first = made_.registers.emplace(view.names[index], named).first->second;
      if (first.cell != named.cell || first.view->low != view.low ||
          first.view->width != view.width)
        reject(names[index].at, "'{}' already names other bits", view.names[index]);
    }
  }

  void file(const Syntax& name, unsigned width, const Syntax& names, const Syntax& numbers) {
    if (width > term::kMaxWidth && width % term::kMaxWidth != 0)
      reject(name.at, "a register of more than 64 bits must have a multiple of 64");
    const Cell first = made_.cell_widths.size();
    for (const Syntax& each : names.parts) add_cells(each, width);
    const uint16_t stride = (width + term::kMaxWidth - 1) / term::kMaxWidth;
    add_view(name, {first, stride, 0, static_cast<uint16_t>(width), false, {}}, names, numbers);
    files_.insert(name.text);
  }

  void view(const Syntax& syntax) {
    const auto& whole = type_named(syntax[1]).view;
    if (!whole || !files_.contains(syntax[1].text))
      reject(syntax[1].at, "'{}' was not declared by 'registers'", syntax[1].text);
    const uint16_t low = bounded(syntax[2], 0, whole->width - 1);
    const uint16_t width = bounded(syntax[3], 1, whole->width - low);
    const bool zeroes = syntax[4].text == "zeroes";
    if (!zeroes && syntax[4].text != "keeps")
      reject(syntax[4].at, "say whether a write 'keeps' or 'zeroes' the rest");
    if (syntax[5].parts.size() > whole->names.size())
      reject(syntax[5].at, "'{}' has only {} registers", syntax[1].text, whole->names.size());
    add_view(syntax[0], {whole->first, whole->stride, low, width, zeroes, {}}, syntax[5],
             syntax[6]);
  }

  // It is tried at once, so that a mistake in it is found here.
  std::shared_ptr<const Formula> formula(unsigned width, const Syntax& syntax) const {
    const auto made = std::make_shared<const Formula>(made_, width, syntax);
    (*made)(0);
    return made;
  }

  void integer(const Syntax& syntax) {
    Type type = {.name = "", .width = term::kMaxWidth, .may_be_symbol = true};
    if (syntax.text == "integer") {
      type.width = bounded(syntax[1], 1, term::kMaxWidth);
      const std::pair<__int128, __int128> all = {-__int128{term::sign_bit(type.width)},
                                                 term::ones(type.width)};
      for (const Syntax& range : syntax[2].parts) {
        const auto& [first, last] = type.ranges.emplace_back(number(range[0]), number(range[1]));
        if (first > last || first < all.first || last > all.second)
          reject(range.at, "this range is empty, or does not fit in {} bits", type.width);
      }
      if (type.ranges.empty()) type.ranges.push_back(all);
      type.may_be_symbol = syntax[3].kind != Kind::List;
      if (type.may_be_symbol && syntax[3].text != "symbol")
        reject(syntax[3].at, "expected 'symbol'");
      if (syntax[4].kind != Kind::List) type.condition = formula(type.width, syntax[4]);
    } else {
      type.may_have_offset = syntax[1].kind != Kind::List;
      if (type.may_have_offset && syntax[1].text != "offset")
        reject(syntax[1].at, "expected 'offset'");
      if (syntax[2].kind != Kind::List) type.reach = bounded(syntax[2], kLeastReach, INT32_MAX);
    }
    add_type(syntax[0], type);
  }

  void selection(Syntax& syntax) {
    name_of(syntax[0]);
    if (syntax.text == "rule" && syntax[1].kind == Kind::Name) {
      Syntax copy = syntax[2];
      instruction(copy);
    }
    made_.selection.push_back(std::move(syntax));
  }

  Form form(Syntax& syntax) const {
    if (!is_form(syntax)) {
      return {
          syntax.at, {{"it", &type_named(syntax)}}, {}, {{"", 0}}, {Kind::Name, syntax.at, "it"}};
    }
    Form result = {syntax.at, {}, {}, {}, std::move(syntax.parts[3])};
    for (const Syntax& operand : syntax[0].parts) {
      if (operand.parts.size() != 2 || !operand.text.empty())
        reject(operand.at, "expected an operand and its type");
      const std::string& name = name_of(operand[0]);
      if (std::ranges::any_of(result.operands,
                              [&](const auto& each) { return each.first == name; }))
        reject(operand.at, "two operands are named '{}'", name);
      result.operands.emplace_back(name, &type_named(operand[1]));
    }
    for (const Syntax& feature : syntax[1].parts) {
      if (!made_.features.contains(name_of(feature)))
        reject(feature.at, "there is no feature named '{}'", feature.text);
      result.features.push_back(feature.text);
    }
    if (syntax[4].kind != Kind::List) reject(syntax[4].at, "only a rule or a mode has 'when'");
    if (syntax[5].kind != Kind::List) result.cycles = bounded(syntax[5], 1, kMaxCycles);
    add_pieces(syntax[2], result);
    return result;
  }

  // Counts patterns too, so that it also bounds their nesting.
  size_t operand_count(const Form& form) {
    size_t count = 0;
    for (const auto& [name, type] : form.operands) count += 1 + counts_[type];
    if (count > kMaxOperands)
      reject(form.at, "with its patterns this has more than {} operands", kMaxOperands);
    return count;
  }

  void pattern(Syntax& syntax) {
    Type type = {.name = "", .variants = 0};
    size_t count = 0;
    for (Syntax& alternative : syntax.parts[1].parts) {
      count_variants(type.alternatives.emplace_back(form(alternative)));
      type.variants += type.alternatives.back().variants;
      count = std::max(count, operand_count(type.alternatives.back()));
    }
    if (type.variants == 0) reject(syntax.at, "this pattern has no alternative");
    counts_[&add_type(syntax[0], type)] = count;
  }

  void instruction(Syntax& syntax) {
    Form& added = made_.instructions.emplace_back(form(syntax));
    count_variants(added);
    operand_count(added);
    const Piece& first = added.pieces[0];
    const size_t end = first.text.find(' ');
    if (first.text.empty() || (end == std::string::npos && added.pieces.size() > 1))
      reject(syntax[2].at, "the text must start with a mnemonic and a space");
    made_.by_mnemonic.emplace(first.text.substr(0, end), made_.instructions.size() - 1);
  }

  void function(Syntax& syntax) {
    const std::string name = name_of(syntax[0]);
    for (const Syntax& parameter : syntax[1].parts) name_of(parameter);
    if (is_builtin(name) || made_.functions.contains(name))
      reject(syntax[0].at, "there is already a function named '{}'", name);
    made_.functions.emplace(name, std::move(syntax));
  }

  void respelling(const Syntax& texts) {
    if (texts.parts.size() != 3 || texts[1].text.size() > kMaxRegexBytes)
      reject(texts.at, "expected a mnemonic, a short regular expression and its replacement");
    try {
      made_.respellings.push_back({texts[0].text, std::regex(texts[1].text), texts[2].text});
    } catch (const std::regex_error& error) {
      reject(texts[1].at, "{}", error.what());
    }
  }

  void set(const Syntax& name, const std::vector<Syntax>& values) {
    Convention& calls = made_.convention;
    if (name.text == "float_form" && values.size() == 1) {
      calls.float_form = formula(32, values[0]);
      return;
    }
    const std::map<std::string_view,
                   std::variant<std::string*, uint64_t*, Register*, std::vector<Register>*>>
        settings = {{"triple", &made_.triple},
                    {"register_prefix", &made_.register_prefix},
                    {"wide_vectors", &calls.wide_vectors},
                    {"stack", &calls.stack},
                    {"stack_alignment", &calls.stack_alignment},
                    {"red_zone", &calls.red_zone},
                    {"return_address_bytes", &calls.return_address_bytes},
                    {"lowest_address", &calls.lowest_address},
                    {"arguments", &calls.arguments},
                    {"vector_arguments", &calls.vector_arguments},
                    {"results", &calls.results},
                    {"vector_results", &calls.vector_results},
                    {"saved", &calls.saved},
                    {"allocated", &calls.allocated},
                    {"scratch", &calls.scratch},
                    {"link", &calls.link},
                    {"result_address", &calls.result_address},
                    {"argument_runs", &calls.argument_runs},
                    {"argument_area", &calls.argument_area},
                    {"distinct_results", &calls.distinct_results},
                    {"status", &calls.status},
                    {"unread", &calls.unread},
                    {"frame_pointer", &calls.frame_pointer},
                    {"base_pointer", &calls.base_pointer},
                    {"jump_register", &calls.jump_register},
                    {"argument_bits", &calls.argument_bits},
                    {"result_bits", &calls.result_bits}};
    const auto setting = settings.find(name.text);
    if (setting == settings.end()) reject(name.at, "there is no setting named '{}'", name.text);
    if (auto* const* list = std::get_if<std::vector<Register>*>(&setting->second)) {
      for (const Syntax& value : values) (*list)->push_back(whole_register(value));
      return;
    }
    if (values.size() != 1) reject(name.at, "'{}' takes one value", name.text);
    if (auto* const* text = std::get_if<std::string*>(&setting->second)) **text = values[0].text;
    if (auto* const* one = std::get_if<Register*>(&setting->second))
      **one = whole_register(values[0]);
    if (auto* const* amount = std::get_if<uint64_t*>(&setting->second))
      **amount = bounded(values[0], 0, name.text.ends_with("_bits") ? term::kMaxWidth : 1 << 16);
    if (!std::has_single_bit(calls.stack_alignment)) reject(name.at, "this must be a power of two");
  }

  Register whole_register(const Syntax& name) const {
    const auto found = made_.find_register(name.text);
    if (!found || found->view->low != 0 || found->view->width % made_.cell_widths[found->cell] != 0)
      reject(name.at, "expected a whole register, or 64 bits or more of one");
    return *found;
  }

  Description& made_;
  std::set<std::string> files_;
  std::map<const Type*, size_t> counts_;
};

}  // namespace

Result<std::unique_ptr<Description>> Description::load(const fs::path& file, const Reader& read) {
  auto description = std::make_unique<Description>();
  try {
    Declarer declarer(*description);
    for (Syntax& declaration : expand(file, read)) declarer.declare(declaration);
  } catch (const Mistake& mistake) {
    return bad_input("{}", mistake.what());
  }
  return description;
}

}  // namespace hone::machine
