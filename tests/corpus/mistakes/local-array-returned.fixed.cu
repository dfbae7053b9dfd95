// Adds up the digits of each thread's number.
#include <cstdio>

__device__ void digitsOf(int number, int *digits) {
    digits[0] = number % 10;
    digits[1] = number / 10;
}

__global__ void sumDigits(int *sums) {
    int digits[2];
    digitsOf(threadIdx.x, digits);
    sums[threadIdx.x] = digits[0] + digits[1];
}

int main() {
    const int N = 64;
    int sums[N], *d_sums;
    cudaMalloc(&d_sums, sizeof(sums));
    sumDigits<<<1, N>>>(d_sums);
    cudaMemcpy(sums, d_sums, sizeof(sums), cudaMemcpyDeviceToHost);
    cudaFree(d_sums);

    bool good = true;
    for (int i = 0; i < N; i++)
        if (sums[i] != i / 10 + i % 10) good = false;
    printf("%s\n", good ? "ok" : "wrong");
    return good ? 0 : 1;
}
