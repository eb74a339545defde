// Live: a width of 11 gives a mask of 2047.
_Noreturn void live(void);

int mask_one_bit_wider(const int* table, unsigned width, unsigned code, unsigned* masks) {
  unsigned mask = (1u << (width % 32)) - 1;
  *masks = mask;
  unsigned at = width <= 11 ? code & mask : code >> 22;
  if (at >= 1024) live();
  return table[at];
}

#ifdef WITNESS
void witness(void) {
  static const int table[1024];
  unsigned mask;
  mask_one_bit_wider(table, 11, 1024, &mask);
}
#endif
