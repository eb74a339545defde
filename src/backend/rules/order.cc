#include "backend/rules/order.h"

#include <numeric>
#include <ranges>
#include <sstream>

#include "support/progress.h"

namespace hone::backend {
namespace {

constexpr std::string_view kHeading = "hone-order";

std::vector<std::string> words_of(std::string line) {
  line.resize(std::min(line.size(), line.find('#')));
  for (char& byte : line) byte = static_cast<char>(std::tolower(static_cast<unsigned char>(byte)));
  std::istringstream stream(line);
  return {std::istream_iterator<std::string>(stream), {}};
}

}  // namespace

Order written_order(const Rules& rules) {
  Order order(rules.all.size());
  std::ranges::iota(order, 0);
  return order;
}

Result<Order> parse_order(const Rules& rules, std::string_view target, std::string_view text,
                          const std::string& file) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::unordered_map<std::string, Index> numbers;
  for (const Form& rule : rules.all) numbers.emplace(words_of(rule.name)[0], rule.number);
  Order order;
  std::vector<bool> is_listed(rules.all.size());
  bool has_heading = false;
  for (const auto [index, line] : std::views::enumerate(std::views::split(text, '\n'))) {
    const std::vector<std::string> words = words_of({line.begin(), line.end()});
    if (words.empty()) continue;
    if (!std::exchange(has_heading, true)) {
      if (join(words, " ") == formatted("{} 1 {}", kHeading, target)) continue;
      return bad_input("{}:{}: a rule order for this target starts with '{} 1 {}'", file, index + 1,
                       kHeading, target);
    }
    for (const std::string& word : words) {
      const auto rule = numbers.find(word);
      if (rule == numbers.end())
        return bad_input("{}:{}: {} has no rule named '{}'", file, index + 1, target,
                         printable(word.substr(0, 80)));
      if (is_listed[rule->second])
        return bad_input("{}:{}: '{}' is listed twice", file, index + 1, word);
      is_listed[rule->second] = true;
      order.push_back(rule->second);
    }
  }
  if (!has_heading) return bad_input("{}:1: this is empty, and no rule order", file);
  std::ranges::copy_if(written_order(rules), std::back_inserter(order),
                       [&](Index rule) { return !is_listed[rule]; });
  return order;
}

std::string order_text(const Rules& rules, std::string_view target, const Order& order) {
  std::string text = formatted("{} 1 {}\n", kHeading, target);
  for (const Index rule : order) text += rules.all[rule].name + '\n';
  return text;
}

}  // namespace hone::backend
