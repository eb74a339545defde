#include "cli/table.h"

#include "support/progress.h"

namespace hone {

Sizes total_size(const Lock& entries) {
  Sizes total;
  for (const Entry& entry : entries) {
    total.before += entry.size.before;
    total.after += entry.size.after;
  }
  return total;
}

void print_heading(std::string_view subject) {
  fmt::print("{:>10} {:>10} {:>8}  {}\n", "old bytes", "new bytes", "change", subject);
}

void print_row(Sizes size, std::string_view subject) {
  const auto before = static_cast<double>(size.before);
  const std::string change =
      size.before == 0
          ? ""
          : fmt::format("{:+.1f}%", 100 * (static_cast<double>(size.after) - before) / before);
  fmt::print("{:>10} {:>10} {:>8}  {}\n", grouped(size.before), grouped(size.after), change,
             printable(subject));
}

std::string describe_speedup(double estimate, double low, double high) {
  return fmt::format("{:.3f} times as fast (99% confidence: {:.3f} to {:.3f})", estimate, low,
                     high);
}

}  // namespace hone
