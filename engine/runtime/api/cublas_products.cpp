// gemm in all its forms, and the work that every other product shares with it.

#include <library_types.h>

#include "cards/card.hpp"
#include "runtime/api/cublas.hpp"

namespace stridelab::runtime::blas {
namespace {

using libraries::Arithmetic;

/// The first compute capability whose tensor cores take tf32 and bfloat16.
constexpr int ampere = 8;

/// A matrix of gemm, or a batch of them.
struct GemmMatrix {
  Address address = 0;
  int step = 0;
  std::int64_t batch_step = 0;
};

struct Gemm {
  int transa, transb, m, n, k;
  Address alpha;
  GemmMatrix a, b;
  Address beta;
  GemmMatrix c;
  int batch = 1;
  bool has_tables = false;
  std::optional<ProductTypes> types;  ///< If these are absent, the routine's name gives them.
};

ProductTypes types_in_name(const Routine& routine) {
  const NumberType type = routine.type;
  const unsigned compute = type == NumberType::f16                         ? CUBLAS_COMPUTE_16F
                           : libraries::real_type(type) == NumberType::f64 ? CUBLAS_COMPUTE_64F
                                                                           : CUBLAS_COMPUTE_32F;
  return {type, type, type, compute};
}

/// gemm refuses these, where other routines would go on to fail on the device.
void check_pointers(Runtime& runtime, const ProductCall& call) {
  const std::array operands = {call.a, call.b, call.c};
  for (const Operand& operand : operands) {
    const bool is_needed = !operand.is_empty() && (operand.name == call.c.name || call.alpha.value != 0.0);
    const bool has_bytes = operand.shape.type == NumberType::i8 && call.c.shape.type == NumberType::i32;
    const auto refuse = [&](cudaError_t error, std::string reason) {
      refuse_library_call(runtime, operands,
                          {error, Finding{.kind = FindingKind::api_error, .what = std::move(reason)}});
    };
    if (is_needed && operand.address == 0)
      refuse(cudaErrorInvalidValue, fmt::format("Its {} is a null pointer.", operand.name));
    if (is_needed && has_bytes && !operand.is_table &&
        (operand.address % 4 != 0 || operand.leading_dimension() % 4 != 0))
      refuse(cudaErrorNotSupported,
             fmt::format("In a product of bytes, each column of {} must start at a multiple of 4 bytes.",
                         operand.name));
  }
}

void submit_gemm(const Routine& routine, const Gemm& gemm) {
  const ProductTypes types = gemm.types.value_or(types_in_name(routine));
  const auto batch_of = [&](std::string_view name, const GemmMatrix& given, NumberType type, int rows,
                            int columns, std::string_view step_name, int operation) {
    Operand operand = routine.matrix(name, given.address, rows, columns, step_name, given.step, operation);
    operand.shape.type = type;
    operand.batch = gemm.batch;
    operand.batch_step = given.batch_step;
    operand.is_table = gemm.has_tables;
    return operand;
  };
  routine.check_choice("transa", gemm.transa, operation_choices, 1);
  routine.check_choice("transb", gemm.transb, operation_choices, 2);
  routine.check_sizes(
      {{{"m", gemm.m}, 3}, {{"n", gemm.n}, 4}, {{"k", gemm.k}, 5}, {{"count of matrices", gemm.batch}, 14}});
  const Operand a = batch_of("A", gemm.a, types.a, gemm.m, gemm.k, "lda", gemm.transa);
  const Operand b = batch_of("B", gemm.b, types.b, gemm.k, gemm.n, "ldb", gemm.transb);
  const Operand c = batch_of("C", gemm.c, types.c, gemm.m, gemm.n, "ldc", CUBLAS_OP_N);
  // In the forms that name their types, each type comes before a leading dimension.
  const int shift = gemm.types ? 1 : 0;
  routine.check_steps({{a, 8 + shift}, {b, 10 + 2 * shift}, {c, 13 + 3 * shift}});
  const Arithmetic arithmetic = arithmetic_for(routine, types);
  if (c.is_empty()) return;
  const auto factor = [&](std::string_view name, Address address) {
    return gemm.types ? routine.untyped_factor(name, address, types.factor()) : routine.factor(name, address);
  };
  const ProductCall call{arithmetic, factor("alpha", gemm.alpha), a, b, factor("beta", gemm.beta), c};
  check_pointers(routine.runtime, call);
  routine.submit(call);
}

void plain_gemm(Runtime& runtime, Handle handle, int transa, int transb, int m, int n, int k, Address alpha,
                Address a, int lda, Address b, int ldb, Address beta, Address c, int ldc) {
  submit_gemm({runtime, handle}, {transa, transb, m, n, k, alpha, {a, lda}, {b, ldb}, beta, {c, ldc}});
}

void gemm_batched(Runtime& runtime, Handle handle, int transa, int transb, int m, int n, int k, Address alpha,
                  Address a, int lda, Address b, int ldb, Address beta, Address c, int ldc, int batch) {
  submit_gemm({runtime, handle},
              {transa, transb, m, n, k, alpha, {a, lda}, {b, ldb}, beta, {c, ldc}, batch, true});
}

void gemm_strided(Runtime& runtime, Handle handle, int transa, int transb, int m, int n, int k, Address alpha,
                  Address a, int lda, std::int64_t stride_a, Address b, int ldb, std::int64_t stride_b,
                  Address beta, Address c, int ldc, std::int64_t stride_c, int batch) {
  submit_gemm({runtime, handle}, {transa,
                                  transb,
                                  m,
                                  n,
                                  k,
                                  alpha,
                                  {a, lda, stride_a},
                                  {b, ldb, stride_b},
                                  beta,
                                  {c, ldc, stride_c},
                                  batch});
}

ProductTypes types_numbered(unsigned a, unsigned b, unsigned c, unsigned compute) {
  return {type_numbered(a), type_numbered(b), type_numbered(c), compute};
}

void gemm_ex(Runtime& runtime, Handle handle, int transa, int transb, int m, int n, int k, Address alpha,
             Address a, unsigned a_type, int lda, Address b, unsigned b_type, int ldb, Address beta,
             Address c, unsigned c_type, int ldc, unsigned compute) {
  submit_gemm({runtime, handle}, {transa,
                                  transb,
                                  m,
                                  n,
                                  k,
                                  alpha,
                                  {a, lda},
                                  {b, ldb},
                                  beta,
                                  {c, ldc},
                                  1,
                                  false,
                                  types_numbered(a_type, b_type, c_type, compute)});
}

void sgemm_ex(Runtime& runtime, Handle handle, int transa, int transb, int m, int n, int k, Address alpha,
              Address a, unsigned a_type, int lda, Address b, unsigned b_type, int ldb, Address beta,
              Address c, unsigned c_type, int ldc) {
  gemm_ex(runtime, handle, transa, transb, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type,
          ldc, CUBLAS_COMPUTE_32F);
}

void gemm_batched_ex(Runtime& runtime, Handle handle, int transa, int transb, int m, int n, int k,
                     Address alpha, Address a, unsigned a_type, int lda, Address b, unsigned b_type, int ldb,
                     Address beta, Address c, unsigned c_type, int ldc, int batch, unsigned compute) {
  submit_gemm({runtime, handle}, {transa,
                                  transb,
                                  m,
                                  n,
                                  k,
                                  alpha,
                                  {a, lda},
                                  {b, ldb},
                                  beta,
                                  {c, ldc},
                                  batch,
                                  true,
                                  types_numbered(a_type, b_type, c_type, compute)});
}

void gemm_strided_ex(Runtime& runtime, Handle handle, int transa, int transb, int m, int n, int k,
                     Address alpha, Address a, unsigned a_type, int lda, std::int64_t stride_a, Address b,
                     unsigned b_type, int ldb, std::int64_t stride_b, Address beta, Address c,
                     unsigned c_type, int ldc, std::int64_t stride_c, int batch, unsigned compute) {
  submit_gemm({runtime, handle}, {transa,
                                  transb,
                                  m,
                                  n,
                                  k,
                                  alpha,
                                  {a, lda, stride_a},
                                  {b, ldb, stride_b},
                                  beta,
                                  {c, ldc, stride_c},
                                  batch,
                                  false,
                                  types_numbered(a_type, b_type, c_type, compute)});
}

/// For floats, which tensor cores can take only once they are rounded, and so only if the program allows it.
Arithmetic arithmetic_for_floats(const Routine& routine, unsigned compute) {
  const bool is_new = routine.runtime.device->properties().major >= ampere;
  const unsigned mode = routine.context.math_mode & ~CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
  const bool is_plain = compute == CUBLAS_COMPUTE_32F;
  const bool allows_half =
      compute == CUBLAS_COMPUTE_32F_FAST_16F || (is_plain && mode == CUBLAS_TENSOR_OP_MATH);
  const bool allows_tf32 = allows_half || compute == CUBLAS_COMPUTE_32F_FAST_16BF ||
                           compute == CUBLAS_COMPUTE_32F_FAST_TF32 ||
                           (is_plain && mode == CUBLAS_TF32_TENSOR_OP_MATH);
  // An older card rounds to halves instead, which have as many bits of fraction.
  return (is_new ? allows_tf32 : allows_half) ? Arithmetic::tf32 : Arithmetic::f32;
}

/// As for a kernel, the lab does the work all the same, but must not let that pass for success.
void check_card_has_bfloat(Runtime& runtime) {
  const Card* card = runtime.card();
  if (card == nullptr || card->device.major >= ampere) return;
  runtime.report(
      {.kind = FindingKind::needs_flag,
       .severity = Severity::note,
       .title = fmt::format("A real {} has no tensor cores for bfloat16", card->title),
       .what = fmt::format(
           "Products of bfloat16 need compute capability 8.0, which the A100 and later cards have. "
           "This card has {}.{}.",
           card->device.major, card->device.minor),
       .why = "The lab computes the product all the same, but on that card the call may fail, or be slow.",
       .hint = "Choose a newer card, such as the A100 or the H100, or use half."});
}

std::optional<Arithmetic> arithmetic_in_single_precision(const Routine& routine, const ProductTypes& types) {
  using enum NumberType;
  if (types.a == types.c && (types.a == f32 || types.a == complex32))
    return types.a == f32 ? arithmetic_for_floats(routine, types.compute) : Arithmetic::f32;
  if (types.c != f32 && types.c != types.a) return std::nullopt;
  if (types.a == f16) return Arithmetic::f16_inputs;
  if (types.a == i8 && types.c == f32) return Arithmetic::i8_inputs;
  if (types.a != bf16) return std::nullopt;
  check_card_has_bfloat(routine.runtime);
  return Arithmetic::f16_inputs;
}

std::optional<Arithmetic> supported_arithmetic(const Routine& routine, const ProductTypes& types) {
  using enum NumberType;
  const auto only_if = [](bool holds, Arithmetic arithmetic) {
    return holds ? std::optional(arithmetic) : std::nullopt;
  };
  if (types.a != types.b) return std::nullopt;
  switch (types.compute) {
    case CUBLAS_COMPUTE_16F:
    case CUBLAS_COMPUTE_16F_PEDANTIC:
      return only_if(types.a == f16 && types.c == f16, Arithmetic::f16_inputs);
    case CUBLAS_COMPUTE_64F:
    case CUBLAS_COMPUTE_64F_PEDANTIC:
      return only_if(types.a == types.c && libraries::real_type(types.a) == f64, Arithmetic::f64);
    case CUBLAS_COMPUTE_32I:
    case CUBLAS_COMPUTE_32I_PEDANTIC: return only_if(types.a == i8 && types.c == i32, Arithmetic::i8_inputs);
    case CUBLAS_COMPUTE_32F:
    case CUBLAS_COMPUTE_32F_PEDANTIC:
    case CUBLAS_COMPUTE_32F_FAST_16F:
    case CUBLAS_COMPUTE_32F_FAST_16BF:
    case CUBLAS_COMPUTE_32F_FAST_TF32:
    case CUBLAS_COMPUTE_32F_EMULATED_16BFX9: return arithmetic_in_single_precision(routine, types);
    default: return std::nullopt;
  }
}

Workload workload_of(const ProductCall& call, const Matrix& a, const Matrix& d, bool multiplies) {
  const Operand& result = call.d ? *call.d : call.c;
  const std::int64_t depth = multiplies ? a.columns : 0;
  const double share = d.stored == Matrix::Part::whole ? 1 : 0.5;
  const double terms = share * static_cast<double>(d.rows) * d.columns * depth * result.batch;
  const bool has_vector = !call.a.is_matrix() || !call.b.is_matrix();
  return {.kind = has_vector || depth == 0 ? Workload::Kind::streaming : Workload::Kind::product,
          .flops = flops_of(d.type, terms),
          .arithmetic = call.arithmetic,
          .m = d.rows,
          .n = d.columns};
}

std::string formula_of(const ProductCall& call, Number alpha, Number beta) {
  std::string sum = sum_of(
      {{alpha, term(call.a) + " × " + term(call.b)}, {beta, term(call.c)}, {call.bias ? 1 : 0, "bias"}});
  if (call.activation != libraries::Activation::none)
    sum = fmt::format("{}({})", call.activation == libraries::Activation::relu ? "relu" : "gelu", sum);
  return fmt::format("{} = {}", (call.d ? *call.d : call.c).name, sum);
}

}  // namespace

NumberType ProductTypes::factor() const {
  if (libraries::is_complex(c) || c == NumberType::f64 || c == NumberType::i32) return c;
  return compute == CUBLAS_COMPUTE_16F || compute == CUBLAS_COMPUTE_16F_PEDANTIC ? NumberType::f16
                                                                                 : NumberType::f32;
}

Arithmetic arithmetic_for(const Routine& routine, const ProductTypes& types) {
  if (const auto arithmetic = supported_arithmetic(routine, types)) return *arithmetic;
  const auto name = [](NumberType type) { return libraries::element_type(type).name; };
  fail_as_not_supported(
      fmt::format("With this compute type, cuBLAS has no product of {} by {} that gives {}.", name(types.a),
                  name(types.b), name(types.c)),
      "A and B must have one type. With CUBLAS_COMPUTE_32F they may be half, bfloat16 or float, and C may be "
      "of the "
      "same type or float. CUBLAS_COMPUTE_16F is only for half, and CUBLAS_COMPUTE_64F only for double.");
}

void ProductCall::operator()(LibraryRun& run) const {
  libraries::Product product{.alpha = run.value(alpha), .beta = run.value(beta), .activation = activation};
  // With a vector, a card adds in a tree, which loses less than adding floats in order would.
  product.arithmetic = a.is_matrix() && b.is_matrix() ? arithmetic : Arithmetic::f64;
  const std::vector<Matrix> lefts = run.batch(a, if_needed(product.alpha));
  const std::vector<Matrix> rights = run.batch(b, if_needed(product.alpha));
  if (bias) product.bias = run.read(*bias);
  const std::vector<Matrix> olds = run.batch(c, if_needed(product.beta, d ? Use::read : Use::update));
  const std::vector<Matrix> results = d ? run.batch(*d, Use::write) : olds;
  run.require_separate_output(d ? c.name : replaceable_input);
  const auto at = [](const std::vector<Matrix>& batch, std::size_t i) {
    return batch[std::min(i, batch.size() - 1)];
  };
  run.compute(formula_of(*this, product.alpha, product.beta),
              workload_of(*this, lefts.front(), results.front(), product.alpha != 0.0), [&] {
                run.multiply(results.size(), [&](std::size_t i) {
                  product.a = at(lefts, i);
                  product.b = at(rights, i);
                  product.c = at(olds, i);
                  product.d = results[i];
                  return product;
                });
              });
}

void add_product_functions(std::vector<ApiFunction>& table) {
  add<plain_gemm>(table, {"cublasHgemm", "cublasSgemm", "cublasDgemm", "cublasCgemm", "cublasZgemm"});
  add<gemm_batched>(table, {"cublasHgemmBatched", "cublasSgemmBatched", "cublasDgemmBatched",
                            "cublasCgemmBatched", "cublasZgemmBatched"});
  add<gemm_strided>(table,
                    {"cublasHgemmStridedBatched", "cublasSgemmStridedBatched", "cublasDgemmStridedBatched",
                     "cublasCgemmStridedBatched", "cublasZgemmStridedBatched"});
  add<sgemm_ex>(table, {"cublasSgemmEx"});
  add<gemm_ex>(table, {"cublasGemmEx"});
  add<gemm_batched_ex>(table, {"cublasGemmBatchedEx"});
  add<gemm_strided_ex>(table, {"cublasGemmStridedBatchedEx"});
}

}  // namespace stridelab::runtime::blas
