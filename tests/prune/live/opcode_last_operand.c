// Live: the guard forgets the opcode's own byte.
#include <stdint.h>
_Noreturn void live(void);

int opcode_last_operand(const uint8_t* code, unsigned size, unsigned pc) {
  if (pc >= size) return -1;
  unsigned operands = code[pc] >> 6;
  if (size - pc < operands) return -1;
  switch (operands) {
    case 1:
      if (pc + 1 >= size) live();
      return code[pc + 1];
    case 2:
      if (pc + 2 >= size) live();
      return code[pc + 2] * 3;
    default:
      return 0;
  }
}

#ifdef WITNESS
void witness(void) {
  uint8_t code[3] = {0, 0x80, 0};
  opcode_last_operand(code, 3, 1);
}
#endif
