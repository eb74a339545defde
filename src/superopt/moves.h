// The proposals. Six are the usual symmetric ones: opcode, operand, swap, instruction, insert and
// delete. Since dead code is never kept, the others make in one step the changes that would pass
// through it.
#pragma once

#include "superopt/maker.h"

namespace hone::superopt {

class Mover {
 public:
  Mover(const Runner& runner, const Space& space, const Scene& scene, Dice& dice)
      : layout_(runner.suite.layout),
        space_(space),
        scene_(scene),
        details_(dice),
        maker_(runner, space, scene, dice) {}

  // False if the move that was drawn does not apply. `room` is by how many codes the program could
  // grow and still be accepted.
  bool propose(Draft& draft, float room);

 private:
  bool change_opcode(Draft& draft);
  bool change_operand(Draft& draft);
  bool swap(Draft& draft);
  bool replace(Draft& draft);
  bool insert(Draft& draft);
  bool erase(Draft& draft);
  bool feed(Draft& draft);
  bool condense(Draft& draft);
  bool rename(Draft& draft);
  bool exchange(Draft& draft);
  bool promote(Draft& draft);

  size_t any_code() { return dice_.below(scene_.program.size()); }
  const Setting& setting_for(size_t first, size_t end);
  void make_room(Draft& draft, size_t at, Cells reads, Setting& setting);
  bool supply(Draft& draft, size_t at, const Setting& outer, bool must);

  const Layout& layout_;
  const Space& space_;
  const Scene& scene_;
  Dice& details_;
  Dice dice_ = Dice(0);  // For the move and its place.
  Dice repeated_ = dice_;
  size_t repeats_ = 0;
  size_t room_ = 0;
  Setting known_ = {};  // The last one, and what it was for.
  size_t known_end_ = 0;
  uint64_t known_version_ = 0;
  Maker maker_;
};

}  // namespace hone::superopt
