// Dead: a parent's index is below its child's, which starts below n.
_Noreturn void dead(void);

void ternary_heap_up(int* heap, unsigned n, unsigned at) {
  if (at >= n) return;
  int item = heap[at];
  while (at != 0) {
    unsigned parent = (at - 1) / 3;
    if (parent >= n) dead();
    if (heap[parent] <= item) break;
    heap[at] = heap[parent];
    at = parent;
  }
  heap[at] = item;
}
