#include <gtest/gtest.h>

#include <cstdlib>

int main(int count, char** arguments) {
  // Every run tries the same cases, unless the caller's own RC_PARAMS asks for others.
  setenv("RC_PARAMS", "seed=1 max_success=200", /*replace=*/0);
  testing::InitGoogleTest(&count, arguments);
  return RUN_ALL_TESTS();
}
