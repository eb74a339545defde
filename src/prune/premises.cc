#include "prune/premises.h"

namespace hone::prune {

using namespace llvm;

namespace {

constexpr int kMaxPremiseDominators = 192;
constexpr int kMaxPremiseBlocks = 320;
constexpr size_t kMaxConjuncts = 24;
constexpr size_t kSubtermsSearched = 48;
constexpr size_t kMaxPremises = 48;
constexpr int kRounds = 3;

}  // namespace

std::vector<Term> Relevant::formulas() const {
  std::vector<Term> terms;
  terms.reserve(premises.size());
  for (const Premise& premise : premises) terms.push_back(premise.formula);
  return terms;
}

ArrayRef<Term> Premises::facts_in(Id block) {
  if (form_.blocks[block].facts.empty()) return {};
  const auto [known, is_new] = facts_.try_emplace(block);
  for (const Id pi : is_new ? form_.blocks[block].facts : ArrayRef<Id>())
    append_range(known->second,
                 encoding_.pool.conjuncts(encoding_.defined_claim(pi), kMaxConjuncts));
  return known->second;
}

ArrayRef<Term> Premises::variables_in(Term term) {
  const auto [known, is_new] = variables_.try_emplace(term);
  if (is_new) known->second = encoding_.pool.variables(term, kSubtermsSearched);
  return known->second;
}

// The dominators first, and then the ways into the merges among them.
std::vector<Premises::Offer> Premises::offers_at(Id block, const Invariants& invariants) {
  struct Way {
    Id from;
    std::optional<Id> until;
    Term guard;
    Term last_turn;
  };
  const Term yes = encoding_.pool.truth(true);
  std::vector<Offer> offers;
  SmallVector<Way> ways = {{block, {}, yes, yes}};
  int visited = 0;
  for (size_t next = 0; next < ways.size() && visited < kMaxPremiseBlocks; ++next) {
    const Way way = ways[next];
    const Term guard = encoding_.pool.both(way.guard, way.last_turn);
    const int most = next == 0 ? kMaxPremiseDominators : kMaxPremiseBlocks;
    for (Id at = way.from; at != way.until && ++visited < most; at = form_.blocks[at].dominator) {
      for (const Term fact : facts_in(at)) offers.push_back({{{fact}, at}, guard, way.last_turn});
      if (const auto known = invariants.find(at); known != invariants.end()) {
        for (const Claim claim : known->second)
          offers.push_back({{claim, at, true}, guard, way.last_turn});
      }
      for (const auto& [from, is_taken] : encoding_.ways_into(at))
        ways.push_back({from, form_.blocks[at].dominator, guard, is_taken});
      if (at == 0) break;
    }
  }
  return offers;
}

bool Premises::is_mentioned(Term term) {
  return any_of(variables_in(term), [&](Term variable) { return mentioned_.contains(variable); });
}

void Premises::mention(Term term, Relevant& relevant) {
  for (const Term variable : variables_in(term)) {
    if (!mentioned_.insert(variable).second) continue;
    for (const Term limit : encoding_.limits_of(variable))
      relevant.premises.push_back({{limit}, 0});
    const auto node = encoding_.node_of(variable);
    if (!node || !form_.is_header_phi(*node) || !relevant.headers.insert(form_[*node].block))
      continue;
    for (const Id phi : form_.phis_in(form_[*node].block)) {
      if (encoding_.is_state(phi)) mention(encoding_.value(phi), relevant);
    }
  }
}

Relevant Premises::about(ArrayRef<Term> goals, Id block, const Invariants& invariants) {
  Relevant relevant;
  mentioned_.clear();
  for (const Term goal : goals) mention(goal, relevant);
  std::vector<Offer> offers = offers_at(block, invariants);
  DenseSet<Term> taken;
  size_t facts = 0;
  for (int round = 0; round < kRounds; ++round) {
    std::vector<Offer> chosen;
    std::erase_if(offers, [&](const Offer& offer) {
      if (facts >= kMaxPremises && !offer.premise.is_invariant) return true;
      if (!is_mentioned(offer.premise.formula) && !is_mentioned(offer.last_turn)) return false;
      Offer guarded = offer;
      guarded.premise.formula = encoding_.pool.implies(offer.guard, offer.premise.formula);
      if (taken.contains(offer.premise.formula) || !taken.insert(guarded.premise.formula).second)
        return true;
      relevant.premises.push_back(guarded.premise);
      chosen.push_back(offer);
      if (!offer.premise.is_invariant) ++facts;
      return true;
    });
    if (chosen.empty()) break;
    for (const Offer& offer : chosen) {
      mention(offer.premise.formula, relevant);
      mention(offer.guard, relevant);
    }
  }
  return relevant;
}

}  // namespace hone::prune
