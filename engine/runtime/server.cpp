#include "runtime/server.hpp"

#include <cuda_runtime_api.h>

#include "runtime/host_accesses.hpp"
#include "runtime/host_faults.hpp"

namespace stridelab::runtime {
namespace {

/// How deeply exchanges may nest. A real program needs only a call, a callback within it, and a fault within
/// that.
constexpr int deepest_exchange = 8;

bool remove_suffix(std::string_view& name, std::string_view suffix) {
  if (!name.ends_with(suffix)) return false;
  name.remove_suffix(suffix.size());
  return true;
}

Finding unsupported(std::string_view what) {
  return {
      .kind = FindingKind::unsupported,
      .title = fmt::format("The lab cannot run {}", what),
      .what = fmt::format("The program needs {}, which the lab cannot run, so it was stopped here.", what),
      .why = "This is a limit of the lab, not a mistake in the program."};
}

void let_hook_end_run(Runtime& runtime) {
  const auto& hook = runtime.options.hooks.returning;
  if (std::optional<Finding> finding = hook ? hook(runtime.recording) : std::nullopt) {
    runtime.report(std::move(*finding));
    throw RunEnded{RunEnded::Cause::explained};
  }
}

}  // namespace

std::vector<ApiFunction> all_functions() {
  std::vector<ApiFunction> all;
  for (const auto& group : {capture_functions(), copy_functions(), device_functions(), graph_functions(),
                            kernel_functions(), lesson_functions(), managed_functions(), memory_functions(),
                            stream_functions(), texture_functions()}) {
    all.insert(all.end(), group.begin(), group.end());
  }
  for (const auto& group : {cublas_functions(), curand_functions()})
    all.insert(all.end(), group.begin(), group.end());
  return all;
}

Server::Server(Runtime& runtime) : runtime_(runtime) {
  for (const ApiFunction& function : all_functions()) functions_[function.name] = function;
  runtime.serve = [this](const Message& message) { serve(message); };
}

RunEnded::Cause Server::serve_to_the_end() {
  RunEnded::Cause cause = RunEnded::Cause::explained;
  try {
    while (true) serve(runtime_.process.receive());
  } catch (const RunEnded& ended) {
    cause = ended.cause;
  } catch (const Unsupported& feature) {
    runtime_.report(unsupported(feature.what));
  }
  runtime_.caller.stack = {};
  if (std::optional<Finding> finding = explain_stop(runtime_, cause)) {
    if (const std::optional<Message> last = runtime_.process.interrupt()) {
      finding->line = runtime_.symbols.line_of({last->frames, last->frame_count});
    }
    runtime_.report(std::move(*finding));
  }
  runtime_.caller = {};
  return cause;
}

void Server::serve(const Message& message) {
  if (++depth_ > deepest_exchange) throw RunEnded{RunEnded::Cause::nonsense};
  const Stack stack(message.frames, message.frame_count);
  Caller caller{.thread = message.thread, .stack = stack, .call = {.line = runtime_.symbols.line_of(stack)}};
  // If answering ends the run, the caller is deliberately left in place, so that the last finding gets its
  // line.
  std::swap(runtime_.caller, caller);
  const Order order = answer(message);
  std::swap(runtime_.caller, caller);
  --depth_;
  runtime_.send(order);
}

Order Server::answer(const Message& message) {
  const bool greeted = runtime_.text_area.address != 0;
  if (greeted == (message.kind == message_hello)) throw RunEnded{RunEnded::Cause::nonsense};
  switch (message.kind) {
    case message_hello:
      runtime_.text_area.address = message.words[0];
      runtime_.symbols.set_load_address(message.words[2]);
      runtime_.host.attach(runtime_.process.pid(), message.words[1],
                           [this](const Order& order) { return runtime_.command(order); });
      return {order_return, {runtime_.clock.is_running() ? 1U : 0U}};
    case message_call: {
      const std::uint64_t returned = answer_call(message);
      let_hook_end_run(runtime_);
      return {order_return, {returned}};
    }
    case message_signal: return answer_signal(runtime_, message);
    case message_access: answer_access(runtime_, message); return {order_return, {}};
    case message_stepped: runtime_.guard.stepped(); return {order_return, {}};
    case message_clock: runtime_.clock.notes.host_clock_was_read(); return {order_return, {}};
    default: throw RunEnded{RunEnded::Cause::nonsense};
  }
}

std::uint64_t Server::answer_call(const Message& message) {
  Caller& caller = runtime_.caller;
  std::string_view name = message.name;
  caller.per_thread_stream = remove_suffix(name, "_ptsz") || remove_suffix(name, "_ptds");
  // CUDA 12 has this suffix on functions whose parameters are those of CUDA 13.
  auto found = functions_.find(name);
  if (remove_suffix(name, "_v2") && found == functions_.end()) found = functions_.find(name);
  if (found == functions_.end()) throw Unsupported{std::string(name)};
  const ApiFunction& function = found->second;
  caller.call.kind = function.kind;
  caller.call.function = name;
  runtime_.clock.host_code_ran(message.host_nanoseconds);
  runtime_.clock.begin_call(name);
  try {
    if (function.uses_device && runtime_.errors.sticky != cudaSuccess)
      throw ApiError{runtime_.errors.sticky, std::nullopt};
    if (function.uses_device && runtime_.in_callback)
      fail(cudaErrorNotPermitted, "A stream's callback must not call CUDA.");
    const InjectedFailures& failures = runtime_.options.failures;
    if (failures.call == runtime_.recording.calls.size() && failures.function == name)
      throw ApiError{cudaErrorInvalidValue, std::nullopt};
    return function.serve(runtime_, message);
  } catch (ApiError& error) {
    return conclude_failed_call(function, std::move(error));
  }
}

unsigned Server::conclude_failed_call(const ApiFunction& failed, ApiError error) {
  const bool is_library = failed.library_status != nullptr;
  const LibraryStatus status =
      is_library ? failed.library_status(error) : LibraryStatus{error.code, cudaGetErrorName(error.code)};
  const CallId id = runtime_.caller.recorded ? *runtime_.caller.recorded : runtime_.record();
  runtime_.recording.calls[id].error = status.name;
  const bool is_hidden = error.finding && runtime_.repairer.wanted().contains_faults;
  // A library passes on only the errors that come from the device.
  if (!is_hidden && (!is_library || error.code == runtime_.errors.sticky))
    runtime_.errors.last[runtime_.caller.thread] = error.code;
  runtime_.errors.any_returned = true;
  if (!error.finding) return status.number;
  Finding& finding = *error.finding;
  if (finding.kind == FindingKind::api_error) {
    const std::string& function = runtime_.caller.call.function;
    finding.title = fmt::format("{} fails with {}", function, status.name);
    finding.what = fmt::format("{} failed. {}", function, finding.what);
    finding.why =
        "CUDA reports this only in the value that the call returns, and a program that does not check goes "
        "on regardless.";
  }
  finding.call = id;
  runtime_.report(std::move(finding));
  return is_hidden ? 0 : status.number;
}

}  // namespace stridelab::runtime
