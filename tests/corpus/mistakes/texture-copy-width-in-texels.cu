// Mirrors a picture, which it reads through a texture.
#include <cstdio>

const int W = 32, H = 8;

__global__ void mirror(cudaTextureObject_t picture, float *mirrored) {
    int x = threadIdx.x, y = threadIdx.y;
    mirrored[y * W + x] = tex2D<float>(picture, W - 1 - x, y); // expect: uninitialized-read
}

int main() {
    static float pixels[H][W], mirrored[H][W];
    for (int y = 0; y < H; y++)
        for (int x = 0; x < W; x++) pixels[y][x] = 100 * y + x;

    cudaArray_t array;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaMallocArray(&array, &format, W, H);
    cudaMemcpy2DToArray(array, 0, 0, pixels, sizeof(pixels[0]), W, H, cudaMemcpyHostToDevice);

    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array;
    cudaTextureDesc sampling = {};
    cudaTextureObject_t picture;
    cudaCreateTextureObject(&picture, &resource, &sampling, nullptr);

    float *d_mirrored;
    cudaMalloc(&d_mirrored, sizeof(mirrored));
    mirror<<<1, dim3(W, H)>>>(picture, d_mirrored);
    cudaMemcpy(mirrored, d_mirrored, sizeof(mirrored), cudaMemcpyDeviceToHost);
    cudaDestroyTextureObject(picture);
    cudaFreeArray(array);
    cudaFree(d_mirrored);

    bool good = true;
    for (int y = 0; y < H; y++)
        for (int x = 0; x < W; x++)
            if (mirrored[y][x] != pixels[y][W - 1 - x]) good = false;
    printf("%s\n", good ? "ok" : "wrong");
    return good ? 0 : 1;
}
