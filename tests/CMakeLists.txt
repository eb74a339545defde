# Gives random recipes to the differential tests.
add_executable(hone-scramble tools/scramble.cc tools/scramble_speed.cc)
target_link_libraries(hone-scramble PRIVATE hone_tune)

add_executable(hone-listing tools/listing.cc)
target_link_libraries(hone-listing PRIVATE hone_assembly)

file(GLOB conformance_sources CONFIGURE_DEPENDS conformance/*.cc)
add_executable(hone-conform ${conformance_sources})
target_link_libraries(hone-conform PRIVATE hone_cli hone_assembly hone_smt)
target_compile_definitions(hone-conform PRIVATE HONE_ROOT="${PROJECT_SOURCE_DIR}")

find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cc)
add_executable(hone-tests ${unit_sources})
target_link_libraries(hone-tests PRIVATE hone_tune GTest::gmock GTest::gtest rapidcheck)
target_compile_definitions(hone-tests PRIVATE HONE_SOURCE_DIR="${PROJECT_SOURCE_DIR}/src")
# Optimizing the tests would take longer than running them.
target_compile_options(hone-tests PRIVATE -O0)
target_precompile_headers(hone-tests PRIVATE
  <gmock/gmock.h> <gtest/gtest.h> <rapidcheck.h> <nlohmann/json.hpp> <format> <filesystem>)

# These need LLVM, and run long enough to be worth optimizing.
file(GLOB prune_sources CONFIGURE_DEPENDS unit/prune/*.cc)
add_executable(hone-prune-tests ${prune_sources})
target_link_libraries(hone-prune-tests PRIVATE hone_prune GTest::gmock GTest::gtest_main)
hone_uses_llvm(hone-prune-tests)

file(GLOB machine_sources CONFIGURE_DEPENDS unit/machine/*.cc)
add_executable(hone-machine-tests ${machine_sources} unit/mutate.cc)
target_link_libraries(hone-machine-tests PRIVATE
  hone_superopt hone_train GTest::gmock GTest::gtest_main)
target_compile_options(hone-prune-tests PRIVATE ${quick_flags})
foreach(target hone-conform hone-listing hone-machine-tests hone-scramble)
  target_compile_options(${target} PRIVATE ${quick_flags})
  target_precompile_headers(${target} REUSE_FROM hone_usual_headers)
endforeach()

set_target_properties(hone-scramble hone-listing hone-conform hone-tests hone-prune-tests
  hone-machine-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(hone-tests hone)
