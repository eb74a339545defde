#include "prune/guesses.h"

namespace hone::prune {

using namespace llvm;
using term::Op;

namespace {

constexpr size_t kNodesSearched = 48;
constexpr size_t kMaxPhis = 5;
constexpr size_t kMaxBounds = 6;
constexpr size_t kMaxComparisons = 16;
constexpr size_t kMaxHopes = 8;

// Roots, the nearest first.
SmallSetVector<Id, 16> sources_of(const Form& form, Id node, function_ref<bool(Id)> is_opened) {
  SmallSetVector<Id, 16> seen;
  seen.insert(form[node].root);
  for (size_t at = 0; at < seen.size() && seen.size() < kNodesSearched; ++at) {
    if (!is_opened(seen[at])) continue;
    for (const Id operand : ArrayRef(form[seen[at]].operands).take_front(kNodesSearched))
      seen.insert(form[operand].root);
  }
  return seen;
}

// By their headers.
MapVector<Id, SmallVector<Id>> phis_behind(const Form& form, Id node) {
  MapVector<Id, SmallVector<Id>> phis;
  for (const Id source : sources_of(form, node, [](Id) { return true; })) {
    if (form.is_header_phi(source)) phis[form[source].block].push_back(source);
  }
  return phis;
}

std::optional<Id> start_of(const Form& form, Id phi) {
  const Id header = form[phi].block;
  if (form.blocks[header].predecessors[1] < header) return {};
  return form[phi].operands[0];
}

class Guesser {
 public:
  Guesser(const Form& form, const Ranges& ranges, Encoding& encoding, Id header,
          const Guesses::Interest& interest)
      : form_(form),
        ranges_(ranges),
        encoding_(encoding),
        pool_(encoding.pool),
        header_(header),
        phis_(interest.phis.getArrayRef().take_front(kMaxPhis)) {
    for (const Id phi : form.phis_in(header)) newest_ = encoding.is_defined(phi);
    for (const Id comparison : interest.comparisons.getArrayRef().take_front(kMaxComparisons))
      study(comparison);
    for (const auto& [condition, outcome] : interest.hopes.getArrayRef().take_front(kMaxHopes))
      add_if_known(pool_.with_constant(Op::Equal, encoding.value(condition), outcome));
  }

  std::vector<Claim> run() {
    for (const auto [at, phi] : enumerate(phis_)) {
      add(encoding_.is_defined(phi), {});
      guess_alone(phi);
      for (const Id other : phis_.drop_front(at + 1)) guess_together(phi, other);
    }
    guess_from_latches();
    std::vector<Claim> claims;
    for (const auto& [formula, claim] : guesses_) claims.push_back({formula, claim});
    return claims;
  }

 private:
  bool is_fixed(Id node) const {
    const Id block = form_.root(node).block;
    return block != header_ && form_.dominates(block, header_);
  }

  bool is_pointer(Id node) const {
    const Value* origin = form_.root(node).origin;
    return origin != nullptr && origin->getType()->isPointerTy();
  }

  // Its parts that the loop does not change are bounds, and its reading is one to try.
  void study(Id comparison) {
    const Node& node = form_[comparison];
    const bool is_signed = node.kind == Kind::Compare ? CmpInst::isSigned(node.predicate())
                                                      : node.flags == kNoSignedWrap;
    readings_[is_signed ? 1 : 0] = true;
    const auto is_opened = [&](Id each) { return !is_fixed(each) && !form_.is_header_phi(each); };
    for (const Id source : sources_of(form_, comparison, is_opened)) {
      const Node& part = form_[source];
      const bool is_bound =
          part.kind != Kind::Constant || (is_contained(node.operands, source) && part.value > 1);
      if (is_fixed(source) && is_bound && part.width > 1 && bounds_.size() < kMaxBounds)
        bounds_.insert(source);
      if (part.width == 1 && part.kind == Kind::Cast) tests_parity_ = true;
      if (part.is(Instruction::And) && pool_.is(encoding_.value(part.operands[1]), 1))
        tests_parity_ = true;
    }
  }

  void add(Term claim, ArrayRef<Id> subjects) {
    Term are_defined = pool_.truth(true);
    for (const Id subject : subjects)
      are_defined = pool_.both(are_defined, encoding_.is_defined(subject));
    if (pool_[claim].op != Op::Constant)
      guesses_.insert({pool_.implies(are_defined, claim), claim});
  }

  // Only a claim about the phis and what comes before them has a meaning at the header.
  void add_if_known(Term claim) {
    if (pool_.newest_variable(claim) > newest_) return;
    SmallVector<Id> subjects;
    const auto variables = pool_.variables(claim, kNodesSearched);
    copy_if(phis_, std::back_inserter(subjects),
            [&](Id phi) { return is_contained(variables, encoding_.value(phi)); });
    if (!subjects.empty()) add(claim, subjects);
  }

  Term widened(Term term, unsigned width, bool is_signed) {
    return pool_.resize(is_signed ? Op::SExt : Op::ZExt, term, std::max(width, pool_.width(term)));
  }

