#include <algorithm>
#include <functional>
#include <map>

#include "machine/language/syntax.h"

namespace hone::machine {
namespace {

int precedence(const Syntax& token) {
  static const std::map<std::string_view, int> table = {
      {"==", 1},  {"!=", 1}, {"<", 1},   {"<=", 1}, {">", 1},   {">=", 1},  {"<u", 1},
      {"<=u", 1}, {">u", 1}, {">=u", 1}, {"<s", 1}, {"<=s", 1}, {">s", 1},  {">=s", 1},
      {"|", 2},   {"^", 3},  {"&", 4},   {"<<", 5}, {">>", 5},  {">>s", 5}, {"+", 6},
      {"-", 6},   {"*", 7},  {"/", 7},   {"%", 7}};
  const auto found = table.find(token.text);
  return token.kind == Kind::Sign && found != table.end() ? found->second : 0;
}

template <class... Parts>
Syntax made(Kind kind, const Syntax& head, Parts... parts) {
  Syntax result = {kind, head.at, head.text};
  (result.parts.push_back(std::move(parts)), ...);
  return result;
}

class Parser {
 public:
  explicit Parser(std::vector<Syntax> tokens) : tokens_(std::move(tokens)) {}

  Syntax file() {
    Syntax list = empty();
    while (peek().kind != Kind::End) list.parts.push_back(declaration());
    return list;
  }

 private:
  using Rule = Syntax (Parser::*)();

  // Counts as nesting until the rule that holds it returns.
  class Level {
   public:
    explicit Level(Parser& parser) : parser_(parser), outer_(parser.depth_) { deepen(); }
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { parser_.depth_ = outer_; }

    void deepen() {
      if (++parser_.depth_ > kMaxNesting)
        reject(parser_.peek().at, "this is nested more than {} deep", kMaxNesting);
    }

   private:
    Parser& parser_;
    size_t outer_;
  };

  const Syntax& peek() const { return tokens_[next_]; }
  Syntax empty() const { return {Kind::List, peek().at}; }
  bool sees(std::string_view text) const {
    return peek().kind != Kind::String && peek().text == text;
  }

  bool accept(std::string_view text) {
    const bool found = sees(text);
    next_ += found ? 1 : 0;
    return found;
  }

  [[noreturn]] void lack(std::string_view wanted) const {
    if (peek().kind == Kind::End) reject(peek().at, "expected {}, but the file ends", wanted);
    reject(peek().at, "expected {}, not '{}'", wanted, peek().text);
  }

  void expect(std::string_view text) {
    if (!accept(text)) lack(formatted("'{}'", text));
  }

  Syntax take(Kind kind, std::string_view wanted) {
    if (peek().kind != kind) lack(wanted);
    return tokens_[next_++];
  }

  Syntax name() { return take(Kind::Name, "a name"); }
  Syntax string() { return take(Kind::String, "a string"); }

  Syntax after(std::string_view text, Rule rule) {
    expect(text);
    return (this->*rule)();
  }

  Syntax list(Rule rule) {
    Syntax result = empty();
    do {
      result.parts.push_back((this->*rule)());
    } while (accept(","));
    return result;
  }

  Syntax bracketed(Rule rule) {
    expect("(");
    Syntax result = sees(")") ? empty() : list(rule);
    expect(")");
    return result;
  }

  Syntax block(Rule rule) {
    const Level level(*this);
    Syntax result = empty();
    expect("{");
    while (!accept("}")) {
      result.parts.push_back((this->*rule)());
      accept(";");
    }
    return result;
  }

  Syntax primary() {
    if (sees("(")) {
      Syntax items = bracketed(&Parser::expression);
      return items.parts.size() == 1 ? std::move(items.parts[0]) : std::move(items);
    }
    if (const Syntax head = peek(); accept("[")) {
      Syntax lanes = made(Kind::Lanes, head, expression());
      lanes.parts.push_back(after("for", &Parser::name));
      lanes.parts.push_back(after("in", &Parser::expression));
      expect("]");
      return lanes;
    }
    if (peek().kind > Kind::String) lack("a value");
    const Syntax& head = tokens_[next_++];
    if (head.kind != Kind::Name || !sees("(")) return head;
    return made(Kind::Call, head, head, bracketed(&Parser::expression));
  }

  Syntax unary() {
    Level level(*this);
    if (const Syntax head = peek(); accept("-") || accept("~") || accept("!"))
      return made(Kind::Operator, head, unary());
    Syntax value = primary();
    for (Syntax head = peek(); accept("["); head = peek()) {
      level.deepen();
      value = made(Kind::Operator, head, std::move(value), expression());
      expect("]");
    }
    return value;
  }

  Syntax binary(int least) {
    Level level(*this);
    Syntax left = unary();
    while (precedence(peek()) >= least) {
      level.deepen();
      const Syntax& head = tokens_[next_++];
      left = made(Kind::Operator, head, std::move(left), binary(precedence(head) + 1));
    }
    return left;
  }

  Syntax expression() {
    Syntax value = binary(1);
    const Syntax head = peek();
    if (!accept("?")) return value;
    const Level level(*this);
    value = made(Kind::Operator, head, std::move(value), expression());
    value.parts.push_back(after(":", &Parser::expression));
    return value;
  }

