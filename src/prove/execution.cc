#include "prove/execution.h"

#include <algorithm>
#include <bit>

namespace hone::prove {
namespace {

using machine::Cell;
using machine::Transfer;
using term::kMaxWidth;
using term::Op;

constexpr size_t kMaxStackPointers = 8;

class Executor {
 public:
  Executor(Start& start, size_t version, Execution& made)
      : start_(start),
        terms_(start.terms),
        version_(version),
        made_(made),
        troubles_(made.troubles),
        listing_(*start.task.versions[version].listing),
        memory_(start, version, made.troubles, made.heap) {}

  void run(std::span<const machine::Stop> flow) {
    waiting_[flow[0].line].push_back({{}, start_.cells});
    for (const machine::Stop& stop : flow) {
      auto arrived = waiting_.extract(stop.line);
      if (!arrived) continue;
      troubles_.line = stop.line;
      // Paths with different stack pointers stay apart.
      std::map<Term, std::vector<Path>> groups;
      for (Path& path : arrived.mapped())
        groups[path.cells[start_.convention.stack.cell]].push_back(std::move(path));
      for (auto& [stack, paths] : groups) {
        path_ = merge(start_, std::move(paths));
        // Every other path has then ended in a trap or a hazard, after which nothing counts.
        if (waiting_.empty() && returned_.empty() && groups.size() == 1) path_.conditions = {};
        if (groups.size() <= kMaxStackPointers) {
          step(stop);
        } else {
          hazard(terms_.truth(true), "too many ways for the stack pointer to differ");
        }
      }
    }
    made_.cells = returned_.empty() ? start_.cells : merge(start_, std::move(returned_)).cells;
  }

  Term read(Cell cell) const { return path_.cells[cell]; }
  Term integer(machine::Operand operand, unsigned width) {
    return start_.integer(version_, operand, width);
  }
  Term undefined(unsigned width) {
    return made_.undefined.emplace(troubles_.line, terms_.variable(width))->second;
  }
  Term next() { return terms_.variable(kMaxWidth); }
  void trap(Term holds) {
    troubles_.traps = terms_.either(troubles_.traps, terms_.both(here(), holds));
  }

  Term compute(term::Node node, unsigned /*from*/, std::span<const Term> values) {
    for (size_t at = 0; at < node.count; ++at) node.slots[at] = values[node.slots[at]];
    const auto real = static_cast<term::Real>(node.value);
    if (node.op == Op::Float && start_.task.interface.allows_any_nan &&
        (real == term::Real::Add || real == term::Real::Mul || real == term::Real::Fma)) {
      node.value |= term::kAnyNan;
      Term nans = terms_.constant(2, 0);
      for (const Term operand : node.operands())
        nans = terms_.apply(Op::Add, nans, terms_.extend(Op::ZExt, terms_.is_nan(operand), 2));
      start_.single_nans.push_back(terms_.with_constant(Op::Below, nans, 2));
    }
    return terms_.make(node);
  }

  Term load(Term address, unsigned offset, unsigned width) {
    return memory_.load(path_, terms_.with_constant(Op::Add, address, offset), width);
  }

  void store(Term address, unsigned offset, Term value, unsigned /*width*/) {
    memory_.store(path_, terms_.with_constant(Op::Add, address, offset), value);
  }

  void access(Term address, unsigned bytes, bool is_store) {
    memory_.reach(path_, address, bytes, is_store);
  }

  void write(Cell cell, unsigned low, Term value, unsigned /*width*/) {
    path_.cells[cell] = terms_.insert(path_.cells[cell], low, value);
  }

  void transfer(Term holds, Term target) {
    leaves_ = holds;
    target_ = target;
  }

 private:
  Term here() { return path_.conditions.all(terms_); }
  void hazard(Term holds, std::string what) {
    troubles_.add(terms_, terms_.both(here(), holds), std::move(what));
  }

