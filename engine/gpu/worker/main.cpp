// The process that loads NVIDIA's driver, and carries out the lab's requests to one card.
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <cmath>
#include <cstring>
#include <deque>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "gpu/worker/cards.hpp"
#include "gpu/worker/protocol.hpp"
#include "gpu/worker/textures.hpp"

namespace stridelab::gpu {
namespace {

using std::uint64_t;

template <class Handle>
Handle as_handle(uint64_t number) {
  return reinterpret_cast<Handle>(number);
}

/// The driver frees all that this holds when the process ends.
class Server {
 public:
  explicit Server(char* window) : window_(window) {}

  uint64_t serve(request::List /*list*/) {
    const std::uint32_t count = count_cards(cuda_);
    for (std::uint32_t number = 0; number < count; ++number) {
      const CardFacts facts = describe_card(cuda_, find_card(cuda_, number));
      std::memcpy(window_ + number * sizeof facts, &facts, sizeof facts);
    }
    return count;
  }

  uint64_t serve(request::Open open) {
    if (start_ == nullptr) connect(open.card);
    textures_.clear();
    copy_buffers_.reset();
    while (!allocated_.empty()) serve(request::Free{*allocated_.begin()});
    for (CUmodule module : std::exchange(modules_, {})) cuda_.cuModuleUnload(module);
    const CardFacts facts = describe_card(cuda_, device_);
    std::memcpy(window_, &facts, sizeof facts);
    return 0;
  }

  uint64_t serve(request::FreeMemory /*query*/) {
    copy_buffers_.reset();
    std::size_t free = 0;
    std::size_t total = 0;
    cuda_.check(cuda_.cuMemGetInfo(&free, &total), "measure the GPU's memory");
    return free;
  }

  uint64_t serve(request::Allocate allocate) {
    copy_buffers_.reset();
    CUdeviceptr address = 0;
    cuda_.check(cuda_.cuMemAlloc(&address, allocate.bytes), "allocate memory");
    return *allocated_.insert(address).first;
  }

  uint64_t serve(request::Free free) {
    allocated_.erase(free.address);
    return done(cuda_.cuMemFree(free.address), "free memory");
  }

  uint64_t serve(request::Write write) {
    return done(cuda_.cuMemcpyHtoD(write.address, window_, write.bytes), "copy to the GPU");
  }
  uint64_t serve(request::Read read) {
    return done(cuda_.cuMemcpyDtoH(window_, read.address, read.bytes), "copy from the GPU");
  }
  uint64_t serve(request::Copy copy) {
    return done(cuda_.cuMemcpyDtoD(copy.to, copy.from, copy.bytes), "copy on the GPU");
  }

  uint64_t serve(request::Load load) {
    std::array<char, 1024> log{};
    std::vector options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
                        CU_JIT_OPTIMIZATION_LEVEL};
    std::vector<void*> values{log.data(), as_handle<void*>(log.size() - 1),
                              as_handle<void*>(load.optimizes ? 4 : 0)};
    if (cuda_.version >= 13000) {
      // Lets the driver compile on as many threads as it likes.
      options.push_back(CU_JIT_SPLIT_COMPILE);
      values.push_back(nullptr);
    }
    const std::string ptx = ptx_for_driver(window_, cuda_.version);
    CUmodule module = nullptr;
    const CUresult result =
        cuda_.cuModuleLoadDataEx(&module, ptx.c_str(), options.size(), options.data(), values.data());
    cuda_.check(result, fmt::format("compile the kernel ({})", log.data()));
    modules_.push_back(module);
    return reinterpret_cast<uint64_t>(module);
  }

  uint64_t serve(request::FindVariable find) {
    CUdeviceptr address = 0;
    return cuda_.cuModuleGetGlobal(&address, nullptr, as_handle<CUmodule>(find.module), window_) ==
                   CUDA_SUCCESS
               ? address
               : 0;
  }

  uint64_t serve(request::FindFunction find) {
    CUfunction function = nullptr;
    cuda_.check(cuda_.cuModuleGetFunction(&function, as_handle<CUmodule>(find.module), window_),
                "load the kernel");
    return reinterpret_cast<uint64_t>(function);
  }

  uint64_t serve(request::Registers query) {
    int count = 0;
    cuda_.check(
        cuda_.cuFuncGetAttribute(&count, CU_FUNC_ATTRIBUTE_NUM_REGS, as_handle<CUfunction>(query.function)),
        "describe the kernel");
    return count;
  }

  uint64_t serve(const request::Occupancy& query) {
    int blocks = 0;
    cuda_.check(cuda_.cuOccupancyMaxActiveBlocksPerMultiprocessor(
                    &blocks, prepared(query.shape), query.shape.block.count(), query.shape.shared_bytes),
                "describe the kernel");
    return blocks;
  }

  uint64_t serve(const request::RunKernel& launch) {
    const auto& [ignored, grid, block, shared_bytes] = launch.shape;
    if (launch.stack_bytes > stack_bytes_) {
      cuda_.check(cuda_.cuCtxSetLimit(CU_LIMIT_STACK_SIZE, stack_bytes_ = launch.stack_bytes),
                  "make room for the kernel's stack");
    }
    CUfunction function = prepared(launch.shape);
    std::size_t parameter_bytes = launch.parameter_bytes;
    std::array<void*, 5> parameters{CU_LAUNCH_PARAM_BUFFER_POINTER, window_, CU_LAUNCH_PARAM_BUFFER_SIZE,
                                    &parameter_bytes, CU_LAUNCH_PARAM_END};
    return timed("run the kernel", [&] {
      return cuda_.cuLaunchKernel(function, grid.x, grid.y, grid.z, block.x, block.y, block.z, shared_bytes,
                                  nullptr, nullptr, parameter_bytes == 0 ? nullptr : parameters.data());
    });
  }

