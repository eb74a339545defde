#include "prove/heap.h"

#include <algorithm>
#include <set>

namespace hone::prove {

using term::kMaxWidth;
using term::Op;

Span Heap::span_at(Term address, uint64_t size, Term when) const {
  term::Sum sum = terms_.sum(address);
  const uint64_t offset = std::exchange(sum.constant, 0);
  return {terms_.total(sum, kMaxWidth), offset, size, when};
}

// The one global or restrict pointer that the address is an offset from.
std::optional<Term> Heap::root(Term base) const {
  std::optional<Term> found;
  for (const auto& [term, factor] : terms_.sum(base).factors) {
    if (!start_.objects.contains(term) && start_.restrict_bit(term) == 0) continue;
    if (found || factor != 1) return {};
    found = term;
  }
  return found;
}

bool Heap::are_promised_apart(Term one, Term other) const {
  const auto [known, is_new] = promised_.try_emplace(std::minmax(one, other));
  if (!is_new) return known->second;
  const auto first = root(one);
  const auto second = root(other);
  const auto excludes = [&](std::optional<Term> pointer, Term rest) {
    const uint64_t bit = pointer ? start_.restrict_bit(*pointer) : 0;
    return bit != 0 && (start_.origins(rest) & bit) == 0;
  };
  const bool are_globals =
      first && second && start_.objects.contains(*first) && start_.objects.contains(*second);
  return known->second =
             are_globals ? first != second : excludes(first, other) || excludes(second, one);
}

bool Heap::surely_reaches(const Span& span) const {
  return std::ranges::any_of(reached_, [&](const Span& own) {
    return own.covers(span) && (own.is_store || !span.is_store) &&
           (terms_.is(own.when, 1) || own.when == span.when);
  });
}

bool Heap::are_apart(const Span& load, const Span& store) const {
  if (load.base == store.base)
    return load.offset - store.offset >= store.size && store.offset - load.offset >= load.size;
  return are_promised_apart(load.base, store.base) &&
         (original_ == nullptr ||
          (original_->surely_reaches(load) && original_->surely_reaches(store)));
}

Term Heap::load(Term address, unsigned width, const Conditions& conditions) {
  const Span span = span_at(address, width / 8, conditions.all(terms_));
  const auto hides = [&](const Store& store) {
    return store.span.covers(span) && conditions.imply(store.conditions);
  };
  const auto hiding = std::ranges::find_if(stores_.rbegin(), stores_.rend(), hides);
  Term value = start_.read(first(span), width);
  for (auto store = hiding == stores_.rend() ? stores_.begin() : hiding.base() - 1;
       store != stores_.end(); ++store) {
    if (are_apart(span, store->span) || conditions.exclude(terms_, store->conditions)) continue;
    term::Sum distance = terms_.sum(span.base);
    distance.add(terms_.sum(store->span.base), -1);
    distance.constant += span.offset - store->span.offset;
    const Term changed = terms_.overlay(value, store->value, terms_.total(distance, kMaxWidth));
    value = conditions.imply(store->conditions) ? changed
                                                : terms_.choose(store->span.when, changed, value);
  }
  return value;
}

void Heap::store(Term address, Term value, const Conditions& conditions) {
  Span span = span_at(address, terms_.width(value) / 8, conditions.all(terms_));
  span.is_store = true;
  std::erase_if(stores_, [&](const Store& old) {
    return span.covers(old.span) && old.conditions.imply(conditions);
  });
  // Stores that cannot overlap are kept by address, since compilers change their order.
  const auto earlier =
      std::ranges::find_if(stores_.rbegin(), stores_.rend(), [&](const Store& old) {
        return old.span.base != span.base || !are_apart(old.span, span) ||
               old.span.offset < span.offset;
      });
  stores_.insert(earlier.base(), {span, value, conditions});
}

// Spans that touch become one.
void Heap::reach(Term address, uint64_t size, bool is_store, Term when) {
  if (terms_.is(when, 0)) return;
  Span span = span_at(address, size, when);
  span.is_store = is_store;
  std::erase_if(reached_, [&](const Span& own) {
    if (own.base != span.base || own.when != when || own.is_store != is_store) return false;
    const auto& [lower, upper] = span.offset - own.offset <= own.size
                                     ? std::tie(own, std::as_const(span))
                                     : std::tie(std::as_const(span), own);
    const uint64_t distance = upper.offset - lower.offset;
    if (distance > lower.size) return false;
    span = {span.base, lower.offset, std::max(lower.size, distance + upper.size), when, is_store};
    return true;
  });
  reached_.push_back(span);
}

std::vector<Term> Heap::accesses_are_valid() const {
  if (start_.task.is_region) return {};
  const uint64_t lowest = start_.convention.lowest_address;
  const Term frame = terms_.with_constant(Op::Add, start_.stack, -kMaxFrameBytes);
  std::vector<Term> claims;
  for (const Span& span : reached_) {
    const Term above = terms_.with_constant(Op::Add, first(span), -lowest);
    const Term is_mapped = terms_.with_constant(Op::Below, above, 1 - lowest - span.size);
    const Term is_outside =
        start_.are_apart(first(span), span.size, frame, kMaxFrameBytes + start_.frame_end);
    claims.push_back(terms_.implies(span.when, terms_.both(is_mapped, is_outside)));
  }
  return claims;
}

std::vector<Term> Heap::promises() const {
  std::vector<Term> claims;
  for (const Span& store : reached_) {
    for (const Span& other : reached_) {
      if (!store.is_store || (other.is_store && &other <= &store) ||
          !are_promised_apart(store.base, other.base))
        continue;
      const Term both = terms_.both(store.when, other.when);
      claims.push_back(terms_.implies(
          both, start_.are_apart(first(store), store.size, first(other), other.size)));
    }
  }
  return claims;
}

std::vector<Term> Heap::stays_within_original() {
  std::vector<Term> claims;
  for (const Span& span : reached_) {
    if (original_->surely_reaches(span)) continue;
    const Term index =
        terms_.extend(Op::ZExt, terms_.variable(std::bit_width(span.size)), kMaxWidth);
    Term is_allowed =
        terms_.negate(terms_.both(span.when, terms_.with_constant(Op::Below, index, span.size)));
    for (const Span& own : original_->reached_) {
      if (span.is_store && !own.is_store) continue;
      const Term holds = terms_.negate(
          start_.are_apart(terms_.apply(Op::Add, first(span), index), 1, first(own), own.size));
      is_allowed = terms_.either(is_allowed, terms_.both(own.when, holds));
    }
    claims.push_back(is_allowed);
  }
  return claims;
}

std::vector<Term> Heap::ends_as(Heap& original) {
  std::set<Term> claims;
  for (const auto& [span, value, conditions] : original.stores_) {
    const Term before = original.load(first(span), 8 * span.size, conditions);
    claims.insert(terms_.implies(
        span.when, terms_.equal(before, load(first(span), 8 * span.size, conditions))));
  }
  return {claims.begin(), claims.end()};
}

}  // namespace hone::prove
