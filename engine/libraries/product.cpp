// Products of real matrices. Each element is one chain of fused multiply-adds, in the order of k. That is
// what a student's kernel computes, and what cuBLAS itself does for large matrices, so on a card the two
// often agree to the last bit, and programs compare them with tolerances that count on it. A general library
// would split each sum by the host's cache and vector sizes.
#include "libraries/product.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <numbers>
#include <thread>
#include <vector>

#include "libraries/eigen_routines.hpp"
#include "support/round_up.hpp"

// Without the instruction, the C library gives the same results more slowly. See support/vectorized.hpp.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define STRIDELAB_FUSED __attribute__((target_clones("fma", "default")))
#else
#define STRIDELAB_FUSED
#endif

namespace stridelab::libraries {
namespace {

// A tile of sums fills twelve vector registers. A block of tiles, and a slice of the sums' terms, fit the
// caches.
template <class T>
constexpr std::int64_t tile_rows = 64 / sizeof(T);
constexpr std::int64_t tile_columns = 6;
constexpr std::int64_t block_rows = 128;
constexpr std::int64_t block_columns = 192;
constexpr std::int64_t slice_depth = 256;

template <class T>
using Tile = std::array<T, tile_rows<T> * tile_columns>;

template <class T>
[[gnu::always_inline]] inline void add_terms(const T* a, const T* b, std::int64_t depth, Tile<T>& tile) {
  Tile<T> sums = tile;
  for (std::int64_t k = 0; k < depth; ++k, a += tile_rows<T>, b += tile_columns) {
#pragma GCC unroll 6
    for (std::int64_t column = 0; column < tile_columns; ++column) {
#pragma GCC unroll 2
      for (std::int64_t row = 0; row < tile_rows<T>; ++row) {
        T& sum = sums[column * tile_rows<T> + row];
        sum = std::fma(a[row], b[column], sum);
      }
    }
  }
  tile = sums;
}

STRIDELAB_FUSED void add_to_tile(const float* a, const float* b, std::int64_t depth, Tile<float>& tile) {
  add_terms(a, b, depth, tile);
}

STRIDELAB_FUSED void add_to_tile(const double* a, const double* b, std::int64_t depth, Tile<double>& tile) {
  add_terms(a, b, depth, tile);
}

/// Keeps 10 bits of fraction, rounding to nearest even.
float rounded_to_tf32(float value) {
  constexpr std::uint32_t dropped = 0x1FFF;
  const auto bits = std::bit_cast<std::uint32_t>(value);
  const float nearest = std::bit_cast<float>((bits + dropped / 2 + (bits >> 13 & 1)) & ~dropped);
  return std::isnan(value) ? value : nearest;
}

double activated(Activation activation, double x) {
  if (activation == Activation::relu) return std::max(x, 0.0);
  // This is the approximation by tanh, which cuBLASLt uses.
  constexpr double cubic = 0.044715;
  const double inner = std::numbers::sqrt2 * std::numbers::inv_sqrtpi * (x + cubic * x * x * x);
  return x / 2 * (1 + std::tanh(inner));
}

void finish_element(const Product& product, std::int64_t row, std::int64_t column, Number sum) {
  Number old = product.beta == 0.0 ? 0 : times(product.beta, product.c(row, column));
  if (product.arithmetic != Arithmetic::f64 && product.arithmetic != Arithmetic::i8_inputs)
    old = std::complex<float>(old);
  Number result = times(product.alpha, sum) + old;
  if (product.bias) result += (*product.bias)(row);
  if (product.activation != Activation::none) result = activated(product.activation, result.real());
  product.d.set(row, column, result);
}

template <class T>
class RealProduct {
 public:
  explicit RealProduct(const Product& product)
      : product_(product),
        depth_(product.alpha == 0.0 ? 0 : product.a.columns),
        a_(packed(product.a, product.d.rows, tile_rows<T>)),
        b_(packed(product.b.transposed(), product.d.columns, tile_columns)) {}

