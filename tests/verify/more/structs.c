// Structs by value and by pointer, bit fields, and many arguments.
#include <stdint.h>

typedef struct {
  uint32_t x, y;
} Point;
typedef struct {
  uint8_t red, green, blue;
} Color;
typedef struct {
  uint64_t x, y, z;
} Triple;
typedef struct {
  double weight;
  uint64_t count;
} Tally;
typedef struct {
  uint32_t kind : 3, length : 13;
  int32_t offset : 15;
  uint32_t is_last : 1;
} Header;
typedef struct {
  uint32_t head, tail;
  uint8_t bytes[64];
} Ring;

Point turn_point(Point p) { return (Point){-p.y, p.x}; }

Color invert_color(Color c) { return (Color){~c.red, ~c.green, ~c.blue}; }

Triple cross_product(Triple a, Triple b) {
  return (Triple){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

Tally add_to_tally(Tally t, double weight) { return (Tally){t.weight + weight, t.count + 1}; }

void move_point(Point* p, Point by) {
  p->x += by.x;
  p->y += by.y;
}

uint32_t ring_peek(const Ring* ring) {
  return ring->head == ring->tail ? 256 : ring->bytes[ring->tail % 64];
}

int32_t header_end(Header h) { return h.is_last ? -1 : h.offset + h.length; }

void advance_header(Header* h, uint32_t kind) {
  h->kind = kind;
  h->length++;
  h->is_last = h->offset < 0;
}

uint64_t ten_arguments(uint8_t a, int8_t b, uint16_t c, int16_t d, uint32_t e, int32_t f, uint8_t g,
                       int16_t h, int32_t i, uint64_t j) {
  return j + a - b + c - d + e - f + g - h + i;
}

double nine_reals(double a, double b, double c, double d, double e, double f, double g, double h,
                  double i) {
  return a + b - c + d - e + f - g + h - i;
}
