// Dead: 0 < i < leaves gives 2*i+1 < 2*leaves.
#include <stdint.h>
_Noreturn void dead(void);

void segment_tree_build(unsigned* tree, uint32_t leaves) {
  if (leaves == 0 || leaves > UINT32_MAX / 2) return;
  uint32_t size = 2 * leaves;
  for (uint32_t i = leaves - 1; i > 0; --i) {
    if (2 * i + 1 >= size) dead();
    tree[i] = tree[2 * i] + tree[2 * i + 1];
  }
}
