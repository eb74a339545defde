// Applies rules. It searches for nothing and proves nothing.
#pragma once

#include "superopt/price.h"
#include "superopt/rules/rule.h"

namespace hone::superopt {

// In Price::rank. It is less than a byte, and more than any tie broken.
inline constexpr float kLeastRuleGain = 0.2F;

// Counted in the code as the changes before it left it.
struct Change {
  size_t first;
  size_t end;
  Instructions code;
  const std::string* rule;
  float gain;
  Cells unsettled;  // Those that may now hold something else.
};

class Rewriter {
 public:
  Rewriter(const machine::Description& description, Goal goal)
      : description_(description), goal_(goal) {}

  // Their order does not matter.
  Result<> add(const std::string& rule);

  // From the end backwards, by the rule that gains most at each place.
  std::vector<Change> rewrite(const assembly::Assembler& assembler, Stretch& stretch) const;

 private:
  struct Known {
    Rule rule;
    Cells pinned;
    Cells scratch;  // What only its right side writes.
  };

  std::optional<Change> best_at(const assembly::Assembler& assembler, const Instructions& code,
                                size_t end, const machine::Bits& live) const;

  const machine::Description& description_;
  Goal goal_;
  std::map<std::string, Known> rules_;
  std::unordered_map<const machine::Shape*, std::vector<const std::pair<const std::string, Known>*>>
      by_last_;
};

}  // namespace hone::superopt
