#include "backend/layout.h"

#include <numeric>

namespace hone::backend {
namespace {

// Shares of the frequency of the entry.
constexpr float kCold = 0.02F;
constexpr float kHotLoop = 4;
// A jump to a block that is this short and goes on to no other is replaced by a copy of it.
constexpr size_t kMostCopied = 6;

class Arranger {
 public:
  Arranger(const Function& function, const Selection& code)
      : function_(function), code_(code), stretches_(made_.stretches) {}

  Layout run(Allocation allocation) {
    stretches_.resize(function_.blocks.size());
    for (const Index block : function_.order) {
      Stretch& stretch = stretches_[block];
      stretch.actions = std::move(allocation.blocks[block]);
      stretch.labels = function_.blocks[block].labels;
      stretch.frequency = function_.blocks[block].frequency;
      stretch.is_indirect = last_op(stretch) == Op::Jump;
    }
    for (const Index block : function_.order) {
      rows_.push_back(block);
      for (const Index edge : function_.blocks[block].out)
        add_edge(function_.edges[edge], std::move(allocation.edges[edge]));
    }
    skip_empty();
    if (!function_.is_for_size) copy_endings();
    drop_unreached();
    arrange(chains());
    return std::move(made_);
  }

 private:
  Op last_op(const Stretch& stretch) const {
    return stretch.actions.empty() || stretch.actions.back().kind != Action::Kind::Step
               ? Op::Barrier
               : code_.steps[stretch.actions.back().from].op;
  }

  void add_edge(const Edge& edge, std::vector<Action> moves) {
    Index to = edge.to;
    if (function_.blocks[edge.from].out.size() == 1 && !stretches_[edge.from].is_indirect) {
      stretches_[edge.from].actions.append_range(moves);
    } else if (function_.blocks[to].in.size() == 1) {
      stretches_[to].actions.insert_range(stretches_[to].actions.begin(), moves);
    } else if (!moves.empty()) {
      to = stretches_.size();
      stretches_.push_back({std::move(moves), {edge.to}, {edge.frequency}, {}, edge.frequency});
      rows_.push_back(to);
    }
    stretches_[to].labels.append_range(edge.labels);
    stretches_[edge.from].next.push_back(to);
    stretches_[edge.from].frequencies.push_back(edge.frequency);
  }

  // Backwards, so that a run of empty blocks is crossed in one step.
  void skip_empty() {
    std::vector<Index> ends(stretches_.size());
    std::ranges::iota(ends, 0);
    for (size_t row = rows_.size(); row-- > 1;) {
      Stretch& stretch = stretches_[rows_[row]];
      if (!stretch.actions.empty() || stretch.next.size() != 1 ||
          ends[stretch.next[0]] == rows_[row])
        continue;
      const Index end = ends[rows_[row]] = ends[stretch.next[0]];
      stretches_[end].labels.append_range(std::exchange(stretch.labels, {}));
    }
    for (Stretch& stretch : stretches_) {
      for (Index& next : stretch.next) {
        while (ends[next] != next) next = ends[next];
      }
    }
  }

  // Each copy of an interpreter's indirect jump is predicted by itself.
  void copy_endings() {
    for (Stretch& stretch : stretches_) {
      if (stretch.next.size() != 1 || stretch.is_indirect) continue;
      const Stretch& ending = stretches_[stretch.next[0]];
      const bool returns = last_op(ending) == Op::Return && ending.actions.size() <= 2 &&
                           stretch.frequency > 0.2F * ending.frequency;
      if (!returns && (!ending.is_indirect || ending.actions.size() > kMostCopied)) continue;
      stretch.actions.append_range(ending.actions);
      stretch.is_indirect = ending.is_indirect;
      stretch.next.clear();
    }
  }

  void drop_unreached() {
    std::vector<bool> is_reached(stretches_.size());
    std::vector<Index> work;
    const auto reach = [&](Index each) {
      if (!is_reached[each]) work.push_back(each);
      is_reached[each] = true;
    };
    for (const Index row : rows_) {
      if (row == rows_[0] || !stretches_[row].labels.empty()) reach(row);
    }
    while (!work.empty()) {
      const Index each = work.back();
      work.pop_back();
      std::ranges::for_each(stretches_[each].next, reach);
    }
    std::erase_if(rows_, [&](Index row) { return !is_reached[row]; });
    ranks_.resize(stretches_.size());
    for (size_t rank = 0; rank < rows_.size(); ++rank) ranks_[rows_[rank]] = rank;
  }

  // What follows each stretch, if anything must. A loop that ends in a branch keeps it at its end.
  std::vector<Index> chains() const {
    std::vector<std::tuple<float, Index, Index>> links;
    for (const Index from : rows_) {
      const Stretch& stretch = stretches_[from];
      for (size_t at = 0; !stretch.is_indirect && at < stretch.next.size(); ++at) {
        const Index to = stretch.next[at];
        const bool goes_back = ranks_[to] <= ranks_[from];
        if (to == rows_[0] || (goes_back && stretch.next.size() > 1)) continue;
        const float saved = stretch.next.size() == 1 ? 1.05F : 1;
        links.emplace_back(stretch.frequencies[at] * saved, from, to);
      }
    }
    std::ranges::stable_sort(links, std::greater(),
                             [](const auto& link) { return std::get<0>(link); });
    std::vector<Index> after(stretches_.size(), kNone);
    std::vector<bool> follows(stretches_.size());
    std::vector<Index> other_end(stretches_.size());
    std::ranges::iota(other_end, 0);
    for (const auto& [frequency, from, to] : links) {
      if (after[from] != kNone || follows[to] || other_end[from] == to) continue;
      after[from] = to;
      follows[to] = true;
      const Index head = other_end[from];
      const Index tail = other_end[to];
      other_end[head] = tail;
      other_end[tail] = head;
    }
    return after;
  }

  void arrange(const std::vector<Index>& after) {
    std::vector<bool> follows(stretches_.size());
    for (const Index each : after) {
      if (each != kNone) follows[each] = true;
    }
    const float entries = stretches_[rows_[0]].frequency;
    std::vector<std::tuple<bool, Index, Index>> heads;
    for (const Index head : rows_) {
      if (follows[head]) continue;
      float most = 0;
      Index first = kNone;
      for (Index each = head; each != kNone; each = after[each]) {
        most = std::max(most, stretches_[each].frequency);
        first = std::min(first, ranks_[each]);
      }
      heads.emplace_back(most < kCold * entries, first, head);
    }
    std::ranges::sort(heads);
    std::vector<bool> is_placed(stretches_.size());
    for (const auto& [is_cold, first, head] : heads) {
      for (Index each = head; each != kNone; each = after[each]) {
        made_.order.push_back(each);
        is_placed[each] = true;
        const Stretch& stretch = stretches_[each];
        for (size_t at = 0; at < stretch.next.size() && !function_.is_for_size; ++at) {
          Stretch& next = stretches_[stretch.next[at]];
          next.starts_loop |=
              is_placed[stretch.next[at]] &&
              stretch.frequencies[at] > std::max(kHotLoop * entries, 0.6F * next.frequency);
        }
      }
    }
  }

  const Function& function_;
  const Selection& code_;
  Layout made_;
  std::vector<Stretch>& stretches_;
  std::vector<Index> rows_;  // The stretches in the order of the blocks.
  std::vector<Index> ranks_;
};

}  // namespace

Layout lay_out(const Function& function, const Selection& code, Allocation allocation) {
  return Arranger(function, code).run(std::move(allocation));
}

}  // namespace hone::backend