  Syntax family(const Syntax& head, Rule body) {
    Syntax names = sees("(") ? bracketed(&Parser::name) : made(Kind::List, head, name());
    expect("in");
    Syntax result = made(Kind::For, head, std::move(names), list(&Parser::expression));
    result.parts.push_back(block(body));
    return result;
  }

  Syntax statement() {
    const Level level(*this);
    const Syntax head = peek();
    if (sees("{")) return block(&Parser::statement);
    if (accept("for")) return family(head, &Parser::statement);
    if (accept("trap")) return made(Kind::Keyword, head);
    if (accept("goto") || accept("call") || accept("return") || accept("result"))
      return made(Kind::Keyword, head, expression());
    if (accept("let")) {
      Syntax result = made(Kind::Let, head, name());
      result.parts.push_back(after("=", &Parser::expression));
      return result;
    }
    if (accept("if")) {
      Syntax result = made(Kind::If, head, expression());
      result.parts.push_back(block(&Parser::statement));
      result.parts.push_back(accept("else") ? statement() : empty());
      return result;
    }
    Syntax value = expression();
    if (value.kind == Kind::Call && !sees(":=")) return value;
    const Syntax sign = peek();
    return made(Kind::Assign, sign, std::move(value), after(":=", &Parser::expression));
  }

  // Name, type, and perhaps a register. The text says if it is `once`, or is a name and a formula.
  Syntax operand() {
    Syntax result = made(Kind::List, empty(), name());
    if (accept("=")) {
      result.text = "=";
      result.parts.push_back(expression());
      return result;
    }
    result.parts.push_back(after(":", &Parser::name));
    if (accept("in")) result.parts.push_back(name());
    if (accept("once")) result.text = "once";
    return result;
  }

  // Operands, features, text, meaning, condition, cycles.
  Syntax form(Rule meaning) {
    Syntax result = empty();
    result.parts.push_back(bracketed(&Parser::operand));
    result.parts.push_back(accept("requires") ? list(&Parser::name) : empty());
    Syntax cycles = optional("takes", &Parser::unary);
    result.parts.push_back(after("assembles", &Parser::string));
    result.parts.push_back(after("means", meaning));
    result.parts.push_back(optional("when", &Parser::expression));
    result.parts.push_back(std::move(cycles));
    return result;
  }

  Syntax alternative() { return sees("(") ? form(&Parser::expression) : name(); }

  // First, last.
  Syntax range() {
    Syntax result = empty();
    result.parts.push_back(unary());
    result.parts.push_back(accept("..") ? unary() : result[0]);
    return result;
  }

  Syntax optional(std::string_view text, Rule rule) {
    return accept(text) ? (this->*rule)() : empty();
  }

  Syntax numbers() { return list(&Parser::unary); }

  std::vector<Syntax> after_name(const std::string& keyword) {
    const auto values = [&](Rule rule) {
      expect("=");
      return list(rule);
    };
    if (keyword == "set" || keyword == "family") return {values(&Parser::expression)};
    if (keyword == "pattern" || keyword == "mode") return {values(&Parser::alternative)};
    if (keyword == "hold") return {after("in", &Parser::name)};
    if (keyword == "rule") return {sees("inst") ? name() : empty(), form(&Parser::statement)};
    if (keyword == "registers")
      return {after(":", &Parser::unary), values(&Parser::name),
              optional("numbered", &Parser::numbers)};
    if (keyword == "view") {
      // File, low bit, width, policy, names, numbers.
      return {after(":", &Parser::name),  after("[", &Parser::unary),
              after(",", &Parser::unary), after("]", &Parser::name),
              values(&Parser::name),      optional("numbered", &Parser::numbers)};
    }
    if (keyword == "integer") {
      return {after(":", &Parser::unary), accept("in") ? list(&Parser::range) : empty(),
              optional("or", &Parser::name), optional("when", &Parser::expression)};
    }
    if (keyword == "symbol")
      return {optional("plus", &Parser::name), optional("within", &Parser::unary)};
    if (keyword == "def") {
      const Syntax parameters = bracketed(&Parser::name);
      if (!accept("=")) return {parameters, block(&Parser::statement)};
      return {parameters, made(Kind::Keyword, {.at = peek().at, .text = "result"}, expression())};
    }
    return {};
  }

  Syntax declaration() {
    const Syntax head = peek();
    if (accept("for")) return family(head, &Parser::declaration);
    if (accept("include")) return made(Kind::Declaration, head, string());
    if (accept("respell")) return made(Kind::Declaration, head, list(&Parser::string));
    if (accept("inst")) return made(Kind::Declaration, head, form(&Parser::statement));
    if (accept("flags") || accept("features"))
      return made(Kind::Declaration, head, list(&Parser::name));
    constexpr std::string_view kNamed[] = {"set",     "family", "registers", "view",
                                           "integer", "symbol", "pattern",   "def",
                                           "hold",    "mode",   "rule"};
    if (!std::ranges::any_of(kNamed, std::bind_front(&Parser::accept, this))) lack("a declaration");
    Syntax result = made(Kind::Declaration, head, name());
    for (Syntax& part : after_name(head.text)) result.parts.push_back(std::move(part));
    return result;
  }

  std::vector<Syntax> tokens_;
  size_t next_ = 0;
  size_t depth_ = 0;
};

}  // namespace

Syntax parse(std::string_view text, const std::string& file) {
  return Parser(tokens(text, file)).file();
}

}  // namespace hone::machine
