#include "prove/prove.h"

#include <algorithm>

#include "prove/confirm.h"

namespace hone::prove {
namespace {

using term::Verdict;
using Finding = Result<std::optional<Counterexample>>;

constexpr uint64_t kMaxStackAlignment = 256;

void append(std::vector<Term>& to, const std::vector<Term>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

std::unexpected<Error> undecided(std::string why) {
  return std::unexpected(Error{std::move(why), Exit::Undecided});
}

std::unexpected<Error> undecided(const Version& version, const Hazard& hazard) {
  const machine::Line& line = version.listing->lines[hazard.line];
  return undecided(
      formatted("{}: {}{}{}", line.where, hazard.what, line.text.empty() ? "" : ": ", line.text));
}

std::vector<Term> hazards_are_avoided(term::Builder& terms, const Troubles& troubles) {
  std::vector<Term> claims;
  claims.reserve(troubles.hazards.size());
  for (const Hazard& hazard : troubles.hazards) claims.push_back(terms.negate(hazard.when));
  return claims;
}

std::vector<Term> registers_agree(Start& start, const Execution& original, const Execution& other) {
  term::Builder& terms = start.terms;
  const auto agree = [&](const machine::Port& port, const std::vector<Term>& cells) {
    const machine::Cell cell = port.cell.value_or(0);
    const Term first = terms.extract(cells[cell], port.low, port.width);
    return terms.equal(first, terms.extract(other.cells[cell], port.low, port.width));
  };
  std::vector<Term> claims = {
      agree(ports_of(start.convention.stack, term::kMaxWidth, "")[0], original.cells)};
  for (const machine::Port& port : start.task.interface.outputs)
    claims.push_back(agree(port, original.cells));
  if (start.task.is_region) return claims;
  for (const machine::Register& saved : start.convention.saved) {
    for (const machine::Port& port : ports_of(saved, saved.view->width, ""))
      claims.push_back(terms.either(agree(port, original.cells), agree(port, start.cells)));
  }
  return claims;
}

// The original's traps free no input if they come from the replacement's definition of a global.
std::string lost_alignment(const Start& start, const Execution& original) {
  const std::vector<Term> used = decide::whole(start.terms, {&original.troubles.traps, 1}).origins;
  for (const auto& [address, object] : start.objects) {
    const Term variable = start.terms.pool().newest_variable(address);
    if (object.any().alignment > object.alignment && std::ranges::binary_search(used, variable))
      return formatted("the second file's {} is less aligned than the code needs",
                       object.any().name);
  }
  return "";
}

Finding compare(Start& start, Execution& original, Execution& other, smt::Circuits& circuits,
                const decide::Effort& effort) {
  term::Builder& terms = start.terms;
  decide::Question question = {hazards_are_avoided(terms, original.troubles), start.layout(),
                               other.first_term, start.usual};
  append(question.given, start.given);
  // What the original does after a hazard is not known, so none of it is assumed here.
  if (!question.claims.empty()) {
    const decide::Decision is_tame = decide::decide(terms, question, circuits, effort);
    if (is_tame.verdict != Verdict::Impossible)
      return undecided(start.task.versions[0], original.troubles.hazards[is_tame.claim]);
  }
  question.given.push_back(terms.negate(original.troubles.traps));
  append(question.given, original.heap.promises());
  append(question.given, original.heap.accesses_are_valid());
  std::vector<Term> agree = registers_agree(start, original, other);
  append(agree, other.heap.ends_as(original.heap));
  append(agree, other.heap.stays_within_original());
  Term twins = terms.truth(true);
  for (const Term twin : start.twins) twins = terms.both(twins, twin);
  question.claims = hazards_are_avoided(terms, other.troubles);
  question.claims.push_back(terms.negate(other.troubles.traps));
  for (const Term claim : agree) question.claims.push_back(terms.implies(twins, claim));

  decide::Decision decision = decide::decide(terms, question, circuits, effort);
  if (decision.verdict == Verdict::Impossible) {
    const std::string doubt = start.doubt.empty() ? lost_alignment(start, original) : start.doubt;
    if (doubt.empty()) return std::nullopt;
    return undecided(start.task.versions[1].listing->lines[start.task.versions[1].entry].where +
                     ": " + doubt);
  }
  if (decision.verdict == Verdict::Unknown)
    return undecided("neither a proof nor a difference was found in the time allowed");
  // The interpreter chooses between NaNs as the CPU does, so it is better shown an input without.
  if (!start.single_nans.empty()) {
    append(question.given, start.single_nans);
    const decide::Decision plainer = decide::decide(terms, question, circuits, effort);
    if (plainer.verdict == Verdict::Possible) decision = plainer;
  }
  auto found =
      confirm(start, {&original, &other}, decision.assignment, question.claims[decision.claim]);
  // Past a hazard the interpreter's memory is made up too, so only the fault itself counts.
  if (decision.claim < other.troubles.hazards.size() && (!found || !found->breaks_convention))
    return undecided(start.task.versions[1], other.troubles.hazards[decision.claim]);
  if (found) return found;
  return undecided("the interpreter does not confirm the difference that was found");
}

}  // namespace

Finding compare(const Task& task, smt::Circuits& circuits, const decide::Effort& effort) {
  const auto first = HONE_TRY(flow_from(*task.versions[0].listing, task.versions[0].entry));
  const auto second = HONE_TRY(flow_from(*task.versions[1].listing, task.versions[1].entry));
  const uint64_t step = task.description->convention.stack_alignment;
  for (StackCase stack = {step}; stack.residue < stack.alignment;) {
    Start start(task, stack);
    Execution original = execute(start, 0, first, nullptr);
    Execution other = execute(start, 1, second, &original.heap);
    const uint64_t wanted = std::max(original.alignment, other.alignment);
    if (wanted > stack.alignment && wanted <= kMaxStackAlignment) {
      stack = {wanted};
      continue;
    }
    Finding finding = compare(start, original, other, circuits, effort);
    if (!finding || *finding) return finding;
    stack.residue += step;
  }
  return std::nullopt;
}

}  // namespace hone::prove
