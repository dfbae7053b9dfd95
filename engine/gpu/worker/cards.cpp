#include "gpu/worker/cards.hpp"

#include <fmt/format.h>

#include "support/words.hpp"

namespace stridelab::gpu {

std::uint32_t count_cards(const Driver& cuda) {
  int count = 0;
  cuda.check(cuda.cuDeviceGetCount(&count), "count the GPUs");
  if (count == 0) cuda.check(CUDA_ERROR_NO_DEVICE, "");
  return count;
}

CUdevice find_card(const Driver& cuda, std::uint32_t number) {
  CUdevice card = 0;
  cuda.check(cuda.cuDeviceGet(&card, static_cast<int>(number)), "find the GPU");
  return card;
}

CardFacts describe_card(const Driver& cuda, CUdevice card) {
  const auto attribute = [&](CUdevice_attribute which) -> std::uint32_t {
    int value = 0;
    return cuda.cuDeviceGetAttribute(&value, which, card) == CUDA_SUCCESS ? value : 0;
  };
  std::array<char, 256> name{};
  cuda.check(cuda.cuDeviceGetName(name.data(), name.size() - 1, card), "name the GPU");
  std::size_t memory = 0;
  cuda.check(cuda.cuDeviceTotalMem(&memory, card), "measure the GPU's memory");
  // Memory moves a bus's width twice in each cycle, and its clock is in kilohertz.
  const double bytes_per_second = 2e3 * attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) *
                                  attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / 8;
  return {name,
          static_cast<int>(attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)),
          static_cast<int>(attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)),
          memory,
          attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
          {attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
           attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR),
           attribute(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR),
           attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)},
          attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
          bytes_per_second / 1e9,
          attribute(CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT) != 0};
}

CUdevice choose_card(const Driver& cuda, std::uint32_t number) {
  if (const std::uint32_t count = count_cards(cuda); number >= count) {
    throw Error(fmt::format("There is no GPU {}: this machine has {}, counted from 0.", number,
                            counted(count, "GPU")));
  }
  const CUdevice card = find_card(cuda, number);
  if (const CardFacts facts = describe_card(cuda, card); facts.major * 10 + facts.minor < 75) {
    throw Error(fmt::format(
        "The {} has compute capability {}.{}, and the lab needs 7.5 or later. Run on the simulator.",
        facts.name.data(), facts.major, facts.minor));
  }
  return card;
}

}  // namespace stridelab::gpu
