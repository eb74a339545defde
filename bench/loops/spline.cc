// Natural cubic splines, fitted through uneven knots and evaluated on an even grid.
// tune: 1000 7001 1200 1
// time: 1700 10007 2300 2

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

static double uniform(uint64_t& state) {
  state = state * 6364136223846793005u + 1442695040888963407u;
  return static_cast<double>(state >> 11) * 0x1p-53;
}

class Spline {
 public:
  Spline(const std::vector<double>& x, const std::vector<double>& y)
      : x_(x), y_(y), curvature_(x.size()) {
    const size_t n = x.size();
    // The second derivatives solve a tridiagonal system, and are zero at both ends.
    std::vector<double> upper(n), right(n);
    for (size_t i = 1; i + 1 < n; ++i) {
      const double before = x[i] - x[i - 1];
      const double after = x[i + 1] - x[i];
      const double bend = (y[i + 1] - y[i]) / after - (y[i] - y[i - 1]) / before;
      const double diagonal = 2 * (before + after) - before * upper[i - 1];
      upper[i] = after / diagonal;
      right[i] = (6 * bend - before * right[i - 1]) / diagonal;
    }
    for (size_t i = n - 2; i > 0; --i) curvature_[i] = right[i] - upper[i] * curvature_[i + 1];
  }

  double operator()(double t) const {
    const size_t high = std::upper_bound(x_.begin() + 1, x_.end() - 1, t) - x_.begin();
    const size_t low = high - 1;
    const double width = x_[high] - x_[low];
    const double a = (x_[high] - t) / width;
    const double b = 1 - a;
    const double cubic = (a * a - 1) * a * curvature_[low] + (b * b - 1) * b * curvature_[high];
    return a * y_[low] + b * y_[high] + cubic * width * width / 6;
  }

 private:
  std::vector<double> x_, y_, curvature_;
};

static uint64_t hash(uint64_t h, const std::vector<double>& values) {
  for (const double value : values) {
    uint64_t bits;
    std::memcpy(&bits, &value, sizeof bits);
    h = (h ^ bits) * 0x9e3779b97f4a7c15;
    h ^= h >> 32;
  }
  return h;
}

int main(int argc, char** argv) {
  if (argc != 5) {
    std::fprintf(stderr, "usage: %s KNOTS POINTS CURVES SEED\n", argv[0]);
    return 2;
  }
  const int knots = std::atoi(argv[1]);
  const int points = std::atoi(argv[2]);
  const int curves = std::atoi(argv[3]);
  uint64_t seed = std::strtoull(argv[4], nullptr, 10);

  std::vector<double> x(knots), y(knots), total(points);
  for (int i = 0; i < knots; ++i) x[i] = i + 0.8 * uniform(seed);
  const double step = (x.back() - x.front()) / points;

  for (int curve = 0; curve < curves; ++curve) {
    for (double& value : y) value = uniform(seed) - 0.5;
    const Spline spline(x, y);
    for (int i = 0; i < points; ++i) total[i] += spline(x.front() + i * step);
  }

  std::printf("%016" PRIx64 "\n", hash(0, total));
  return 0;
}
