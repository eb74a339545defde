cmake_minimum_required(VERSION 4.4)
project(hone VERSION 0.1.0 LANGUAGES C CXX)

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU" OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Hone needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is "
    "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}. Name one with CC and CXX.")
endif()

set(CMAKE_C_STANDARD 23)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Most of a file's time goes to templates that its neighbours need too.
option(CMAKE_UNITY_BUILD "Compile several files at once" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 10)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
find_library(Z3_LIBRARY z3 REQUIRED)
find_library(GMP_LIBRARY gmp REQUIRED)

# Otherwise the build's own run path has an empty entry, which stands for the working folder.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH ${LLVM_LIBRARY_DIR})

# GCC takes the values in std::expected for uninitialized, and the files of a unity build for headers.
add_compile_options(-Wall -Wextra -Werror -Wno-maybe-uninitialized -Wno-subobject-linkage)
add_compile_options(-fPIC -ffunction-sections -fdata-sections)
set(quick_flags -O1)
set(vector_flags -O3)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  add_compile_options(-mpopcnt)
  # As at -O2, so that a precompiled header serves both.
  list(APPEND quick_flags -munroll-only-small-loops -mvzeroupper)
  list(APPEND vector_flags -mprefer-vector-width=512)
endif()
set_source_files_properties(src/term/evaluate.cc src/superopt/engine.cc PROPERTIES
  COMPILE_OPTIONS "${vector_flags}" SKIP_PRECOMPILE_HEADERS ON)
add_link_options(-B${LLVM_TOOLS_BINARY_DIR} -fuse-ld=lld LINKER:--gc-sections)
add_compile_definitions(HONE_VERSION="${PROJECT_VERSION}")
include_directories(src)
include_directories(SYSTEM ${LLVM_INCLUDE_DIRS})

# Two precompiled headers serve all targets.
file(CONFIGURE OUTPUT generated/empty.cc CONTENT "")
set(usual_headers <algorithm> <filesystem> <format> <functional> <map> <nlohmann/json.hpp> <regex>
  <set> <thread>)
file(GLOB llvm_headers src/*/llvm.h)
foreach(kind usual llvm)
  add_library(hone_${kind}_headers OBJECT ${PROJECT_BINARY_DIR}/generated/empty.cc)
  target_precompile_headers(hone_${kind}_headers PRIVATE ${usual_headers} ${${kind}_headers})
endforeach()

function(hone_uses_llvm target)
  set_target_properties(${target} PROPERTIES PRECOMPILE_HEADERS_REUSE_FROM hone_llvm_headers)
  target_link_libraries(${target} PUBLIC LLVM)
endfunction()

function(hone_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/*.cc)
  list(FILTER sources EXCLUDE REGEX "/plugin.cc$")
  add_library(hone_${name} STATIC ${sources})
  target_link_libraries(hone_${name} PUBLIC ${ARGN})
  target_precompile_headers(hone_${name} REUSE_FROM hone_usual_headers)
endfunction()

hone_library(support nlohmann_json::nlohmann_json Threads::Threads)
hone_library(search hone_support)
hone_library(recipe hone_support)
target_sources(hone_recipe PRIVATE targets/settings.cc)
hone_library(term hone_support)
hone_library(smt hone_term ${Z3_LIBRARY})
hone_library(algebra hone_term ${GMP_LIBRARY})
hone_library(decide hone_algebra hone_smt)
hone_library(machine hone_term)
# The language has its own meanings for some names.
set_target_properties(hone_machine PROPERTIES UNITY_BUILD OFF)
hone_library(prove hone_decide hone_machine)

# The descriptions are built in, as pairs of strings.
file(GLOB_RECURSE descriptions CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} targets/*.hone
  targets/*.rules targets/*.order)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${descriptions})
foreach(path ${descriptions})
  file(READ ${path} text)
  string(APPEND built_in "{\"${path}\", R\"hone(${text})hone\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/descriptions.inc CONTENT "@built_in@" @ONLY)
target_include_directories(hone_machine PRIVATE ${PROJECT_BINARY_DIR}/generated)

# The part of src/compile that needs no LLVM. Loading libLLVM would double a small compile.
set(driver_sources arguments ccache driver flags machine/repeats machine/short_jumps rustc tools)
list(TRANSFORM driver_sources REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/compile/\\0.cc")
add_library(hone_driver STATIC ${driver_sources})
target_link_libraries(hone_driver PUBLIC hone_recipe)
target_compile_definitions(hone_driver PRIVATE
  HONE_LLVM_BIN="${LLVM_TOOLS_BINARY_DIR}"
  HONE_LLVM_VERSION="${LLVM_PACKAGE_VERSION}")

hone_library(loops)
hone_uses_llvm(hone_loops)

hone_library(prune hone_loops hone_smt)
hone_uses_llvm(hone_prune)

hone_library(assembly hone_machine)
hone_uses_llvm(hone_assembly)

hone_library(simulate hone_machine)
hone_library(backend hone_decide hone_machine)
file(GLOB conventions CONFIGURE_DEPENDS targets/*/*.cc)
target_sources(hone_backend PRIVATE targets/abis.cc ${conventions})