  void branch(std::vector<Path>& to, Term condition) {
    to.push_back(path_);
    to.back().conditions.add(terms_, condition);
  }

  // False if the path cannot be followed.
  bool follow_stack(Term before) {
    const Term after = path_.cells[start_.convention.stack.cell];
    if (after == before || start_.task.is_region) return true;
    const auto offset = memory_.frame_offset(after);
    const auto red_zone = static_cast<int64_t>(start_.convention.red_zone);
    if (!offset || *offset - red_zone < -kMaxFrameBytes || *offset > start_.frame_end) {
      const term::Node node = terms_[after];
      const uint64_t alignment = node.op == Op::And ? -terms_.known(node.slots[1]).value_or(0) : 0;
      if (std::has_single_bit(alignment)) made_.alignment = std::max(made_.alignment, alignment);
      hazard(terms_.truth(true),
             "a stack pointer that is not at a fixed place in a frame of up to 1 MiB");
      return false;
    }
    // A signal's handler may write below the red zone at any time.
    const int64_t safe = *offset - red_zone;
    const int64_t was_safe = memory_.frame_offset(before).value_or(0) - red_zone;
    for (auto slot = path_.slots.lower_bound(was_safe - 7);
         slot != path_.slots.end() && slot->first < safe; ++slot) {
      const unsigned lost = 8 * std::min<int64_t>(8, safe - slot->first);
      const Term junk = terms_.variable(lost);
      made_.lost.emplace(troubles_.line, std::pair(slot->first, junk));
      slot->second = terms_.insert(slot->second, 0, junk);
    }
    return true;
  }

  void jump(const machine::Stop& stop) {
    Term is_known = terms_.truth(false);
    for (const auto& [line, holds] : memory_.targets(target_)) {
      const Term taken = terms_.both(leaves_, holds);
      if (std::ranges::count(stop.next, line) == 0 || terms_.is(taken, 0)) continue;
      branch(waiting_[line], taken);
      is_known = terms_.either(is_known, taken);
    }
    hazard(terms_.both(leaves_, terms_.negate(is_known)), "a jump to a place that is not known");
  }

  void step(const machine::Stop& stop) {
    const auto& instruction = listing_.lines[stop.line].instruction;
    if (!instruction && start_.task.is_region) {
      returned_.push_back(std::move(path_));
      return;
    }
    if (!instruction) {
      hazard(terms_.truth(true), "control may run past the end of the function");
      return;
    }
    const Term stack = path_.cells[start_.convention.stack.cell];
    leaves_ = terms_.truth(false);
    machine::execute(*instruction, *this, values_);
    if (!follow_stack(stack) || terms_.is(values_[instruction->shape->effects().traps], 1)) return;
    if (instruction->shape->effects().transfer == Transfer::Return) {
      hazard(terms_.both(leaves_, terms_.negate(terms_.equal(target_, start_.return_address()))),
             "a return to another address");
      branch(returned_, leaves_);
      returned_.back().slots.clear();
    } else if (!terms_.is(leaves_, 0)) {
      jump(stop);
    }
    if (terms_.is(leaves_, 1)) return;
    path_.conditions.add(terms_, terms_.negate(leaves_));
    waiting_[stop.line + 1].push_back(std::move(path_));
  }

  Start& start_;
  term::Builder& terms_;
  size_t version_;
  Execution& made_;
  Troubles& troubles_;
  const machine::Listing& listing_;
  Memory memory_;
  Path path_;
  std::map<size_t, std::vector<Path>> waiting_;
  std::vector<Path> returned_;
  std::vector<Term> values_;
  Term leaves_ = 0;
  Term target_ = 0;
};

}  // namespace

Execution execute(Start& start, size_t version, std::span<const machine::Stop> flow,
                  const Heap* original) {
  Execution made = {{},
                    {start.terms.truth(false)},
                    Heap(start, original),
                    static_cast<Term>(start.terms.pool().size())};
  Executor(start, version, made).run(flow);
  return made;
}

}  // namespace hone::prove
