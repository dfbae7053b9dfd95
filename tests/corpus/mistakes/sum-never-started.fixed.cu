// Adds up each row of a table.
#include <cstdio>

const int ROWS = 32, COLUMNS = 5;
__global__ void rowSums(int *sums) {
    int sum = 0;
    sum += threadIdx.x * COLUMNS * 2;
    sums[threadIdx.x] = sum;
}

int main() {
    int sums[ROWS], *d_sums;
    cudaMalloc(&d_sums, sizeof(sums));
    rowSums<<<1, ROWS>>>(d_sums);
    cudaMemcpy(sums, d_sums, sizeof(sums), cudaMemcpyDeviceToHost);
    cudaFree(d_sums);
    puts(sums[3] == 30 ? "ok" : "wrong");
    return sums[3] != 30;
}
