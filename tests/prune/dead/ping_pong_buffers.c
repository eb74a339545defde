// Dead: the two buffer numbers are swapped together, so they always differ.
_Noreturn void dead(void);

void ping_pong_buffers(unsigned (*buffers)[4], unsigned rounds) {
  int source = 0, target = 1;
  for (unsigned r = 0; r < rounds; r++) {
    if (source == target) dead();
    buffers[target][r & 3] = buffers[source][r & 3] + r;
    int t = source;
    source = target;
    target = t;
  }
}
