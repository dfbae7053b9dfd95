// The arithmetic of workloads/heat.cu, as plain scalar loops. Usage: plain_heat STEPS
#include <cstdio>
#include <string>
#include <utility>
#include <vector>

namespace {

void step(const float* now, float* next, int n) {
  for (int y = 1; y < n - 1; ++y) {
    for (int x = 1; x < n - 1; ++x) {
      const int i = y * n + x;
      next[i] = 0.25F * (now[i - 1] + now[i + 1] + now[i - n] + now[i + n]);
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  constexpr int n = 512;
  const int steps = argc > 1 ? std::stoi(argv[1]) : 500;
  std::vector<float> now(std::size_t{n} * n);
  for (int x = 0; x < n; ++x) now[x] = 100;
  std::vector<float> next = now;
  for (int s = 0; s < steps; ++s) {
    step(now.data(), next.data(), n);
    std::swap(now, next);
  }
  std::puts(now[n + n / 2] > now[2 * n + n / 2] ? "ok" : "wrong");
}
