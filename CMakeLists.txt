cmake_minimum_required(VERSION 3.25)
project(hone VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
find_library(Z3_LIBRARY z3 REQUIRED)
find_library(GMP_LIBRARY gmp REQUIRED)

# libstdc++ 12 uses deprecated functions of its own in stable_sort.
add_compile_options(-Wall -Wextra -Werror -Wno-deprecated-declarations)
add_compile_options(-ffunction-sections -fdata-sections)
add_link_options(-fuse-ld=lld -Wl,--gc-sections)
add_compile_definitions(HONE_VERSION="${PROJECT_VERSION}")
include_directories(src)

function(hone_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/*.cc)
  list(FILTER sources EXCLUDE REGEX "/plugin.cc$")
  add_library(hone_${name} STATIC ${sources})
  target_link_libraries(hone_${name} PUBLIC ${ARGN})
endfunction()

hone_library(support fmt::fmt-header-only nlohmann_json::nlohmann_json Threads::Threads)
hone_library(search hone_support)
hone_library(recipe hone_support)
hone_library(term hone_support)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  set_source_files_properties(src/term/evaluate.cc PROPERTIES
    COMPILE_OPTIONS "-O3;-mprefer-vector-width=512")
endif()
hone_library(smt hone_term ${Z3_LIBRARY})
hone_library(algebra hone_term ${GMP_LIBRARY})
hone_library(decide hone_algebra hone_smt)
hone_library(machine hone_term)
hone_library(prove hone_decide hone_machine)

# The descriptions are built in, as pairs of strings.
file(GLOB descriptions CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} targets/*/*.hone)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${descriptions})
foreach(path ${descriptions})
  file(READ ${path} text)
  string(APPEND built_in "{\"${path}\", R\"hone(${text})hone\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/descriptions.inc CONTENT "@built_in@" @ONLY)
target_include_directories(hone_machine PRIVATE ${PROJECT_BINARY_DIR}/generated)

# The part of src/compile that needs no LLVM. Loading libLLVM would double a small compile.
add_library(hone_driver STATIC src/compile/driver.cc src/compile/repeats.cc)
target_link_libraries(hone_driver PUBLIC hone_recipe)
target_compile_definitions(hone_driver PRIVATE
  HONE_LLVM_BIN="${LLVM_TOOLS_BINARY_DIR}"
  HONE_LLVM_VERSION="${LLVM_PACKAGE_VERSION}"
  HONE_PLUGIN="hone-plugin.so"
  HONE_PRUNE_PLUGIN="hone-prune.so")

hone_library(loops LLVM)
target_include_directories(hone_loops SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
target_precompile_headers(hone_loops PRIVATE src/loops/llvm.h)

hone_library(prune hone_loops hone_smt)
target_precompile_headers(hone_prune PRIVATE src/prune/llvm.h <fmt/format.h>)

hone_library(assembly hone_machine LLVM)
target_include_directories(hone_assembly SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
target_precompile_headers(hone_assembly PRIVATE src/assembly/llvm.h <fmt/format.h>)

function(hone_plugin name)
  add_library(${name} MODULE ${ARGN})
  set_target_properties(${name} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_link_libraries(${name} PRIVATE hone_prune)
  target_link_options(${name} PRIVATE -Wl,--no-undefined)
endfunction()

hone_plugin(hone-prune src/prune/plugin.cc)

file(GLOB_RECURSE plugin_sources CONFIGURE_DEPENDS src/compile/*.cc)
list(FILTER plugin_sources EXCLUDE REGEX "/(driver|repeats).cc$")
hone_plugin(hone-plugin ${plugin_sources})
target_link_libraries(hone-plugin PRIVATE hone_driver)
target_precompile_headers(hone-plugin PRIVATE src/compile/llvm.h <nlohmann/json.hpp> <fmt/format.h>)

hone_library(tune hone_driver hone_search)
target_precompile_headers(hone_tune PRIVATE <nlohmann/json.hpp> <fmt/format.h> <filesystem>)

add_library(hone_cli STATIC src/cli/common.cc)
target_link_libraries(hone_cli PUBLIC hone_driver CLI11::CLI11)

file(GLOB machine_cli_sources CONFIGURE_DEPENDS src/cli/machine/*.cc)
add_executable(hone-machine ${machine_cli_sources})
target_link_libraries(hone-machine PRIVATE hone_cli hone_assembly hone_prove)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cc)
list(FILTER cli_sources EXCLUDE REGEX "/common.cc$")
add_executable(hone ${cli_sources})
target_link_libraries(hone PRIVATE hone_cli hone_tune -static-libstdc++ -static-libgcc)
add_dependencies(hone hone-machine hone-plugin hone-prune)
foreach(name hone-cc hone-c++)
  add_custom_command(TARGET hone POST_BUILD COMMAND ${CMAKE_COMMAND} -E create_symlink hone ${name})
  install(FILES ${CMAKE_BINARY_DIR}/${name} TYPE BIN)
endforeach()
install(TARGETS hone)
install(TARGETS hone-machine hone-plugin hone-prune DESTINATION lib)

option(HONE_TESTS "Build the tests" OFF)
if(HONE_TESTS)
  add_subdirectory(tests)
endif()
