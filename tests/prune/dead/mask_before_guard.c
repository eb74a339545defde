// Dead: the mask is used only for widths up to 10, so it is below 1024.
_Noreturn void dead(void);

int mask_before_guard(const int* table, unsigned width, unsigned code, unsigned* masks) {
  unsigned mask = (1u << (width % 32)) - 1;
  *masks = mask;
  unsigned at = width <= 10 ? code & mask : code >> 22;
  if (at >= 1024) dead();
  return table[at];
}