  uint64_t serve(const request::MakeTexture& make) {
    const Texture& texture = make.texture;
    std::vector<std::byte> texels(texture.pitch * (texture.height * texture.depth - 1) + texture.row_bytes());
    cuda_.check(cuda_.cuMemcpyDtoH(texels.data(), texture.address, texels.size()), "read a texture");
    return textures_.emplace_back(cuda_, texture, make.geometry, texels.data()).handle();
  }

  uint64_t serve(request::DropTextures /*drop*/) {
    textures_.clear();
    return 0;
  }

  uint64_t serve(request::TimeCopy copy) {
    if (!copy_buffers_ || copy_buffers_->host.size() != copy.bytes || copy_buffers_->pinned != copy.pinned) {
      copy_buffers_.emplace(cuda_, copy.bytes, copy.pinned);
    }
    return timed("time a copy", [&] {
      return copy.to_device
                 ? cuda_.cuMemcpyHtoD(copy_buffers_->device, copy_buffers_->host.data(), copy.bytes)
                 : cuda_.cuMemcpyDtoH(copy_buffers_->host.data(), copy_buffers_->device, copy.bytes);
    });
  }

 private:
  /// The two ends of a copy that is made only to be timed.
  struct CopyBuffers {
    CopyBuffers(const Driver& driver, uint64_t bytes, bool is_pinned)
        : cuda(driver), host(bytes, 1), pinned(is_pinned) {
      cuda.check(cuda.cuMemAlloc(&device, bytes), "allocate memory");
      if (pinned) cuda.check(cuda.cuMemHostRegister(host.data(), bytes, 0), "pin memory");
    }
    CopyBuffers(const CopyBuffers&) = delete;
    CopyBuffers& operator=(const CopyBuffers&) = delete;
    ~CopyBuffers() {
      if (pinned) cuda.cuMemHostUnregister(host.data());
      cuda.cuMemFree(device);
    }

    const Driver& cuda;
    std::vector<char> host;
    bool pinned;
    CUdeviceptr device = 0;
  };

  uint64_t done(CUresult result, const std::string& attempt) const {
    cuda_.check(result, attempt);
    return 0;
  }

  void connect(std::uint32_t card) {
    device_ = choose_card(cuda_, card);
    CUcontext context = nullptr;
    cuda_.check(cuda_.cuDevicePrimaryCtxRetain(&context, device_), "open the GPU");
    cuda_.check(cuda_.cuCtxSetCurrent(context), "open the GPU");
    // A failure here only makes copies slower, so it is ignored.
    cuda_.cuMemHostRegister(window_, Card::window_bytes, 0);
    for (CUevent* event : {&end_, &start_}) cuda_.check(cuda_.cuEventCreate(event, 0), "make an event");
  }

  CUfunction prepared(const request::Shape& shape) const {
    auto* const function = as_handle<CUfunction>(shape.function);
    cuda_.check(cuda_.cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                         shape.shared_bytes),
                "give the kernel its shared memory");
    return function;
  }

  uint64_t timed(const std::string& attempt, auto work) const {
    float milliseconds = 0;
    cuda_.check(cuda_.cuEventRecord(start_, nullptr), attempt);
    cuda_.check(work(), attempt);
    cuda_.check(cuda_.cuEventRecord(end_, nullptr), attempt);
    cuda_.check(cuda_.cuEventSynchronize(end_), attempt);
    cuda_.check(cuda_.cuEventElapsedTime(&milliseconds, start_, end_), attempt);
    return std::llround(milliseconds * 1e6);
  }

  const Driver cuda_;
  char* window_;
  CUdevice device_ = 0;
  CUevent start_ = nullptr;
  CUevent end_ = nullptr;
  std::uint32_t stack_bytes_ = 0;
  std::set<uint64_t> allocated_;
  std::vector<CUmodule> modules_;
  std::deque<CardTexture> textures_;
  std::optional<CopyBuffers> copy_buffers_;
};

Reply::Kind kind_of(const std::exception& error) {
  if (dynamic_cast<const WatchdogReset*>(&error) != nullptr) return Reply::Kind::watchdog_reset;
  return dynamic_cast<const KernelFault*>(&error) != nullptr ? Reply::Kind::kernel_fault : Reply::Kind::error;
}

}  // namespace
}  // namespace stridelab::gpu

int main() {
  using namespace stridelab::gpu;
  void* mapped = ::mmap(nullptr, Card::window_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, worker_window, 0);
  if (mapped == MAP_FAILED) {
    std::fputs("This program is part of stridelab, which starts it.\n", stderr);
    return 2;
  }
  auto* const window = static_cast<char*>(mapped);
  std::optional<Server> server;
  for (request::Any request; ::recv(worker_socket, &request, sizeof request, 0) == sizeof request;) {
    Reply reply;
    try {
      if (!server) server.emplace(window);
      reply.value = std::visit([&](const auto& asked) { return server->serve(asked); }, request);
    } catch (const std::exception& error) {
      reply.kind = kind_of(error);
      std::snprintf(window, Card::window_bytes, "%s", error.what());
    }
    ::send(worker_socket, &reply, sizeof reply, MSG_NOSIGNAL);
  }
}
