// Looks up the price of each order in a table, which it reads through a texture.
#include <cstdio>

__global__ void charge(cudaTextureObject_t prices, int *bills) {
    bills[threadIdx.x] = tex1Dfetch<int>(prices, threadIdx.x % 4); // expect: use-after-free
}

int main() {
    const int N = 64;
    int prices[4] = {5, 8, 13, 21}, bills[N], *d_prices, *d_bills;
    cudaMalloc(&d_prices, sizeof(prices));
    cudaMalloc(&d_bills, sizeof(bills));
    cudaMemcpy(d_prices, prices, sizeof(prices), cudaMemcpyHostToDevice);

    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {d_prices, cudaCreateChannelDesc<int>(), sizeof(prices)};
    cudaTextureDesc sampling = {};
    cudaTextureObject_t table;
    cudaCreateTextureObject(&table, &resource, &sampling, nullptr);
    cudaFree(d_prices);

    charge<<<1, N>>>(table, d_bills);
    cudaMemcpy(bills, d_bills, sizeof(bills), cudaMemcpyDeviceToHost);
    cudaDestroyTextureObject(table);
    cudaFree(d_bills);

    bool good = true;
    for (int i = 0; i < N; i++)
        if (bills[i] != prices[i % 4]) good = false;
    printf("%s\n", good ? "ok" : "wrong");
    return good ? 0 : 1;
}
