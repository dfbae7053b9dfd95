// What a lesson's program uses to talk to Stridelab. It compiles and runs under plain nvcc too.
#pragma once

#include <cstddef>
#include <cstdio>
#include <type_traits>

// These exist only when Stridelab runs the program.
extern "C" {
__attribute__((weak)) long long stridelab_param(const char* name, long long fallback);
__attribute__((weak)) void stridelab_input(const char* name, void* data, size_t count, size_t size,
                                           char kind);
__attribute__((weak)) void stridelab_result(const char* name, void* data, size_t count, size_t size,
                                            char kind);
__attribute__((weak)) void stridelab_verdict(int right);
}

namespace lab {
namespace detail {

template <class T>
constexpr char kind_of() {
  if (std::is_floating_point<T>::value) return 'f';
  if (!std::is_integral<T>::value) return 'o';
  return std::is_signed<T>::value ? 'i' : 'u';
}

// Small whole numbers, which every type holds and adds exactly. Each name starts somewhere else.
template <class T>
void fill(const char* name, T* data, size_t count) {
  size_t start = 0;
  for (const char* letter = name; *letter != '\0'; ++letter) start = start * 31 + 10 * *letter;
  for (size_t i = 0; i < count; ++i) data[i] = static_cast<T>((start + i) % 100);
}

template <class T>
void show(const char* name, const T* data, size_t count, std::true_type /*is_number*/) {
  const size_t shown = count < 8 ? count : 8;
  std::printf("%s:", name);
  for (size_t i = 0; i < shown; ++i) std::printf(" %.10g", static_cast<double>(data[i]));
  std::puts(shown < count ? " ..." : "");
}

template <class T>
void show(const char* name, const T* /*data*/, size_t count, std::false_type /*is_number*/) {
  std::printf("%s: %zu elements\n", name, count);
}

}  // namespace detail

// A number that you can change without recompiling: a slider in the window, or --set NAME=VALUE.
inline int param(const char* name, int fallback) {
  return stridelab_param != nullptr ? static_cast<int>(stridelab_param(name, fallback)) : fallback;
}

// Fills a host array with input data. The checks use different data each time.
template <class T>
void input(const char* name, T* data, size_t count) {
  detail::fill(name, data, count);
  if (stridelab_input != nullptr) stridelab_input(name, data, count, sizeof(T), detail::kind_of<T>());
}

// Hands over the answer, in host memory, and prints its start. To test your own verification, the checks may
// change the array, so call this before you verify.
template <class T>
void result(const char* name, T* data, size_t count) {
  if (stridelab_result != nullptr) stridelab_result(name, data, count, sizeof(T), detail::kind_of<T>());
  detail::show(name, data, count, std::is_arithmetic<T>());
}

// Says whether your own verification found the answer right.
inline void verdict(bool right) {
  std::puts(right ? "The result is right." : "The result is wrong.");
  if (stridelab_verdict != nullptr) stridelab_verdict(right ? 1 : 0);
}

}  // namespace lab
