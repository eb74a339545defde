#include "compile/machine/short_jumps.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <ranges>

namespace hone::short_jumps {
namespace {

// Bounds the time on functions with many thousand jumps, which then keep some long ones.
constexpr size_t kStepsForEachJump = 4000;

bool is_in_reach(int distance) { return distance >= -kReach && distance < kReach; }

int long_bytes(int condition) { return condition == kAlways ? kLongBytes : kLongBranchBytes; }

// Moves chains: runs of blocks that fall into each other.
class Arrangement {
 public:
  explicit Arrangement(const std::vector<Block>& blocks) {
    std::vector<Spot> starts;
    for (size_t index = 0; index < blocks.size(); ++index) {
      if (index == 0 || !blocks[index - 1].falls_through) chains_.push_back({.first = index});
      Chain& chain = chains_.back();
      starts.push_back({chains_.size() - 1, chain.bytes});
      chain.bytes += blocks[index].bytes;
      chain.end = index + 1;
      for (const Jump& jump : blocks[index].jumps) {
        chain.bytes += jump.goal < 0 ? long_bytes(jump.condition) : kShortBytes + 1;
        if (jump.goal < 0) continue;
        links_.push_back({.from = {chains_.size() - 1, chain.bytes},
                          .to = {static_cast<size_t>(jump.goal), 0},
                          .saving = long_bytes(jump.condition) - kShortBytes});
      }
    }
    for (Link& link : links_) link.to = starts[link.to.chain];
    std::erase_if(links_, [](const Link& link) { return link.from.chain == link.to.chain; });
    order_.assign_range(std::views::iota(size_t{0}, chains_.size()));
    starts_.resize(chains_.size());
    steps_left_ = kStepsForEachJump * links_.size();
  }

  std::vector<size_t> best() {
    for (int saved = saving(order_), before = -1; std::exchange(before, saved) < saved;) {
      for (const Link& link : links_) improve(link, saved);
    }
    std::vector<size_t> blocks;
    for (const size_t chain : order_)
      blocks.append_range(std::views::iota(chains_[chain].first, chains_[chain].end));
    return blocks;
  }

 private:
  struct Chain {
    size_t first = 0;
    size_t end = 0;
    int bytes = 0;
  };
  struct Spot {
    size_t chain;
    int offset;
  };
  struct Link {
    Spot from;
    Spot to;
    int saving;
  };

  bool is_short(const Link& link) const {
    return is_in_reach(starts_[link.to.chain] + link.to.offset - starts_[link.from.chain] -
                       link.from.offset);
  }

  int saving(const std::vector<size_t>& order) {
    for (int start = 0; const size_t chain : order)
      starts_[chain] = std::exchange(start, start + chains_[chain].bytes);
    steps_left_ -= std::min(steps_left_, order.size() + links_.size());
    int sum = 0;
    for (const Link& link : links_) sum += is_short(link) ? link.saving : 0;
    return sum;
  }

  // Brings the two ends of a long jump together, if that gains in all.
  void improve(const Link& link, int& saved) {
    if (steps_left_ == 0 || is_short(link)) return;
    const auto [from, to] = std::pair(link.from.chain, link.to.chain);
    const bool goes_on = is_in_reach(chains_[from].bytes - link.from.offset + link.to.offset);
    const bool goes_back = is_in_reach(link.to.offset - chains_[to].bytes - link.from.offset);
    if (!goes_on && !goes_back) return;
    const auto try_move = [&](size_t moved, size_t anchor, bool is_after) {
      if (moved == 0 || (anchor == 0 && !is_after)) return;
      std::vector<size_t> order = order_;
      std::erase(order, moved);
      order.insert(std::ranges::find(order, anchor) + (is_after ? 1 : 0), moved);
      if (const int now = saving(order); now > saved)
        std::tie(saved, order_) = std::pair(now, order);
    };
    if (goes_on) try_move(to, from, true);
    if (goes_on) try_move(from, to, false);
    if (goes_back) try_move(to, from, false);
    if (goes_back) try_move(from, to, true);
    saving(order_);
  }

