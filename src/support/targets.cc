#include "support/targets.h"

#include <sys/utsname.h>

#include <ranges>

#include "support/format.h"
#include "support/text.h"

namespace hone::targets {

std::string_view first_among(std::string_view starts, std::string_view features) {
  for (const std::string_view start : words(starts)) {
    if (formatted(",{}", features).contains(formatted(",{}", start))) return start;
  }
  return {};
}

bool is_emulated(std::string_view triple) {
  utsname host = {};
  uname(&host);
  const Kind kind = kind_of(triple);
  return (kind & (kNative | kDescribed)) != 0 && kind != kind_of(formatted("{}-", +host.machine));
}

std::string names() { return join(kAll | std::views::transform(&Entry::name), ", "); }

}  // namespace hone::targets
