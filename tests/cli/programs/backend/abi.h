// Each side is built by another compiler.
#include <stdarg.h>

typedef struct {
  long a, b;
} Pair;
typedef struct {
  double x;
  int n;
} Mixed;
typedef struct {
  float x, y, z;
} Floats;
typedef struct {
  long items[9];
  char tail[3];
} Large;
typedef struct {
  char bytes[3];
} Odd;
#ifdef __powerpc__
typedef float Lanes[4];
#define SQUARED(k, at) (k[at] * k[at])
#else
typedef float Lanes __attribute__((vector_size(16)));
#define SQUARED(k, at) (k * k)[at]
#endif

Pair swap(Pair pair);
Mixed scale(Mixed mixed, float by);
Floats rotate(Floats floats);
Large shift(int by, Large large, Odd odd);
signed char narrow(signed char a, unsigned short b, _Bool c);
__int128 wide(int a, int b, int c, int d, int e, __int128 f, long g, __int128 h);
double many(double a, double b, double c, double d, double e, double f, double g, double h, float i,
            long j, Lanes k);
double total(const char* kinds, ...);
int listed(char* into, const char* format, va_list list);
long back(long (*callback)(long, long, long, long, long, long, long, long));

extern _Thread_local long counter;
long count(void);
