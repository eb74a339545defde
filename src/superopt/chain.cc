#include "superopt/chain.h"

#include <cmath>
#include <ranges>

#include "superopt/moves.h"
#include "superopt/selection.h"

namespace hone::superopt {
namespace {

using term::kLanes;
using term::ones;

constexpr float kPenaltyOfAGuess = 1 << 24;
constexpr uint64_t kMisplacedPenalty = kPenaltyOfAGuess / 64;
constexpr double kWeightOfFixedBits = 0.25;
constexpr size_t kFewBytes = 2;
constexpr uint64_t kProposalsBetweenLooks = 1 << 11;
constexpr uint64_t kProposalsPerEvaluation = 16;
// The first lanes keep their plainly random tests, by which addresses are solved.
constexpr size_t kFirstReplacedLane = 4;

const std::array<float, 4096>& exponentials() {
  static const auto table = [] {
    std::array<float, 4096> values;
    for (size_t at = 0; at < values.size(); ++at)
      values[at] = static_cast<float>(-std::log((static_cast<double>(at) + 0.5) / values.size()));
    return values;
  }();
  return table;
}

// Each output counts alike, and all wrong is about kPenaltyOfAGuess.
void weigh(std::span<Want> wants, double whole_tests) {
  const double each =
      kPenaltyOfAGuess / static_cast<double>(kLanes * std::max<size_t>(1, wants.size()));
  for (Want& want : wants) {
    want.varying = 0;
    for (const uint64_t value : *want.row) want.varying |= (value ^ (*want.row)[0]) & want.mask;
    const auto per_bit = [&](uint64_t bits, double weight) {
      return static_cast<uint32_t>(2 * each * (1 - whole_tests) * weight /
                                   std::max(1, std::popcount(bits)));
    };
    want.per_varying_bit = per_bit(want.varying, 1);
    want.per_fixed_bit =
        per_bit(want.mask & ~want.varying, want.varying == 0 ? 1 : kWeightOfFixedBits);
    want.per_test = 1 + static_cast<uint32_t>(each * whole_tests);
  }
}

class Chain {
 public:
  Chain(const Job& job, const Runner& runner, const Space& space)
      : job_(job),
        runner_(runner),
        space_(space),
        dice_(job.seed),
        before_(job.start.begin(), job.start.begin() + static_cast<ptrdiff_t>(job.first)),
        window_(job.start.begin() + static_cast<ptrdiff_t>(job.first),
                job.start.begin() + static_cast<ptrdiff_t>(job.end)),
        after_(job.start.begin() + static_cast<ptrdiff_t>(job.end), job.start.end()),
        most_codes_(std::min(is_whole() ? space.most_codes : window_.size() + 2,
                             kMaxLength - before_.size() - after_.size())) {
    if (!job.from_nothing) scene_.program = window_;
  }

  std::vector<Candidate> run(const std::function<bool()>& must_stop, Counts& counts) {
    for (unsigned stage = 0; stage < job_.stages && !is_stuck_ && (stage == 0 || found_.empty());
         ++stage) {
      const bool is_simple = job_.starts_simple && stage == 0 && runner_.tests.simple_blocks > 0;
      block_ = is_simple ? select_simple_tests(runner_.tests, dice_)
                         : select_tests(runner_.suite.layout, runner_.tests, dice_);
      if (!restart()) break;
      last_low_ = evaluated_;
      note_if_right();
      sample(must_stop);
    }
    counts.proposals += proposals_;
    counts.evaluated += evaluated_;
    return std::move(found_);
  }

