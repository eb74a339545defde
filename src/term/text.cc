#include "term/term.h"

#include "support/format.h"

namespace hone::term {
namespace {

constexpr int kMaxTextDepth = 5;

// In the order of Op, from ZExt on.
constexpr std::string_view kForms[] = {"{}",
                                       "sext {}",
                                       "trunc {}",
                                       "{} + {}",
                                       "{} - {}",
                                       "{} * {}",
                                       "{} / {}",
                                       "{} % {}",
                                       "{} << {}",
                                       "{} >> {}",
                                       "{} >>s {}",
                                       "{} & {}",
                                       "{} | {}",
                                       "{} ^ {}",
                                       "{} == {}",
                                       "{} <u {}",
                                       "{} <s {}",
                                       "{} + {} wraps",
                                       "{} * {} wraps",
                                       "{} + {} overflows",
                                       "{} - {} overflows",
                                       "{} * {} overflows",
                                       "{} ? {} : {}"};

// From Equal on.
constexpr std::string_view kDenials[] = {"{} != {}", "{} >=u {}", "{} >=s {}"};

std::string show(const Pool& pool, Term term, const std::function<std::string(Term)>& name,
                 int depth) {
  Node node = pool[term];
  if (node.op == Op::Constant)
    return std::to_string(as_signed(node.value, node.width == 1 ? 2 : node.width));
  if (std::string named = name(term); !named.empty()) return named;
  if (node.op == Op::Variable) return formatted("t{}", term);
  if (depth == kMaxTextDepth || node.op > Op::Choose) return "...";
  std::string_view form = kForms[static_cast<int>(node.op) - static_cast<int>(Op::ZExt)];
  if (node.op == Op::Xor && node.width == 1 && pool.is(node.slots[1], 1)) {
    form = "not {}";
    if (const Node& inner = pool[node.slots[0]]; inner.op >= Op::Equal && inner.op <= Op::Less) {
      form = kDenials[static_cast<int>(inner.op) - static_cast<int>(Op::Equal)];
      node = inner;
    }
  }
  std::array<std::string, 3> parts;
  for (size_t at = 0; at < node.count; ++at)
    parts[at] = show(pool, node.slots[at], name, depth + 1);
  const std::string text = format_erased(form, std::make_format_args(parts[0], parts[1], parts[2]));
  return depth == 0 || node.op == Op::ZExt ? text : formatted("({})", text);
}

}  // namespace

std::string Pool::text(Term term, const std::function<std::string(Term)>& name) const {
  return show(*this, term, name, 0);
}

}  // namespace hone::term