  SmallVector<Term> orders(Id one, Id other, bool one_is_less) {
    SmallVector<Term> claims;
    if (is_pointer(one) != is_pointer(other) || form_[one].width == 1 || form_[other].width == 1)
      return claims;
    if (!one_is_less) std::swap(one, other);
    for (const bool is_signed : {false, true}) {
      const bool is_same = ranges_[one].has_no_sign() && ranges_[other].has_no_sign();
      const bool is_wanted = is_signed ? readings_[1] || !readings_[0] || has_sign_ : readings_[0];
      if (is_same ? is_signed : !is_wanted) continue;
      const Term lesser = widened(encoding_.value(one), form_[other].width, is_signed);
      const Term greater = widened(encoding_.value(other), form_[one].width, is_signed);
      const Op less = is_signed ? Op::Less : Op::Below;
      claims.append(
          {pool_.apply(less, lesser, greater), pool_.negate(pool_.apply(less, greater, lesser))});
    }
    return claims;
  }

  void add_orders(Id one, Id other) {
    for (const bool one_is_less : {true, false}) {
      for (const Term claim : orders(one, other, one_is_less)) add(claim, {one, other});
    }
  }

  Term opposite(Term term) {
    return pool_.apply(Op::Sub, pool_.constant(pool_.width(term), 0), term);
  }

  // What each round adds, if that is always the same.
  std::optional<Term> step_of(Id phi) {
    const Id next = form_[phi].operands.back();
    const term::Node sum = pool_[encoding_.value(next)];
    const Term own = encoding_.value(phi);
    const bool adds = sum.op == Op::Add && is_contained(sum.operands(), own);
    if (!adds && (sum.op != Op::Sub || sum.slots[0] != own)) return {};
    const Term step = sum.slots[sum.slots[0] == own ? 1 : 0];
    if (pool_.newest_variable(step) >= encoding_.value(form_.blocks[header_].first_node)) return {};
    return adds ? step : opposite(step);
  }

  Term progress(Id phi, Id start) {
    return pool_.apply(Op::Sub, encoding_.value(phi), encoding_.value(start));
  }

  void guess_alone(Id phi) {
    const auto start = start_of(form_, phi);
    const auto step = step_of(phi);
    // A negative constant at the start is a sentinel, or the low end of a signed range.
    has_sign_ = start && form_[*start].kind == Kind::Constant && !ranges_[*start].has_no_sign();
    for (const Id bound : bounds_) add_orders(phi, bound);
    if (!start) return;
    if (form_[*start].kind != Kind::Constant) add_orders(phi, *start);
    if (step && pool_[*step].op == Op::Constant) {
      const int64_t stride = term::as_signed(pool_[*step].value, form_[phi].width);
      const Term way = stride > 0 ? progress(phi, *start) : progress(*start, phi);
      const Term rest = pool_.with_constant(Op::URem, way, AbsoluteValue(stride));
      if (AbsoluteValue(stride) > 1) add(pool_.with_constant(Op::Equal, rest, 0), {phi, *start});
    }
    if (!step && form_[*start].kind == Kind::Constant) guess_once_set(phi, *start);
  }

  // A variable that is set now and then may tell, by its first value, that it has not happened yet.
  void guess_once_set(Id phi, Id start) {
    const Term is_unset = pool_.apply(Op::Equal, encoding_.value(phi), encoding_.value(start));
    const bool is_flag = encoding_.is_state(phi);
    const auto add_if_set = [&](Id lesser, Id greater) {
      for (const Term claim : orders(lesser, greater, true))
        add(pool_.apply(Op::Or, is_unset, claim), {phi, lesser, greater});
    };
    for (const Id subject : is_flag ? phis_ : ArrayRef(phi)) {
      for (const Id bound : bounds_) add_if_set(subject, bound);
      if (const auto first = start_of(form_, subject); first && subject != phi)
        add_if_set(*first, subject);
    }
    for (const Id other : is_flag ? ArrayRef<Id>() : phis_) add_if_set(phi, other);
  }

  // A place and a length, which stay within a bound.
  void guess_sum(Id one, Id other) {
    for (const Id bound : bounds_) {
      if (form_[bound].width != form_[one].width || form_[other].width != form_[one].width)
        continue;
      const Term room = pool_.apply(Op::Sub, encoding_.value(bound), encoding_.value(one));
      add(encoding_.compare(CmpInst::ICMP_ULE, encoding_.value(other), room), {one, other, bound});
    }
  }