  std::vector<Chain> chains_;
  std::vector<Link> links_;
  std::vector<size_t> order_;
  std::vector<int> starts_;
  size_t steps_left_ = 0;
};

// The code is a row of pieces. A block has one for its start, one for each jump and, if it does
// not fall through, two gaps that can become islands.
class Router {
 public:
  explicit Router(const std::vector<Block>& blocks) {
    std::vector<size_t> starts;
    for (const auto& [index, block] : std::views::enumerate(blocks)) {
      const auto own = static_cast<size_t>(index);
      starts.push_back(pieces_.size());
      pieces_.push_back({.kind = Kind::Code, .block = own, .bytes = block.bytes});
      for (const Jump& jump : block.jumps) {
        by_goal_[jump.goal].push_back(pieces_.size());
        pieces_.push_back({.kind = Kind::Jump, .block = own, .bytes = kShortBytes, .jump = jump});
      }
      if (!block.falls_through)
        pieces_.resize(pieces_.size() + 2, {.kind = Kind::Gap, .block = own});
    }
    starts_ = std::move(starts);
    relax();
  }

  Routes best(bool may_add) {
    for (bool has_gained = true; std::exchange(has_gained, false);) {
      for (const auto& [goal, jumps] : by_goal_) {
        for (const size_t jump : jumps) has_gained |= shorten(jump);
      }
      place();
      if (has_gained || !may_add) continue;
      for (const auto& [goal, jumps] : by_goal_) {
        for (size_t at = 0; goal >= 0 && at < jumps.size(); ++at) has_gained |= relay(jumps[at]);
      }
    }
    return routes();
  }

 private:
  enum class Kind : uint8_t { Code, Jump, Gap, Island };
  static constexpr size_t kDirect = Route::kDirect;

  struct Piece {
    Kind kind;
    size_t block;
    int bytes = 0;  // Without the branch that skips a split jump.
    Jump jump = {};
    Route route = {};
    int start = 0;  // After that branch.

    bool jumps() const { return kind == Kind::Jump || kind == Kind::Island; }
    bool is_long() const { return jumps() && bytes > kShortBytes; }
  };

  void place() {
    for (int start = 0; Piece& piece : pieces_) {
      piece.start = start + (piece.route.is_split ? kShortBytes : 0);
      start = piece.start + piece.bytes;
    }
  }

  int distance(size_t from, size_t to) const {
    return pieces_[to].start - pieces_[from].start -
           (to > from ? pieces_[from].bytes : kShortBytes);
  }

  bool reaches_goal(size_t from, int goal) const {
    return goal >= 0 && is_in_reach(distance(from, starts_[goal]));
  }

  int bytes_to(size_t from, int goal) const {
    return reaches_goal(from, goal) ? kShortBytes : kLongBytes;
  }

  // As the assembler does it.
  void relax() {
    for (bool has_grown = true; std::exchange(has_grown, false);) {
      place();
      for (size_t at = 0; at < pieces_.size(); ++at) {
        Piece& piece = pieces_[at];
        if (!piece.jumps() || piece.is_long() || reaches_goal(at, piece.jump.goal)) continue;
        piece.bytes = long_bytes(piece.jump.condition);
        has_grown = true;
      }
    }
  }

  // The indices of the pieces that a short jump from or to this one could span.
  auto around(size_t at) const {
    const auto first =
        std::ranges::lower_bound(pieces_, pieces_[at].start - kReach, {}, &Piece::start);
    const auto end =
        std::ranges::upper_bound(pieces_, pieces_[at].start + kReach, {}, &Piece::start);
    return std::views::iota(static_cast<size_t>(first - pieces_.begin()),
                            static_cast<size_t>(end - pieces_.begin()));
  }

  bool leads_through(size_t from, size_t other) const {
    while (from != kDirect && from != other) from = pieces_[from].route.via;
    return from == other;
  }

