// Texture objects over a row, pitched rows, a 2D array and a layered array, and a surface that writes one.
#include <cstdio>

const int W = 8, H = 4, LAYERS = 2, OUT = 16;
__global__ void fetch(cudaTextureObject_t t, float* out) { out[threadIdx.x] = tex1Dfetch<float>(t, threadIdx.x * 2); }
__global__ void sample(cudaTextureObject_t t, float* out, float step) {
  out[threadIdx.x] = tex2D<float>(t, (threadIdx.x - 3.0f) * step, threadIdx.x * step / 2);
}
__global__ void layered(cudaTextureObject_t t, float* out) {
  out[threadIdx.x] = tex2DLayered<float>(t, threadIdx.x % W, 2.5f, threadIdx.x / W);
}
__global__ void negate(cudaSurfaceObject_t s) {
  const int x = threadIdx.x * sizeof(float), y = threadIdx.y;
  surf2Dwrite(-surf2Dread<float>(s, x, y), s, x, y);
}

static cudaTextureObject_t texture_of(cudaResourceDesc texels, cudaTextureAddressMode mode, bool smooth) {
  cudaTextureDesc how = {};
  how.addressMode[0] = how.addressMode[1] = mode;
  how.filterMode = smooth ? cudaFilterModeLinear : cudaFilterModePoint;
  how.normalizedCoords = smooth;
  cudaTextureObject_t object = 0;
  cudaCreateTextureObject(&object, &texels, &how, nullptr);
  return object;
}

static void show(const char* name, const float* out, cudaTextureObject_t used) {
  float host[OUT];
  cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
  printf("%s", name);
  for (float value : host) printf(" %g", value);
  printf("\n");
  cudaDestroyTextureObject(used);
}

int main() {
  float values[LAYERS * H * W], *out, *rows;
  for (int i = 0; i < LAYERS * H * W; i++) values[i] = i * i % 37;
  const size_t row = W * sizeof(float);
  size_t pitch;
  cudaMalloc(&out, OUT * sizeof(float));
  cudaMallocPitch(&rows, &pitch, sizeof values, H);
  cudaMemcpy(rows, values, sizeof values, cudaMemcpyHostToDevice);
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc texels = {cudaResourceTypeLinear};
  texels.res.linear = {rows, format, sizeof values};
  cudaTextureObject_t t = texture_of(texels, cudaAddressModeClamp, false);
  fetch<<<1, OUT>>>(t, out);
  show("row", out, t);

  cudaMemcpy2D(rows, pitch, values, row, row, H, cudaMemcpyHostToDevice);
  texels = {cudaResourceTypePitch2D};
  texels.res.pitch2D = {rows, format, W, H, pitch};
  sample<<<1, OUT>>>(t = texture_of(texels, cudaAddressModeBorder, false), out, 0.75f);
  show("pitched", out, t);

  cudaArray_t flat, stack;
  cudaMallocArray(&flat, &format, W, H, cudaArraySurfaceLoadStore);
  cudaMemcpy2DToArray(flat, 0, 0, values, row, row, H, cudaMemcpyHostToDevice);
  texels = {cudaResourceTypeArray};
  texels.res.array.array = flat;
  sample<<<1, OUT>>>(t = texture_of(texels, cudaAddressModeWrap, true), out, 0.125f);
  show("wrapped", out, t);
  cudaSurfaceObject_t surface;
  cudaCreateSurfaceObject(&surface, &texels);
  negate<<<1, dim3(W, H)>>>(surface);
  cudaMemcpy2DFromArray(out, row, flat, 0, 1, row, 2, cudaMemcpyDeviceToDevice);
  show("surface", out, 0);
  cudaDestroySurfaceObject(surface);

  cudaMalloc3DArray(&stack, &format, {W, H, LAYERS}, cudaArrayLayered);
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(values, row, W, H);
  copy.dstArray = texels.res.array.array = stack;
  copy.extent = {W, H, LAYERS};
  copy.kind = cudaMemcpyHostToDevice;
  cudaMemcpy3D(&copy);
  layered<<<1, OUT>>>(t = texture_of(texels, cudaAddressModeClamp, false), out);
  show("layered", out, t);
  cudaFreeArray(flat);
  cudaFreeArray(stack);
  cudaFree(rows);
  cudaFree(out);
  printf("status %s\n", cudaGetErrorName(cudaGetLastError()));
  return 0;
}
