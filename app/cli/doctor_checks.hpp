#pragma once

#include <cstdint>
#include <filesystem>
#include <stop_token>
#include <string>

// What `stridelab doctor` tries. A check may also throw an Error, which is a fault with its remedy.
namespace stridelab::cli::doctor {

enum class Health : std::uint8_t {
  well,
  absent,  ///< Only some uses of the lab need it.
  faulty,
};

struct Diagnosis {
  Health health = Health::well;
  std::string finding;
  std::string remedy;
};

Diagnosis cuda_compiler();
/// Needs the CUDA compiler.
Diagnosis host_compiler();
/// These three compile and run a small program, so they need both compilers.
Diagnosis simulator(const std::stop_token& stop);
Diagnosis gpu(const std::stop_token& stop);
Diagnosis sandbox(const std::stop_token& stop);

Diagnosis display();
Diagnosis course();
/// An empty path means the usual workspace.
Diagnosis workspace(const std::filesystem::path& folder);

}  // namespace stridelab::cli::doctor
