// What `hone tune` and `hone report` print in common.
#pragma once

#include "recipe/lock.h"

namespace hone {

Sizes total_size(const Lock& entries);

void print_heading(std::string_view subject);
void print_row(Sizes size, std::string_view subject);

std::string describe_speedup(double estimate, double low, double high);

}  // namespace hone