hone_library(expand hone_assembly hone_backend)
hone_uses_llvm(hone_expand)

hone_library(emulate hone_driver)
hone_library(train hone_emulate hone_expand hone_search hone_simulate)

hone_library(superopt hone_assembly hone_prove)
# GCC would move sets of cells through vector registers, which stalls.
target_compile_options(hone_superopt PRIVATE -fno-tree-slp-vectorize)

function(hone_plugin name)
  add_library(${name} MODULE ${ARGN})
  set_target_properties(${name} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_link_libraries(${name} PRIVATE hone_prune)
  hone_uses_llvm(${name})
  target_link_options(${name} PRIVATE LINKER:--no-undefined,--as-needed)
endfunction()

hone_plugin(hone-prune src/prune/plugin.cc)

file(GLOB_RECURSE plugin_sources CONFIGURE_DEPENDS src/compile/*.cc)
file(GLOB target_passes CONFIGURE_DEPENDS targets/*/passes/*.cc)
set(measure_source ${PROJECT_SOURCE_DIR}/src/compile/measure.cc)
list(REMOVE_ITEM plugin_sources ${driver_sources} ${measure_source})
add_library(hone_measure STATIC ${measure_source})
hone_uses_llvm(hone_measure)
hone_plugin(hone-plugin ${plugin_sources} ${target_passes})
target_link_libraries(hone-plugin PRIVATE hone_driver hone_expand hone_measure hone_superopt)

# Qemu has the symbols that this leaves undefined.
add_library(hone-meter MODULE src/emulate/plugin.cc)
set_target_properties(hone-meter PROPERTIES PREFIX "")
target_link_libraries(hone-meter PRIVATE hone_superopt)
target_link_options(hone-meter PRIVATE LINKER:--as-needed)
hone_uses_llvm(hone-meter)

hone_library(tune hone_emulate hone_search)

hone_library(link hone_driver hone_measure)
hone_uses_llvm(hone_link)

hone_library(report hone_tune LLVM)

add_library(hone_cli STATIC src/cli/common.cc src/cli/table.cc)
target_link_libraries(hone_cli PUBLIC hone_driver CLI11::CLI11)

file(GLOB machine_cli_sources CONFIGURE_DEPENDS src/cli/machine/*.cc)
add_executable(hone-machine ${machine_cli_sources})
target_link_libraries(hone-machine PRIVATE hone_cli hone_link hone_report hone_superopt hone_train)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cc)
list(FILTER cli_sources EXCLUDE REGEX "/(common|table).cc$")
add_executable(hone ${cli_sources})
target_link_libraries(hone PRIVATE hone_cli hone_tune -static-libstdc++ -static-libgcc)
add_dependencies(hone hone-machine hone-meter hone-plugin hone-prune)
foreach(name hone-cc hone-c++ hone-rustc hone-llvm-ar hone-llvm-ranlib hone-clang-scan-deps)
  add_custom_command(TARGET hone POST_BUILD COMMAND ${CMAKE_COMMAND} -E create_symlink hone ${name})
  install(FILES ${CMAKE_BINARY_DIR}/${name} TYPE BIN)
endforeach()
install(TARGETS hone)
install(TARGETS hone-machine hone-meter hone-plugin hone-prune DESTINATION lib/hone)
install(FILES scripts/completion.bash DESTINATION share/bash-completion/completions RENAME hone)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/hone)
install(DIRECTORY targets DESTINATION share/doc/hone FILES_MATCHING PATTERN *.hone PATTERN passes EXCLUDE)
install(DIRECTORY docs DESTINATION share/doc/hone)

if(LLVM_LIBRARY_DIR MATCHES "^/usr/")
  set(CPACK_GENERATOR DEB)
else()
  set(CPACK_GENERATOR TGZ)
endif()
set(CPACK_PACKAGE_CONTACT "The Hone project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Search-driven optimizing compiler for C, C++ and Rust")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-22, lld-22, llvm-22, libgmp10, libz3-4")
set(CPACK_STRIP_FILES ON)
include(CPack)

foreach(target hone hone-machine hone_cli hone_driver)
  target_precompile_headers(${target} REUSE_FROM hone_usual_headers)
endforeach()

# These spend their time in LLVM or waiting for it, and -O2 would double the time to build them.
foreach(target hone hone-machine hone-meter hone-plugin hone_assembly hone_cli hone_expand hone_link
    hone_loops hone_measure hone_report hone_train hone_tune)
  target_compile_options(${target} PRIVATE "$<$<CONFIG:Release>:${quick_flags}>")
endforeach()

option(HONE_TESTS "Build the tests" OFF)
if(HONE_TESTS)
  add_subdirectory(tests)
endif()
