// Dead: the port is in 1..63 or 1024..5119.
#include <stdint.h>
_Noreturn void dead(void);

int port_outside_reserved(uint16_t id, int privileged, int* table, int n) {
  int port;
  if (privileged) {
    port = 1 + id % 63;
    table[0] = id;
  } else {
    port = 1024 + (id >> 4);
    table[1]++;
  }
  for (int i = 2; i < n; i++) table[i] += port;
  if (port == 80 || port == 443) dead();
  return port;
}
