// The order in which rules are tried, and the file that holds one.
#pragma once

#include "backend/rules/rules.h"

namespace hone::backend {

// Every rule's number, once.
using Order = std::vector<Index>;

// As the description has them.
Order written_order(const Rules& rules);

// The rules that the text leaves out come last, as the description has them.
Result<Order> parse_order(const Rules& rules, std::string_view target, std::string_view text,
                          const std::string& file);

std::string order_text(const Rules& rules, std::string_view target, const Order& order);

}  // namespace hone::backend
