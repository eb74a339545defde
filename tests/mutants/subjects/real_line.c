// Floating-point arithmetic with a constant pool.
#include <stdint.h>

double real_line(double x, double y) { return (x + 1.5) / y - x; }
