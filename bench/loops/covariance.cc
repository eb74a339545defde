// Covariance matrix of a table of samples, held as a vector of vectors.
// tune: 1500 410 1
// time: 1370 670 2

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

using Matrix = std::vector<std::vector<double>>;

static double uniform(uint64_t& state) {
  state = state * 6364136223846793005u + 1442695040888963407u;
  return static_cast<double>(state >> 11) * 0x1p-53;
}

static std::vector<double> column_means(const Matrix& samples) {
  std::vector<double> mean(samples[0].size());
  for (const auto& sample : samples)
    for (size_t j = 0; j < mean.size(); ++j) mean[j] += sample[j];
  for (double& value : mean) value /= static_cast<double>(samples.size());
  return mean;
}

static Matrix covariance(const Matrix& samples) {
  const std::vector<double> mean = column_means(samples);
  const size_t features = mean.size();
  Matrix result(features, std::vector<double>(features));
  for (size_t i = 0; i < features; ++i) {
    for (size_t j = i; j < features; ++j) {
      double sum = 0.0;
      for (size_t k = 0; k < samples.size(); ++k)
        sum += (samples[k][i] - mean[i]) * (samples[k][j] - mean[j]);
      result[i][j] = result[j][i] = sum / static_cast<double>(samples.size() - 1);
    }
  }
  return result;
}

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
  if (argc != 4) {
    std::fprintf(stderr, "usage: %s SAMPLES FEATURES SEED\n", argv[0]);
    return 2;
  }
  const int count = std::atoi(argv[1]);
  const int features = std::atoi(argv[2]);
  uint64_t seed = std::strtoull(argv[3], nullptr, 10);

  Matrix samples(count, std::vector<double>(features));
  for (auto& sample : samples) {
    const double shared = uniform(seed);
    for (double& value : sample) value = shared + uniform(seed);
  }

  uint64_t result = 0;
  for (const auto& row : covariance(samples)) result = hash(result, row);
  std::printf("%016" PRIx64 "\n", result);
  return 0;
}