 private:
  void sample(const std::function<bool()>& must_stop) {
    Mover mover(runner_, space_, scene_, dice_);
    const float per_energy = 1 / job_.per_instruction;
    const float per_share = 1 / Price(1, kFewBytes).rank(runner_.goal);
    while (evaluated_ < job_.most && evaluated_ - last_low_ < job_.patience && !is_stuck_ &&
           proposals_ < kProposalsBetweenLooks + (kProposalsPerEvaluation * evaluated_)) {
      if (++proposals_ % kProposalsBetweenLooks == 0 && must_stop()) break;
      // The threshold is drawn first, so that a proposal is dropped as soon as it is known to miss
      // it.
      const float threshold = energy_ + exponentials_[dice_.below(exponentials_.size())];
      draft_.reset(scene_);
      if (mover.propose(draft_,
                        ((threshold * per_energy) - scene_.price[draft_.size()]) * per_share))
        consider(threshold);
    }
  }

  bool is_whole() const { return before_.empty() && after_.empty(); }
  const Row* arena_end() const { return runner_.workspace.kept.get() + Workspace::kRowsInArena; }

  float energy_of(uint64_t penalty) const {
    return penalty == 0
               ? 0
               : job_.any_wrong + (job_.all_wrong / kPenaltyOfAGuess * static_cast<float>(penalty));
  }

  // The fewest low bits of a register that the code after the window needs.
  uint64_t mask_needed(const Rows& rows, size_t cell) const {
    if (has(space_.flags, cell)) return ones(8);
    for (const unsigned width : {8, 16, 32}) {
      Rows changed = rows;
      Row* next = runner_.workspace.scratch.get();
      std::ranges::transform(
          *rows[cell], *rows[kJunk], next->begin(),
          [&](uint64_t value, uint64_t junk) { return value ^ (junk & ~ones(width)); });
      changed[cell] = next++;
      if (Runner::run(after_, changed, next, next + Workspace::kRowsInArena - 1) &&
          !runner_.first_difference(changed, block_))
        return ones(width);
    }
    return ones(term::kMaxWidth);
  }

  bool aim_at_window(Row*& next) {
    for (Code& code : before_) {
      if (!runner_.admit(code) || !runner_.bind(code, code.writes)) return false;
      scene_.defined[0] |= space_.firsts(code.writes);
    }
    const auto live = runner_.settle(after_, runner_.outputs);
    if (!live || !runner_.settle(window_, *live) ||
        !Runner::run(before_, scene_.rows[0], next, arena_end()))
      return false;
    Rows rows = scene_.rows[0];
    if (!Runner::run(window_, rows, next, arena_end())) return false;
    live_ = *live;
    for (uint8_t cell = 0; cell < kCells; ++cell) {
      if (has(live_, cell)) scene_.wants.push_back({rows[cell], mask_needed(rows, cell), cell});
    }
    return true;
  }

  // For new tests.
  bool restart() {
    scene_.rows[0] = block_.start();
    scene_.defined[0] = space_.inputs;
    scene_.next_row[0] = runner_.workspace.kept.get();
    scene_.wants.clear();
    live_ = runner_.outputs;
    if (is_whole()) {
      for (size_t index = 0; const auto [cell, mask] : runner_.suite.layout.outputs)
        scene_.wants.push_back({&block_.wanted(index++), mask, cell});
    } else if (!aim_at_window(scene_.next_row[0])) {
      return false;
    }
    const auto is_kept = [&](const Want& want) { return *want.row == *scene_.rows[0][want.cell]; };
    const auto kept = std::ranges::stable_partition(scene_.wants, std::not_fn(is_kept));
    changing_ = kept.begin() - scene_.wants.begin();
    weigh(std::span(scene_.wants).first(changing_), job_.whole_tests);
    weigh(kept, job_.whole_tests);
    if (!runner_.settle(scene_.program, live_)) scene_.program.clear();
    while (!rebuild(0)) scene_.program.pop_back();
    const Codes codes(scene_.codes.data(), scene_.program.size());
    penalty_ = penalty_of(scene_.rows[codes.size()], nullptr, UINT64_MAX);
    lowest_ = energy_ =
        energy_of(penalty_) + (job_.per_instruction * std::min(runner_.rank(codes), 1e4F));
    return true;
  }

