// Dead: the top bits give the number of operands, which was compared with the size.
#include <stdint.h>
_Noreturn void dead(void);

int opcode_operands(const uint8_t* code, unsigned size, unsigned pc) {
  if (pc >= size) return -1;
  unsigned operands = code[pc] >> 6;
  if (size - pc <= operands) return -1;
  switch (operands) {
    case 1:
      if (pc + 1 >= size) dead();
      return code[pc + 1];
    case 2:
      if (pc + 2 >= size) dead();
      return code[pc + 2] * 3;
    case 3:
      if (pc + 3 >= size) dead();
      return -code[pc + 3];
    default:
      return 0;
  }
}
