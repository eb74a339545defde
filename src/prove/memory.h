// Sends each access of one version to its frame, to one of its constants, or to the heap.
#pragma once

#include "prove/heap.h"

namespace hone::prove {

// Behaviour that Hone does not follow. Past it the terms mean nothing.
struct Hazard {
  Term when;
  size_t line;
  std::string what;
};

struct Troubles {
  Term traps;
  std::vector<Hazard> hazards = {};
  size_t line = 0;  // Of the instruction at hand.

  void add(term::Builder& terms, Term when, std::string what) {
    when = terms.both(when, terms.negate(traps));
    if (!terms.is(when, 0)) hazards.push_back({when, line, std::move(what)});
  }
};

class Memory {
 public:
  Memory(Start& start, size_t version, Troubles& troubles, Heap& heap)
      : start_(start), terms_(start.terms), version_(version), troubles_(troubles), heap_(heap) {}

  Term load(Path& path, Term address, unsigned width);
  void store(Path& path, Term address, Term value);
  void reach(Path& path, Term address, unsigned bytes, bool is_store);

  // From the stack pointer at entry, if that is a constant.
  std::optional<int64_t> frame_offset(Term address) const;

  // The labels that a jump may go to, each with its condition. They may leave cases out.
  std::map<size_t, Term> targets(Term target);

 private:
  struct Place {
    Conditions conditions;
    Term guard;  // What the conditions add to the path's.
    Term address;
    Term offset = 0;  // Into the frame or the object.
    bool is_in_frame = false;
    const Object* object = nullptr;
    const machine::Symbol* constant = nullptr;
    std::string_view bytes = {};
    size_t owner = 0;  // The version whose file defines the constant.
  };

  struct TableRead {
    Place place;
    Term value;
  };

  std::vector<Place> places(const Path& path, Term address);
  void locate(Place& place, term::Sum sum) const;
  std::pair<int64_t, int64_t> frame_range(const Path& path, const Place& place,
                                          unsigned bytes) const;
  Term load_frame(Path& path, const Place& place, unsigned width);
  Term load_constant(const Place& place, unsigned width);
  Term constant_at(const Place& place, uint64_t offset, unsigned width);
  Term patch_value(const Place& place, const machine::Patch& patch);
  Term is_within(const Place& place, uint64_t size, unsigned bytes);

  Start& start_;
  term::Builder& terms_;
  size_t version_;
  Troubles& troubles_;
  Heap& heap_;
  std::vector<TableRead> table_reads_;
};

}  // namespace hone::prove