  // Runs the scene's program from one code on.
  bool rebuild(size_t first) {
    const Program& program = scene_.program;
    ++scene_.version;
    scene_.price[0] = 0;
    for (size_t at = 0; at < program.size(); ++at) {
      scene_.codes[at] = &program[at];
      scene_.price[at + 1] = scene_.price[at] + program[at].share;
    }
    for (size_t at = first; at < program.size(); ++at) {
      scene_.next_row[at + 1] = scene_.next_row[at];
      if (!engine_.run({&scene_.codes[at], 1}, scene_.rows[at], scene_.rows[at + 1],
                       scene_.next_row[at + 1], arena_end()))
        return false;
      scene_.defined[at + 1] = scene_.defined[at] | space_.firsts(program[at].writes);
    }
    Cells live = live_;
    for (size_t at = program.size();; --at) {
      scene_.live_cells[at] = live;
      scene_.live[at] = space_.firsts(live);
      if (at == 0) return true;
      live = (live & ~program[at - 1].writes) | program[at - 1].reads;
    }
  }

  // It stops counting beyond the limit. A right value in the register of a code that is new is
  // nearly right.
  uint64_t penalty_of(const Rows& rows, const Code* changed, uint64_t limit) const {
    uint64_t sum = 0;
    for (size_t index = 0; index < scene_.wants.size() && sum <= limit; ++index) {
      const Want& want = scene_.wants[index];
      if (index >= changing_ && rows[want.cell] == scene_.rows[0][want.cell]) continue;
      const uint64_t penalty = engine_.penalty(*rows[want.cell], want, limit - sum);
      const Row* other =
          changed == nullptr ? nullptr : rows[changed->cell(changed->opcode->writes[0])];
      const bool is_misplaced =
          other != nullptr &&
          ((((*other)[0] ^ (*want.row)[0]) | ((*other)[1] ^ (*want.row)[1])) & want.mask) == 0 &&
          want.varying > 1 && penalty > kMisplacedPenalty && engine_.penalty(*other, want, 0) == 0;
      sum += is_misplaced ? kMisplacedPenalty : penalty;
    }
    return sum;
  }

  struct Plan {
    size_t restart;    // The scene has the state that the draft needs here,
    size_t first_run;  // before this code of the draft.
    size_t shared;     // The scene's first codes that stay where they are.
    float price;
    const Code* changed = nullptr;  // The first.
  };

  // Binds the draft's codes and drops the dead ones, as far back as anything differs.
  bool settle(Plan& made) {
    const size_t kept = scene_.program.size() - draft_.kept_end;
    const size_t drafted = draft_.size();
    made = {draft_.first_change, draft_.first_change, draft_.first_change,
            scene_.price[scene_.program.size()] - scene_.price[kept]};
    Cells live = scene_.live_cells[kept];
    size_t at = draft_.size() - draft_.kept_end;
    while (at > 0 && (at > draft_.first_change || live != scene_.live_cells[at])) {
      const bool is_changed = draft_[--at].writes == 0;
      if (is_changed && !runner_.admit(draft_.own(at))) return false;
      const Cells needed = live & draft_[at].writes;
      if (needed == 0) {
        draft_.drop(at);
        made.shared = std::min(made.shared, at);
        made.first_run -= at < made.first_run ? 1 : 0;
        continue;
      }
      if (needed != draft_[at].needed) {
        if (at < made.restart && (needed & ~draft_[at].needed) != 0)
          made.restart = made.first_run = at;
        made.shared = std::min(made.shared, at);
        if (!runner_.bind(draft_.own(at), needed)) return false;
      }
      const Code& code = draft_[at];
      made.changed = is_changed ? &code : made.changed;
      made.price += code.share;
      live = (live & ~code.writes) | code.reads;
    }
    made.price += scene_.price[at];
    const bool is_same = made.changed == nullptr && draft_.size() == scene_.program.size() &&
                         drafted > draft_.size();
    return draft_.size() <= most_codes_ && !is_same;
  }

