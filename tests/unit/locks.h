// Lock files for tests. They draw on whatever the pool holds.
#pragma once

#include <rapidcheck.h>

#include <ostream>

#include "recipe/lock.h"

namespace hone {

// GoogleTest and RapidCheck show an entry as its text.
inline std::ostream& operator<<(std::ostream& stream, const Entry& entry) {
  return stream << format_lock({entry});
}

}  // namespace hone

namespace hone::test {

// Has every line for size. Its `flags` and `input` are 1 and it shrinks from 100 bytes to 90.
Entry sample_entry(std::string file);

// The same for speed, with a time, a profile and loops as well.
Entry sample_speed_entry(std::string file);

rc::Gen<std::string> any_name();

// Names hold any bytes. Some entries share a file, and none share an input.
rc::Gen<Lock> any_lock();

// In an order that depends only on the entries.
Lock sorted(Lock lock);

}  // namespace hone::test
