#include "prune/questions.h"

namespace hone::prune {

using namespace llvm;
using term::Answer;

namespace {

constexpr int64_t kWorkPerQuestion = 40'000;
// For gathering the premises.
constexpr int64_t kWorkToPose = 30;

constexpr size_t kSubterms = 300;
constexpr size_t kSubtermsPerClaim = 10;

}  // namespace

term::Problem Questions::pose(ArrayRef<Term> required, ArrayRef<Term> doubted) const {
  return term::pose(pool_, required, doubted,
                    kSubterms + (kSubtermsPerClaim * (required.size() + doubted.size())));
}

// With no work to spend, only searches.
Answer Questions::ask(ArrayRef<Term> required, ArrayRef<Term> doubted, int64_t most_work) {
  if (!has_work_left()) return {};
  const term::Problem problem = pose(required, doubted);
  Answer answer = most_work == 0 ? term::find_witness(problem)
                                 : solver_.decide(problem, std::min(work_left_, most_work));
  work_left_ -=
      kWorkToPose + std::ssize(required) + std::ssize(doubted) + static_cast<int64_t>(answer.work);
  return answer;
}

Answer Questions::search(ArrayRef<Term> required, ArrayRef<Term> doubted) {
  return ask(required, doubted, 0);
}

term::Verdict Questions::decide(ArrayRef<Term> required) {
  return ask(required, {}, kWorkPerQuestion).verdict;
}

Answer Questions::refute(ArrayRef<Term> required, ArrayRef<Term> doubted) {
  return refute_within(required, doubted, kWorkPerQuestion / 2);
}

Answer Questions::refute_within(ArrayRef<Term> required, ArrayRef<Term> doubted,
                                int64_t most_work) {
  Answer answer = ask(required, doubted, most_work);
  if (answer.verdict != term::Verdict::Unknown || !has_work_left()) return answer;
  if (doubted.size() == 1) return {term::Verdict::Possible, {true}};
  const size_t half = doubted.size() / 2;
  answer = refute_within(required, doubted.take_front(half), kWorkPerQuestion / 4);
  if (answer.verdict == term::Verdict::Impossible) {
    answer = refute_within(required, doubted.drop_front(half), kWorkPerQuestion / 4);
    answer.refuted.insert(answer.refuted.begin(), half, false);
  }
  answer.refuted.resize(doubted.size());
  return answer;
}

std::vector<size_t> Questions::needed(ArrayRef<Term> required, size_t first) {
  return explainer_.needed(pose(required, {}), first, kWorkPerQuestion);
}

}  // namespace hone::prune
