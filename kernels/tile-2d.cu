// A 2D grid over an image. Each block covers one tile, and those at the edges overhang.
#include <cstdio>

#include "lab.h"

__global__ void brighten(int width, int height, int* image) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < height && column < width) {
    image[row * width + column] += 50;
  }
}

int main() {
  const int width = lab::param("width", 20);
  const int height = lab::param("height", 10);
  const dim3 tile(lab::param("tile_x", 8), lab::param("tile_y", 4));

  const int n = width * height;
  int* pixels = new int[n];
  for (int i = 0; i < n; ++i) pixels[i] = i % width + i / width;

  int* image;
  cudaMalloc(&image, n * sizeof(int));
  cudaMemcpy(image, pixels, n * sizeof(int), cudaMemcpyHostToDevice);
  const dim3 grid((width + tile.x - 1) / tile.x, (height + tile.y - 1) / tile.y);
  brighten<<<grid, tile>>>(width, height, image);
  cudaMemcpy(pixels, image, n * sizeof(int), cudaMemcpyDeviceToHost);

  int right = 0;
  for (int i = 0; i < n; ++i) right += pixels[i] == i % width + i / width + 50;
  printf("%d of %d pixels are right.\n", right, n);

  cudaFree(image);
  delete[] pixels;
}
