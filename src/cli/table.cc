#include "cli/table.h"

#include "support/format.h"
#include "support/progress.h"

namespace hone {

Sizes total_size(const Lock& entries) {
  Sizes total;
  for (const Entry& entry : entries) total += entry.final_size();
  return total;
}

void print_heading(std::string_view subject) {
  print_line("{:>10} {:>10} {:>8}  {}", "old bytes", "new bytes", "change", subject);
}

void print_row(Sizes size, std::string_view subject) {
  const auto before = static_cast<double>(size.before);
  const std::string change =
      size.before == 0
          ? ""
          : formatted("{:+.1f}%", 100 * (static_cast<double>(size.after) - before) / before);
  print_line("{:>10} {:>10} {:>8}  {}", grouped(size.before), grouped(size.after), change,
             printable(subject));
}

std::string describe_speedup(double estimate, double low, double high) {
  return formatted("{:.3f} times as fast (99% confidence: {:.3f} to {:.3f})", estimate, low, high);
}

}  // namespace hone
