// The 32 tests that guide one chain.
#pragma once

#include "superopt/space.h"

namespace hone::superopt {

// Random tests say little of a result that is mostly false or mostly zero, so each kind of result
// gets its share. The mix differs from one call to the next.
Block select_tests(const Layout& layout, const Tests& tests, Dice& dice);

// With some inputs fixed there is less to compute, and code for that is a step towards the whole.
Block select_simple_tests(const Tests& tests, Dice& dice);

}  // namespace hone::superopt
