/* Stands in front of the C library's allocator, to note the sizes of blocks and to catch free() of a pointer
 * that CUDA gave. new and delete come through here too. */

#include <stddef.h>

#include "client/client.h"
#include "device/address_space.h"

void* __libc_malloc(size_t size);
void* __libc_calloc(size_t count, size_t size);
void* __libc_realloc(void* block, size_t size);
void __libc_free(void* block);

enum { slot_taken = 1 };

static struct HeapSlot heap_table[client_heap_slots];

const struct HeapSlot* stridelab_heap_table(void) { return heap_table; }

/* The address is written last, so that the lab never reads it beside another block's size. */
static void* remember(void* block, size_t size) {
  struct HeapSlot* slot = &heap_table[heap_slot_of((uint64_t)block)];
  uint64_t vacant = 0;
  if (block != NULL && __atomic_compare_exchange_n(&slot->address, &vacant, slot_taken, 0, __ATOMIC_ACQUIRE,
                                                   __ATOMIC_RELAXED)) {
    slot->size = size;
    __atomic_store_n(&slot->address, (uint64_t)block, __ATOMIC_RELEASE);
  }
  return block;
}

static void forget(void* block) {
  uint64_t address = (uint64_t)block;
  __atomic_compare_exchange_n(&heap_table[heap_slot_of(address)].address, &address, 0, 0, __ATOMIC_RELEASE,
                              __ATOMIC_RELAXED);
}

/* Weak, so that a program may bring an allocator of its own. */
__attribute__((weak)) void* malloc(size_t size) { return remember(__libc_malloc(size), size); }

__attribute__((weak)) void* calloc(size_t count, size_t size) {
  return remember(__libc_calloc(count, size), count * size);
}

__attribute__((weak)) void* realloc(void* block, size_t size) {
  forget(block);
  return remember(__libc_realloc(block, size), size);
}

__attribute__((weak)) void free(void* block) {
  const uint64_t registers[client_register_words] = {(uint64_t)block};
  if (registers[0] >= STRIDELAB_DEVICE_BEGIN && registers[0] < STRIDELAB_DEVICE_END) {
    stridelab_call("free", registers, &(struct StackWords){{0}});
    return;
  }
  forget(block);
  __libc_free(block);
}
