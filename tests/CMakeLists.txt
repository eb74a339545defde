# Gives random recipes to the differential tests.
add_executable(hone-scramble tools/scramble.cc tools/scramble_speed.cc)
target_link_libraries(hone-scramble PRIVATE hone_tune)

find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cc)
add_executable(hone-tests ${unit_sources})
target_link_libraries(hone-tests PRIVATE hone_tune GTest::gmock GTest::gtest rapidcheck)
target_compile_definitions(hone-tests PRIVATE HONE_SOURCE_DIR="${PROJECT_SOURCE_DIR}/src")
# Optimizing the tests would take longer than running them.
target_compile_options(hone-tests PRIVATE -O0)
target_precompile_headers(hone-tests PRIVATE
  <gmock/gmock.h> <gtest/gtest.h> <rapidcheck.h> <nlohmann/json.hpp> <fmt/format.h> <filesystem>)

# These need LLVM, and run long enough to be worth optimizing.
file(GLOB prune_sources CONFIGURE_DEPENDS unit/prune/*.cc)
add_executable(hone-prune-tests ${prune_sources})
target_link_libraries(hone-prune-tests PRIVATE hone_prune GTest::gmock GTest::gtest_main)

set_target_properties(hone-scramble hone-tests hone-prune-tests PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(hone-tests hone)
