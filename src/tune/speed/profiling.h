// One build with counters, and one run of the workload.
#pragma once

#include "recipe/profile.h"
#include "tune/build.h"
#include "tune/speed/workload.h"

namespace hone {

struct Profiling {
  std::map<Hash, Profile> hot_units;  // By input: those that did a share of the work worth tuning.
  std::set<Hash> hottest;             // The few whose functions are searched.
  Paths programs;                     // The files that ran, and hold code that Hone compiled.
  bool output_differed;               // As loose floating point allows.
};

// Leaves the counting programs in place.
Result<Profiling> profile_workload(Build& build, const Workload& workload,
                                   std::span<const Record> records);

}  // namespace hone