  void compute(unsigned threads, const std::stop_token& stop,
               const std::function<void(double)>& progress) const {
    const std::int64_t down = round_up(product_.d.rows, block_rows) / block_rows;
    const std::int64_t blocks = down * (round_up(product_.d.columns, block_columns) / block_columns);
    std::atomic<std::int64_t> next = 0;
    const auto work = [&](bool reports) {
      for (std::int64_t block = next++; block < blocks && !stop.stop_requested(); block = next++) {
        if (reports) progress(static_cast<double>(block) / static_cast<double>(blocks));
        compute_block(block % down * block_rows, block / down * block_columns);
      }
    };
    constexpr std::int64_t blocks_for_a_thread = 4;
    std::vector<std::jthread> helpers;
    if (threads == 0 && blocks > blocks_for_a_thread) threads = std::thread::hardware_concurrency();
    while (std::ssize(helpers) + 1 < std::min<std::int64_t>(threads, blocks / blocks_for_a_thread))
      helpers.emplace_back(work, false);
    work(static_cast<bool>(progress));
  }

 private:
  /// Copies a matrix in bands of `height` rows, each of which is stored one column after another.
  std::vector<T> packed(const Matrix& matrix, std::int64_t rows, std::int64_t height) const {
    std::vector<T> bands(round_up(rows, height) * depth_);
    for (std::int64_t top = 0; top < rows; top += height) {
      for (std::int64_t k = 0; k < depth_; ++k) {
        for (std::int64_t row = top; row < std::min(top + height, rows); ++row) {
          const auto value = static_cast<T>(matrix(row, k).real());
          bands[top * depth_ + k * height + row - top] =
              product_.arithmetic == Arithmetic::tf32 ? rounded_to_tf32(value) : value;
        }
      }
    }
    return bands;
  }

  void compute_block(std::int64_t top, std::int64_t left) const {
    const std::int64_t rows = std::min(block_rows, product_.d.rows - top);
    const std::int64_t columns = std::min(block_columns, product_.d.columns - left);
    const std::int64_t down = round_up(rows, tile_rows<T>) / tile_rows<T>;
    std::vector<Tile<T>> tiles(down * round_up(columns, tile_columns) / tile_columns);
    for (std::int64_t k = 0; k < depth_; k += slice_depth) {
      for (std::int64_t i = 0; i < std::ssize(tiles); ++i) {
        const T* a = &a_[(top + i % down * tile_rows<T>)*depth_ + k * tile_rows<T>];
        const T* b = &b_[(left + i / down * tile_columns) * depth_ + k * tile_columns];
        add_to_tile(a, b, std::min(slice_depth, depth_ - k), tiles[i]);
      }
    }
    for (std::int64_t column = 0; column < columns; ++column) {
      for (std::int64_t row = 0; row < rows; ++row) {
        const Tile<T>& tile = tiles[column / tile_columns * down + row / tile_rows<T>];
        finish_element(product_, top + row, left + column,
                       tile[column % tile_columns * tile_rows<T> + row % tile_rows<T>]);
      }
    }
  }

  const Product& product_;
  std::int64_t depth_;
  std::vector<T> a_;
  std::vector<T> b_;
};

}  // namespace

void multiply(const Product& product, unsigned threads, const std::stop_token& stop,
              const std::function<void(double)>& progress) {
  const Matrix& d = product.d;
  if (is_complex(d.type) && product.alpha != 0.0) {
    const std::vector<Number> sums = complex_product(product.a, product.b);
    for (std::int64_t i = 0; i < std::ssize(sums); ++i)
      finish_element(product, i % d.rows, i / d.rows, sums[i]);
  } else if (product.arithmetic == Arithmetic::f64 || product.arithmetic == Arithmetic::i8_inputs) {
    RealProduct<double>(product).compute(threads, stop, progress);
  } else {
    RealProduct<float>(product).compute(threads, stop, progress);
  }
}

}  // namespace stridelab::libraries