  void consider(float threshold) {
    Plan made;
    if (!settle(made)) return;
    const float room = threshold - (job_.per_instruction * made.price);
    if (room < 0) return;
    ++evaluated_;
    const Codes codes = draft_.codes();
    Rows rows;
    Row* next = runner_.workspace.scratch.get();
    if (!engine_.run(codes.subspan(made.first_run), scene_.rows[made.restart], rows, next,
                     next + Workspace::kRowsInArena))
      return;
    const auto limit =
        static_cast<int64_t>(std::max(0.0F, room - job_.any_wrong) * penalty_per_energy_);
    const uint64_t penalty = penalty_of(rows, made.changed, limit);
    if (std::cmp_greater(penalty, limit)) return;
    float price = made.price;
    if (penalty == 0 && (runner_.goal == Goal::Size || job_.breaks_ties)) {
      price = runner_.rank(codes);
    } else if (runner_.goal == Goal::Speed) {
      price = runner_.estimate(codes);
    }
    const float energy = energy_of(penalty) + (job_.per_instruction * price);
    if (energy <= threshold) accept(codes, made.shared, penalty, energy);
  }

  void accept(Codes codes, size_t shared, uint64_t penalty, float energy) {
    spare_.clear();
    for (const Code* code : codes) spare_.push_back(*code);
    std::swap(spare_, scene_.program);
    is_stuck_ = !rebuild(shared);
    penalty_ = penalty;
    energy_ = energy;
    if (energy < lowest_ - 0.01F) {
      lowest_ = energy;
      last_low_ = evaluated_;
    }
    note_if_right();
  }

  // A test that shows the program wrong joins the 32.
  void note_if_right() {
    const Codes codes(scene_.codes.data(), scene_.program.size());
    if (penalty_ != 0 || is_stuck_ || runner_.estimate(codes) > best_ - kLeastGain) return;
    const float own = runner_.rank(codes);
    if (own > best_ - kLeastGain) return;
    Program whole = before_;
    whole.append_range(scene_.program);
    whole.append_range(after_);
    if (!runner_.settle(whole, runner_.outputs)) return;
    for (const auto& block : runner_.tests.blocks | std::views::reverse) {
      const auto lane = runner_.failure(whole, *block);
      if (!lane) continue;
      block_.copy_lane(kFirstReplacedLane + (replaced_++ % (kLanes - kFirstReplacedLane)), *block,
                       *lane);
      is_stuck_ = !restart() || replaced_ > 4 * kLanes;
      return;
    }
    best_ = own;
    std::vector<const Code*> all;
    for (const Code& code : whole) all.push_back(&code);
    const float rank = runner_.rank(all);
    found_.push_back({std::move(whole), rank});
  }

  const Job& job_;
  const Runner& runner_;
  const Space& space_;
  const Engine engine_ = engine();
  const std::array<float, 4096>& exponentials_ = exponentials();
  Dice dice_;
  Block block_;
  Program before_;
  Program window_;
  Program after_;
  size_t most_codes_;
  Cells live_ = 0;       // After the window.
  size_t changing_ = 0;  // The other wants are for values that only have to stay.
  Scene scene_;
  Draft draft_;
  const float penalty_per_energy_ = kPenaltyOfAGuess / job_.all_wrong;
  Program spare_;
  uint64_t penalty_ = 0;
  float energy_ = 0;
  float lowest_ = 0;
  float best_ = 1e6;
  uint64_t proposals_ = 0;
  uint64_t evaluated_ = 0;
  uint64_t last_low_ = 0;
  size_t replaced_ = 0;
  bool is_stuck_ = false;
  std::vector<Candidate> found_;
};

}  // namespace

std::vector<Candidate> run_chain(const Job& job, const Runner& runner, const Space& space,
                                 const std::function<bool()>& must_stop, Counts& counts) {
  return std::make_unique<Chain>(job, runner, space)->run(must_stop, counts);
}

}  // namespace hone::superopt
