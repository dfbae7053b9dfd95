// Tensor cores and asynchronous copies give the same results and findings on the simulator, on a simulated
// card and, in the suite "hardware", on a real one.
#include "gpu/study/cross_check.hpp"
#include "simulated_card.hpp"
#include "support/text.hpp"
#include "tour.hpp"

using namespace stridelab;
using namespace stridelab::gpu::testing;

namespace {

Program tensor_tour() {
  return program_from(
      {.files{STRIDELAB_SOURCE_DIR "/tests/engine/gpu/programs/tensor_tour.cu"}, .architecture = 90});
}

struct TensorMistake {
  int part;
  FindingKind kind;
  std::string_view words;
};

void check_tensor_mistakes(const DeviceMaker& maker) {
  using enum FindingKind;
  const Program program = tensor_tour();
  for (const auto& [part, kind, words] :
       std::initializer_list<TensorMistake>{{1, bank_conflict, "Pad each row by 8 elements"},
                                            {2, race, "Wait for the copy first"},
                                            {3, race, "only copies that have been committed"},
                                            {4, race, "did not cover this copy"},
                                            {5, race, "cover only the thread's own"},
                                            {6, race, "Wait at the barrier"},
                                            {7, misaligned_access, "puts them 36 bytes apart"},
                                            {8, bad_warp_mask, "different tiles of tile"},
                                            {9, bad_warp_mask, "only lanes 0 to 15 came"},
                                            {10, out_of_bounds, "16 elements past the end"},
                                            {12, unsupported, "barrier.cluster.arrive"}}) {
    CAPTURE(part);
    const Recording recording = run(program, std::to_string(part), maker);
    REQUIRE(recording.has(kind));
    const Finding& finding = *std::ranges::find(recording.findings, kind, &Finding::kind);
    CHECK_MESSAGE(contains(finding.title + finding.what + finding.hint, words), finding.message());
    CHECK(std::ranges::count(recording.findings, Severity::error, &Finding::severity) == (part == 1 ? 0 : 1));
  }
}

void check_tensor_results(const DeviceMaker& maker) {
  const Recording simulated = run(tensor_tour(), "0");
  const Recording real = run(tensor_tour(), "0", maker);
  const CrossCheck check = cross_check(simulated, real);
  CHECK_MESSAGE((check.agrees() && check.saw_all_accesses), to_string(check));
  CHECK(real.launches.at(1).trace.fragments.size() == simulated.launches.at(1).trace.fragments.size());
  check_tensor_mistakes(maker);
}

}  // namespace

TEST_CASE("the accesses of tensor cores and asynchronous copies are counted and traced") {
  const Recording recording = run(tensor_tour(), "0");
  CHECK(recording.output == "136 195");
  CHECK(std::ranges::all_of(recording.findings,
                            [](const Finding& each) { return each.severity == Severity::note; }));
  // Each of two warps makes one copy, one ldmatrix of four tiles, and a load for each of B's four registers.
  const Launch& launch = recording.launches.at(1);
  CHECK(launch.counters.shared_load_requests == 2);
  CHECK(launch.counters.shared_load_wavefronts == 2 * 4);
  CHECK(launch.counters.global_load_requests == 2 * (1 + 4));
  CHECK(run(tensor_tour(), "1").launches.at(1).counters.shared_load_wavefronts == 2 * 4 * 8);

  const Fragment& a = launch.trace.fragments.at(0).part.fragment;
  CHECK(a.role == Fragment::Role::a);
  CHECK(a.place_of(5, 3).row == 9);
  CHECK(a.place_of(5, 3).column == 3);
}

TEST_CASE("each misuse of tensor cores and asynchronous copies is one finding") {
  check_tensor_mistakes({});
  const Finding unset = run(tensor_tour(), "11").findings.at(0);
  CHECK(unset.kind == FindingKind::uninitialized_read);
  CHECK(contains(unset.hint, "fill_fragment"));
}

TEST_CASE("a checked kernel may use tensor cores and asynchronous copies") {
  check_tensor_results(simulated_gpu_maker());
}

TEST_SUITE("hardware" * doctest::skip()) {
  TEST_CASE("a real GPU's tensor cores and asynchronous copies are checked") {
    if (find_gpus().capability_for(0) == newest_capability) check_tensor_results(gpu_maker());
  }
}
