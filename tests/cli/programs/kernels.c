// Loops for hand-written recipes. kernels_main.c calls them.
#include <math.h>

void columns(int n, double* out, const double* in, const double* weights) {
  for (int j = 0; j < n; j++)
    for (int k = 0; k < n; k++) out[j] += weights[k] * in[k * n + j];
}

void product(long n, double c[][40], double a[][40], double b[][40]) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      for (long k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}

void roots(int n, double* out, const double* in) {
  for (int i = 0; i < n; i++) out[i] = sqrt(in[i]);
}

long find(const char* text, long n, char wanted) {
  long at = 0;
  while (at < n && text[at] != wanted) at++;
  return at;
}

long length(const char* text) {
  long at = 0;
  while (text[at] > ' ') at++;
  return at;
}

// Clang makes a switch of these tests.
long field(const char* text) {
  long at = 0;
  while (text[at] != 0 && text[at] != ',') at++;
  return at;
}

int total;

void tally(int n, int* out, const int* in) {
  for (int i = 0; i < n; i++) {
    total += in[i];
    out[i] = total >> 1;
  }
}

void blend(int n, int channels, int* out, const int* in) {
  for (int i = 0; i < n; i++)
    for (int c = 0; c < channels; c++) out[i * channels + c] += in[i * channels + c] / 2;
}

void scale(int n, double* out, const double* in) {
  for (int i = 0; i < n; i++) out[i] = 0.3 * in[i];
}

double sum(int n, const double* in) {
  double result = 0;
  for (int i = 0; i < n; i++) result += in[i];
  return result;
}

void smooth(int first, int n, int* out, const int* in) {
  for (int i = first; i < n + 2; i++) {
    out[i] = __builtin_expect(i >= 1 && i < n - 1, 1) ? in[i - 1] + in[i + 1] : total++;
  }
}

// The next iteration overwrites the fourth.
void pad(long n, int* out, const int* in) {
  for (long i = 0; i < n; i++, out += 3) {
    const int value = in[i];
    out[0] = value;
    out[1] = value + 1;
    out[2] = value / 3;
    out[3] = value ^ 255;
  }
}

void running(int n, double* out, const double* in) {
  double sum = 0;
  for (int i = 0; i < n; i++) {
    sum += in[i];
    out[i] = (sum - 1) / (2 + sum * sum) / (3 + sum * sum);
  }
}

struct tagged {
  char tag;
  short extra;
  union {
    double real;
    const int* place;
  };
};

// The two may be the same.
void assign(struct tagged* to, const struct tagged* from) { *to = *from; }

#define STEP(n)                    \
  case n:                          \
    value = (value + *code) * (n); \
    total ^= (int)(value >> (n));  \
    break;

unsigned interpret(const int* code, int n) {
  unsigned value = 1;
  for (const int* end = code + n; code < end; code++) {
    switch (code[0] + 5) {
      STEP(0)
    STEP(1) STEP(2) STEP(3) STEP(4) STEP(5) STEP(6) STEP(8) STEP(9) STEP(10) STEP(11) case 7:
    case 12:
      continue;
      default : value /= 3;
    }
  }
  return value;
}

// Both arms use the same pointer, but only one of them can meet the other array.
void arms(long n, long m, int out[][40], int* in) {
  for (long i = 0; i < n; i++) {
    if (m > 5) {
      for (long j = 0; j < m; j++) out[j][i] += *in + (int)j;
    } else {
      for (long j = 0; j < n; j++) *in = (*in ^ (int)j) / 2 + 1;
    }
  }
}