  bool shorten(size_t at) {
    Piece& piece = pieces_[at];
    if (!piece.is_long()) return false;
    if (!reaches_goal(at, piece.jump.goal)) {
      const auto near = around(at);
      const auto via = std::ranges::find_if(near, [&](size_t other) {
        const Jump& jump = pieces_[other].jump;
        return pieces_[other].jumps() && jump.goal == piece.jump.goal &&
               (jump.condition == kAlways || jump.condition == piece.jump.condition) &&
               is_in_reach(distance(at, other)) && !leads_through(other, at);
      });
      if (via == near.end()) return false;
      piece.route.via = *via;
    }
    piece.bytes = kShortBytes;
    return true;
  }

  // What short jumps lose if the code grows there.
  int harm(size_t at, int growth) const {
    int lost = 0;
    for (const size_t other : around(at)) {
      const Piece& piece = pieces_[other];
      if (!piece.jumps() || piece.is_long()) continue;
      const size_t to = piece.route.via == kDirect ? starts_[piece.jump.goal] : piece.route.via;
      if ((other < at) != (to < at) &&
          !is_in_reach(distance(other, to) + (other < to ? growth : -growth)))
        lost += long_bytes(piece.jump.condition) - kShortBytes;
    }
    return lost;
  }

  // What a jump to the goal gains in this gap, or in place of this branch.
  int worth(size_t at, int goal) const {
    const Piece& piece = pieces_[at];
    const bool can_split =
        piece.is_long() && piece.jump.goal == goal && piece.jump.condition != kAlways;
    if (!can_split && piece.kind != Kind::Gap) return 0;
    const int growth = can_split ? 1 : bytes_to(at, goal);
    int gain = -growth;
    for (const size_t other : around(at)) {
      const Piece& user = pieces_[other];
      if (other != at && user.is_long() && user.jump.goal == goal &&
          is_in_reach(distance(other, at) + (other < at ? kShortBytes : -growth)))
        gain += user.bytes - kShortBytes;
    }
    return gain > 0 ? gain - harm(at, growth) : 0;
  }

  // Makes the best new jump that this one could go by.
  bool relay(size_t from) {
    if (!pieces_[from].is_long()) return false;
    const int goal = pieces_[from].jump.goal;
    const size_t at =
        std::ranges::max(around(from), {}, [&](size_t each) { return worth(each, goal); });
    if (worth(at, goal) <= 0) return false;
    Piece& piece = pieces_[at];
    piece.route.is_split = piece.kind == Kind::Jump;
    piece.bytes = bytes_to(at, goal);
    piece.jump = {.condition = kAlways, .goal = goal};
    if (piece.kind == Kind::Gap) piece.kind = Kind::Island;
    place();
    for (const size_t other : around(at)) {
      if (other != at && pieces_[other].jump.goal == goal) shorten(other);
    }
    return true;
  }

  Routes routes() const {
    Routes routes;
    std::vector<size_t> numbers(pieces_.size());
    for (const Kind kind : {Kind::Jump, Kind::Island}) {
      for (const auto& [at, piece] : std::views::enumerate(pieces_)) {
        if (piece.kind != kind) continue;
        numbers[at] = routes.jumps.size();
        routes.jumps.push_back(piece.route);
        if (kind == Kind::Island) routes.islands.push_back({piece.block, piece.jump.goal});
      }
    }
    for (Route& route : routes.jumps)
      route.via = route.via == kDirect ? kDirect : numbers[route.via];
    return routes;
  }

  std::vector<Piece> pieces_;
  std::vector<size_t> starts_;
  std::map<int, std::vector<size_t>> by_goal_;
};

}  // namespace

std::vector<size_t> arrange(const std::vector<Block>& blocks) { return Arrangement(blocks).best(); }

Routes route(const std::vector<Block>& blocks, bool may_add) {
  return Router(blocks).best(may_add);
}

}  // namespace hone::short_jumps