  void guess_together(Id one, Id other) {
    add_orders(one, other);
    const auto one_start = start_of(form_, one);
    const auto other_start = start_of(form_, other);
    if (!one_start || !other_start) return;
    const SmallVector<Id> subjects = {one, other, *one_start, *other_start};
    const unsigned width = std::min(form_[one].width, form_[other].width);
    const auto narrow = [&](Term term) { return pool_.resize(Op::Trunc, term, width); };
    const Term one_way = narrow(progress(one, *one_start));
    const Term other_way = narrow(progress(other, *other_start));
    const auto add_equal = [&](Term left, Term right) {
      add(pool_.apply(Op::Equal, left, right), subjects);
    };
    if (tests_parity_ || width == 1)
      add_equal(pool_.resize(Op::Trunc, one_way, 1), pool_.resize(Op::Trunc, other_way, 1));
    if (width == 1) return;
    const auto one_step = step_of(one);
    const auto other_step = step_of(other);
    if (one_step && other_step) {
      const Term first = narrow(*one_step);
      const Term second = narrow(*other_step);
      if (first == second || first == opposite(second) || second == opposite(first)) {
        add_equal(one_way, first == second ? other_way : opposite(other_way));
      } else if (pool_[first].op == Op::Constant || pool_[second].op == Op::Constant) {
        add_equal(pool_.apply(Op::Mul, one_way, second), pool_.apply(Op::Mul, other_way, first));
      }
      return;
    }
    guess_sum(one, other);
    add_equal(one_way, other_way);
    add_equal(one_way, opposite(other_way));
    add(encoding_.compare(CmpInst::ICMP_ULE, one_way, other_way), subjects);
    add(encoding_.compare(CmpInst::ICMP_UGE, one_way, other_way), subjects);
    for (const Id third : phis_) {
      const auto start = start_of(form_, third);
      if (third == one || third == other || !start || form_[third].width < width) continue;
      add(pool_.apply(Op::Equal, pool_.apply(Op::Add, one_way, other_way),
                      narrow(progress(third, *start))),
          {one, other, third, *one_start, *other_start, *start});
    }
  }

  // What lets the loop go round again, said of the values with which it does.
  void guess_from_latches() {
    std::unordered_map<Term, Term> earlier;
    for (const Id phi : phis_) {
      const Term own = encoding_.value(phi);
      const Term next = encoding_.value(form_[phi].operands.back());
      if (const auto step = step_of(phi)) earlier[own] = pool_.apply(Op::Sub, own, *step);
      if (pool_.newest_variable(next) >= own) earlier.try_emplace(next, own);
    }
    const Term oldest = encoding_.value(form_.blocks[header_].first_node);
    Id block = form_.blocks[header_].predecessors.back();
    for (size_t count = 0; block > header_ && count < kMaxHopes;
         ++count, block = form_.blocks[block].dominator) {
      for (const Id pi : form_.blocks[block].facts) {
        for (const Term claim : pool_.conjuncts(encoding_.claim(pi), kMaxHopes))
          add_if_known(pool_.substitute(claim, oldest, earlier));
      }
    }
  }

  const Form& form_;
  const Ranges& ranges_;
  Encoding& encoding_;
  term::Pool& pool_;
  Id header_;
  ArrayRef<Id> phis_;
  Term newest_ = 0;
  SmallSetVector<Id, 8> bounds_;
  std::array<bool, 2> readings_ = {};
  bool tests_parity_ = false;
  bool has_sign_ = false;
  MapVector<Term, Term> guesses_;
};

}  // namespace

Guesses::Guesses(const Form& form, const Ranges& ranges, Encoding& encoding,
                 ArrayRef<const Test*> open)
    : form_(form), ranges_(ranges), encoding_(encoding) {
  for (const Test* test : open) note(*test, true);
  for (const Test& test : form.tests) {
    if (test.role == Test::Role::Branch && ranges.reaches(test.block)) note(test, false);
  }
}

// A test that is not open matters to a loop if it mentions a phi that does.
void Guesses::note(const Test& test, bool is_open) {
  const auto is_logical = [&](Id node) {
    return form_[node].width == 1 && form_[node].kind < Kind::Compare;
  };
  for (const Id comparison : sources_of(form_, test.condition, is_logical)) {
    if (form_[comparison].kind < Kind::Compare && !form_.is_header_phi(comparison)) continue;
    for (const auto& [header, own] : phis_behind(form_, comparison)) {
      if (!is_open && !interests_.contains(header)) continue;
      Interest& interest = interests_[header];
      interest.phis.insert_range(own);
      if (form_[comparison].kind >= Kind::Compare) interest.comparisons.insert(comparison);
      // That arithmetic does not overflow seldom follows from the same of the round before.
      if (!is_open || form_[comparison].kind == Kind::Overflows) continue;
      interest.hopes.insert({test.condition, test.fails_if == false ? 1 : 0});
      if (!test.fails_if) interest.hopes.insert({test.condition, 1});
    }
  }
}

std::vector<Claim> Guesses::for_loop(Id header) {
  const auto known = interests_.find(header);
  if (known == interests_.end()) return {};
  return Guesser(form_, ranges_, encoding_, header, known->second).run();
}

std::vector<Claim> on_first_round(const Form& form, Encoding& encoding, Id header) {
  std::vector<Claim> claims;
  for (const Id phi : form.phis_in(header)) {
    const auto start = start_of(form, phi);
    if (!start) break;
    claims.push_back({encoding.pool.apply(Op::Equal, encoding.value(phi), encoding.value(*start))});
    claims.push_back({encoding.is_defined(phi)});
  }
  return claims;
}

}  // namespace hone::prune
