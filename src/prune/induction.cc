#include "prune/induction.h"

namespace hone::prune {

using namespace llvm;
using term::Answer;

namespace {

SmallSetVector<Id, 4> assumed_in(const Relevant& relevant) {
  SmallSetVector<Id, 4> headers;
  for (const Premise& premise : relevant.premises) {
    if (premise.is_invariant) headers.insert(premise.block);
  }
  return headers;
}

}  // namespace

Induction::Induction(const Form& form, const Ranges& ranges, Encoding& encoding, Premises& premises,
                     Questions& questions)
    : form_(form),
      ranges_(ranges),
      encoding_(encoding),
      premises_(premises),
      questions_(questions) {
  for (Id block = 0; block < form.blocks.size(); ++block) {
    if (form.blocks[block].is_header) first_round_[block] = on_first_round(form, encoding, block);
  }
}

SmallVector<Induction::Way, 2> Induction::ways_into(Id header) const {
  SmallVector<Way, 2> ways;
  for (const auto [index, from] : enumerate(form_.blocks[header].predecessors)) {
    if (ranges_.reaches(from)) ways.emplace_back(header, index);
  }
  return ways;
}

// The guesses, said of the values that arrive by one way, and what holds there.
std::pair<std::vector<Term>, Relevant> Induction::on_arrival(Way way, const Invariants& assumed) {
  const Block& header = form_.blocks[way.first];
  std::unordered_map<Term, Term> arriving;
  for (const Id phi : form_.phis_in(way.first)) {
    arriving[encoding_.value(phi)] = encoding_.value(form_[phi].operands[way.second]);
    arriving[encoding_.is_defined(phi)] = encoding_.is_defined(form_[phi].operands[way.second]);
  }
  std::vector<Term> claims;
  for (const Claim guess : guesses_.at(way.first))
    claims.push_back(
        encoding_.pool.substitute(guess.formula, encoding_.value(header.first_node), arriving));
  return {claims, premises_.about(claims, header.predecessors[way.second], assumed)};
}

void Induction::drop(Id header, const std::vector<bool>& refuted) {
  size_t index = 0;
  std::erase_if(guesses_[header], [&](Claim) { return refuted[index++]; });
  for (const Way& way : std::exchange(resting_on_[header], {})) proved_.erase(way);
}

// Drops what a search can refute. True if there was any.
bool Induction::sift(Id header, const Invariants& assumed, Headers& mentioned) {
  bool dropped = false;
  for (const Way& way : ways_into(header)) {
    if (guesses_.at(header).empty() || !questions_.has_work_left()) break;
    const auto [claims, relevant] = on_arrival(way, assumed);
    mentioned.insert_range(relevant.headers);
    const Answer answer = questions_.search(relevant.formulas(), claims);
    if (answer.verdict != term::Verdict::Possible) continue;
    drop(header, answer.refuted);
    dropped = true;
  }
  return dropped;
}

void Induction::guess(Headers headers, Guesses& source) {
  SmallVector<Id> fresh;
  for (size_t at = 0; at < headers.size() && questions_.has_work_left(); ++at) {
    if (guesses_.contains(headers[at])) continue;
    fresh.push_back(headers[at]);
    guesses_[fresh.back()] = source.for_loop(fresh.back());
    sift(fresh.back(), first_round_, headers);
  }
  for (bool dropped = true; std::exchange(dropped, false);) {
    for (const Id header : fresh) dropped = sift(header, guesses_, headers) || dropped;
  }
}

term::Verdict Induction::confirm(const Relevant& relevant) {
  Headers headers = assumed_in(relevant);
  for (size_t at = 0; at < headers.size(); ++at) {
    if (guesses_.at(headers[at]).empty()) continue;
    // Most fail on the way round.
    const auto ways = ways_into(headers[at]);
    for (const Way& way : reverse(ways)) {
      if (!proved_.contains(way)) {
        const auto [claims, there] = on_arrival(way, guesses_);
        const Answer answer = questions_.refute(there.formulas(), claims);
        if (answer.verdict == term::Verdict::Possible) drop(way.first, answer.refuted);
        if (answer.verdict != term::Verdict::Impossible) return answer.verdict;
        for (const Id header : proved_[way] = assumed_in(there)) resting_on_[header].push_back(way);
      }
      headers.insert_range(proved_[way]);
    }
  }
  return term::Verdict::Impossible;
}

}  // namespace hone::prune
