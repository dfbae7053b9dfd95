// tests/corpus/conformance compares the libraries' results with a card's. These are what whole numbers cannot
// show.
#include <doctest/doctest.h>

#include <cmath>
#include <sstream>
#include <vector>

#include "cards/card.hpp"
#include "libraries/estimate.hpp"
#include "libraries/product.hpp"
#include "support/files.hpp"

namespace stridelab::libraries {
namespace {

Matrix matrix_in(std::vector<float>& numbers, std::int64_t rows) {
  return {.rows = rows,
          .columns = std::ssize(numbers) / rows,
          .column_step = rows,
          .memory = std::as_writable_bytes(std::span(numbers))};
}

std::vector<float> product_of(std::vector<float> a, std::vector<float> b, std::int64_t depth,
                              Arithmetic arithmetic, unsigned threads = 1) {
  const std::int64_t rows = std::ssize(a) / depth;
  std::vector<float> c(rows * (std::ssize(b) / depth));
  multiply({.arithmetic = arithmetic,
            .alpha = 1,
            .a = matrix_in(a, rows),
            .b = matrix_in(b, depth),
            .d = matrix_in(c, rows)},
           threads, {});
  return c;
}

TEST_CASE("a product has the bits that a plain kernel gives, on any number of threads") {
  // No size is a whole number of tiles or blocks, and there are enough blocks for two threads.
  constexpr std::int64_t m = 389, n = 197, k = 261;
  std::vector<float> a(m * k), b(k * n);
  for (std::size_t i = 0; i < a.size(); ++i) a[i] = std::sin(static_cast<float>(i));
  for (std::size_t i = 0; i < b.size(); ++i) b[i] = std::cos(static_cast<float>(i));
  const std::vector<float> c = product_of(a, b, k, Arithmetic::f32);
  CHECK((product_of(a, b, k, Arithmetic::f32, 2) == c));
  int different = 0;
  for (std::int64_t i = 0; i < m * n; i += 97) {
    float sum = 0;
    for (std::int64_t j = 0; j < k; ++j) sum = std::fma(a[i % m + j * m], b[j + i / m * k], sum);
    different += sum == c[i] ? 0 : 1;
  }
  CHECK(different == 0);
}

TEST_CASE("tensor cores round floats as they read them") {
  const auto times_one = [](float number, Arithmetic arithmetic) {
    return product_of({number}, {1}, 1, arithmetic)[0];
  };
  CHECK(times_one(1 + 0x5p-13F, Arithmetic::f32) == 1 + 0x5p-13F);
  CHECK(times_one(1 + 0x5p-13F, Arithmetic::tf32) == 1 + 0x1p-10F);
  CHECK(times_one(1 + 0x1p-11F, Arithmetic::tf32) == 1);
}

TEST_CASE("a product's estimate is near the time that an H200 took") {
  const auto card = load_card("h200");
  std::istringstream rows(read_file(STRIDELAB_SOURCE_DIR "/tests/engine/libraries/h200-products.tsv"));
  std::string heading;
  std::getline(rows, heading);
  int count = 0;
  std::int64_t k = 0;
  std::string type;
  Workload work{.kind = Workload::Kind::product};
  for (double microseconds = 0; rows >> type >> work.m >> work.n >> k >> microseconds; ++count) {
    INFO(type, " ", work.m, " ", work.n, " ", k);
    work.arithmetic = type == "f64"    ? Arithmetic::f64
                      : type == "f16"  ? Arithmetic::f16_inputs
                      : type == "tf32" ? Arithmetic::tf32
                                       : Arithmetic::f32;
    work.flops = 2.0 * work.m * work.n * k;
    work.bytes = (type == "f64"   ? 8.0
                  : type == "f16" ? 2.0
                                  : 4.0) *
                 (work.m * k + k * work.n + work.m * work.n);
    CHECK(std::abs(std::log2(1e3 * estimate(*card, work).ms / microseconds)) < 1.3);
  }
  CHECK(count > 40);
  const auto tensor_peak = [&](Arithmetic arithmetic) {
    work.arithmetic = arithmetic;
    return estimate(*card, work).tensor_peak_flops;
  };
  // Each of 132 multiprocessors makes 2,048 multiply-adds of halves in a cycle, at 1.98 GHz.
  CHECK(tensor_peak(Arithmetic::f16_inputs) == doctest::Approx(132 * 2048 * 2 * 1.98e9).epsilon(0.01));
  CHECK(tensor_peak(Arithmetic::tf32) == doctest::Approx(132 * 1024 * 2 * 1.98e9).epsilon(0.01));
  CHECK(tensor_peak(Arithmetic::f32) == 0);
}

}  // namespace
}  // namespace stridelab::libraries
