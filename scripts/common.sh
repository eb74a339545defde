# shellcheck shell=bash
# Read by every script here. Moves to the top of the repository and names the build folder.
set -euo pipefail

HONE_BUILD=$(realpath -m "${HONE_BUILD:-$(dirname "${BASH_SOURCE[0]}")/../build}")
export HONE_BUILD
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Debian 12 has no ruff. Where the machine lacks one too, scripts/setup puts it here.
ruff_prefix=$HONE_BUILD/tools/ruff
# And where apt has no LLVM 22, that goes here.
llvm_prefix=$HONE_BUILD/tools/llvm
PATH=$PATH:$ruff_prefix/bin:$llvm_prefix/bin

heading() { printf '\n== %s\n' "$*"; }

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Arguments are added to CMake's.
build_hone() {
  [[ ! -d $llvm_prefix ]] || set -- "-DLLVM_DIR=$llvm_prefix/lib/cmake/llvm" "$@"
  cmake -S . -B "$HONE_BUILD" -G Ninja --log-level=WARNING "$@"
  cmake --build "$HONE_BUILD" --parallel "$(nproc)"
}
