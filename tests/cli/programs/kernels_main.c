// Prints a line for each loop in kernels.c, with a hash of all that it gave.
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void columns(int n, double* out, const double* in, const double* weights);
void product(long n, double c[][40], double a[][40], double b[][40]);
void roots(int n, double* out, const double* in);
long find(const char* text, long n, char wanted);
long length(const char* text);
long field(const char* text);
void tally(int n, int* out, const int* in);
void blend(int n, int channels, int* out, const int* in);
void scale(int n, double* out, const double* in);
double sum(int n, const double* in);
void smooth(int first, int n, int* out, const int* in);
void pad(long n, int* out, const int* in);
void running(int n, double* out, const double* in);
void assign(double* to, const double* from);
unsigned interpret(const int* code, int n);
void arms(long n, long m, int out[][40], int* in);
extern int total;

enum { COUNT = 6000, MOST = 40, FAR = 2000 };

// From an output to its input: apart, the same, and overlapping from either side.
static const int distances[] = {FAR, 0, 1, -1, 3, -7, 17, -45};
static double reals[COUNT];
static int integers[COUNT];
static unsigned long long hash;

static void note(long long value) { hash = (hash ^ (hash >> 29) ^ value) * 0x9e3779b97f4a7c15; }

static void note_real(double value) {
  long long bits;
  memcpy(&bits, &value, sizeof bits);
  note(bits);
}

static void print(const char* name) {
  printf("%s %llx\n", name, hash);
  hash = 0;
}

static void each_case(const char* name, void (*call)(int n, int distance)) {
  for (size_t which = 0; which < sizeof distances / sizeof *distances; which++) {
    for (int n = 0; n <= MOST; n += n < 18 ? 1 : 11) {
      for (int i = 0; i < COUNT; i++) {
        reals[i] = 0.1 / (1 + i * 7 % 31);
        integers[i] = i * 13 % 17 - 8;
      }
      call(n, distances[which]);
      for (int i = 0; i < COUNT; i++) note_real(reals[i]), note(integers[i]);
    }
  }
  print(name);
}

static void call_columns(int n, int distance) {
  columns(n, reals + 50, reals + 50 + distance, reals + 2 * FAR);
  columns(n, reals + 50, reals + FAR, reals + 50 + distance);
}

static void call_product(int n, int distance) {
  typedef double (*Rows)[40];
  product(n, (Rows)(reals + 50), (Rows)(reals + 2 * FAR), (Rows)(reals + 50 + distance));
}

static void call_roots(int n, int distance) {
  errno = EINTR;
  roots(n, reals + 50, reals + 50 + distance);
  note(errno);
  // The first lies just beyond what is read.
  for (int negative = n; negative >= 0; negative -= 5) {
    reals[2 * FAR + negative] = -1;
    errno = 0;
    roots(n, reals + 50, reals + 2 * FAR);
    note(errno);
    reals[2 * FAR + negative] = 1;
  }
}

static void call_tally(int n, int distance) {
  tally(n / 2, integers + 50, integers + 50 + distance);
  tally(1, &total, integers + n);
  tally(1, integers + n, &total);
  note(total);
}

static void call_blend(int n, int distance) {
  for (int channels = 0; channels < 7; channels++) {
    blend(n, channels, integers + 50, integers + 50 + distance);
  }
}

static void call_scale(int n, int distance) { scale(4 * n, reals + 50, reals + 50 + distance); }

static void call_sum(int n, int distance) { note_real(sum(9 * n, reals + 50 + distance)); }

static void call_smooth(int n, int distance) {
  for (int first = -3; first < 4; first++)
    smooth(first, n, integers + 50, integers + 50 + distance);
}

static void call_pad(int n, int distance) { pad(n, integers + 50, integers + 50 + distance); }

static void call_running(int n, int distance) { running(n, reals + 50, reals + 50 + distance); }

static void call_assign(int n, int distance) {
  assign(reals + 100 + n, reals + 100 + n + 2 * distance);
}

static void call_interpret(int n, int distance) {
  note(interpret(integers + 50 + distance, n));
  note(total);
}

static void call_arms(int n, int distance) {
  arms(n, n, (int (*)[40])(integers + 50), integers + 130 + distance);
}

// A byte too many, at either end of the page, is a crash.
static void scan_a_page(void) {
  const long size = sysconf(_SC_PAGESIZE);
  char* page = (char*)mmap(0, 3 * size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + size;
  mprotect(page, size, PROT_READ | PROT_WRITE);
  memset(page, 'a', size - 1);
  for (long left = 1; left <= size; left++) {
    const char* text = page + size - left;
    note(length(text));
    note(field(text));
    note(find(text, left, 'b'));
    note(find(text, left + 100, 0));
    note(find(text, left - 1, 0));
  }
  note(find(page + size, 0, 0));
  print("scans");
}

int main(void) {
  each_case("columns", call_columns);
  each_case("product", call_product);
  each_case("roots", call_roots);
  each_case("tally", call_tally);
  each_case("blend", call_blend);
  each_case("scale", call_scale);
  each_case("sum", call_sum);
  each_case("smooth", call_smooth);
  each_case("pad", call_pad);
  each_case("running", call_running);
  each_case("assign", call_assign);
  each_case("interpret", call_interpret);
  each_case("arms", call_arms);
  scan_a_page();
}
