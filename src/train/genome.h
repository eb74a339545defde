// Cockshott and Gdura's genome: a string of bits that is a program for a permutation machine, so
// that any crossover or mutation is again a permutation.
#pragma once

#include <cstdint>
#include <vector>

namespace hone::train {

using Genome = std::vector<bool>;

// The list is filled up to n, a power of two. A plain genome has n - 1 bits: the first swaps the
// halves, the next two the quarters within each half, and so on. A layered one has log n of those,
// with a rotation by 1, 2, 4, … after each.
size_t genome_bits(size_t count, bool is_layered);

// Zeros leave the list as it is.
std::vector<uint32_t> permuted(const std::vector<uint32_t>& list, const Genome& genome,
                               bool is_layered);

}  // namespace hone::train
