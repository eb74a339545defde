#pragma once

#include "report/report.h"

namespace hone {

// One file that needs no other. Files that gained most are compiled again first, for `seconds`.
std::string as_page(const Report& report, double seconds, size_t workers);

}  // namespace hone
