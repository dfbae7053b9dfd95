#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>

#include "libraries/matrix.hpp"

namespace stridelab::libraries {

/// How a card multiplies and adds, which decides both the rounding and the speed.
enum class Arithmetic : std::uint8_t {
  f32,
  f64,
  // These use tensor cores. The first rounds floats to 10 bits of fraction. Both it and the second, which is
  // for halves and bfloat16, add in single precision.
  tf32,
  f16_inputs,
  i8_inputs,
};

enum class Activation : std::uint8_t { none, relu, gelu };

/// d = activation(alpha × a × b + beta × c + bias). A matrix whose factor is zero is not read.
struct Product {
  Arithmetic arithmetic = Arithmetic::f64;
  Number alpha;
  Matrix a;
  Matrix b;
  Number beta;
  Matrix c;
  Matrix d;
  std::optional<Matrix> bias;  ///< It has one element for each row.
  Activation activation = Activation::none;
};

/// The result does not depend on `threads`, which is 0 for one on each core. It is incomplete after a stop
/// request. `progress` is told now and then, on the calling thread, which share of the work has been done.
void multiply(const Product& product, unsigned threads, const std::stop_token& stop,
              const std::function<void(double)>& progress = {});

}  // namespace stridelab::libraries
