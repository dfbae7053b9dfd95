/* Sees the host code's loads and stores. The program is compiled with GCC's -fsanitize=thread, which calls a
 * function before each access, and these are those functions; the sanitizer's own library is not linked.
 * -fsanitize=address would not do, because it skips a local variable that is read by its name.
 *
 * Code in the C library is not instrumented, so calls of its bulk functions come here too. */

#include <stddef.h>
#include <stdio.h>

#include "client/client.h"
#include "client/clock.h"
#include "client/marks.h"
#include "client/stand_in.h"

/* A loop that strays just outside its array may do so millions of times, which is all one mistake. */
enum { most_overruns_reported = 1000 };

static unsigned overruns;

void stridelab_tell_access(uint64_t address, uint64_t size, enum HostAccess access, uint64_t detail) {
  /* The client's own copies pass through the wrappers below. */
  if (stridelab_is_talking) return;
  stridelab_is_talking = 1;
  struct Message message = {.kind = message_access, .words = {address, size, access, detail}};
  if (access == access_read_outside || access == access_write_outside)
    stridelab_find_block(address, &message.words[3], &message.words[4]);
  stridelab_stop_clock(0);
  stridelab_trace_call(&message);
  stridelab_exchange(&message);
  stridelab_resume_clock(0);
  stridelab_is_talking = 0;
}

/* Returns the first address of the access that has a bounds mark, or else its end. Managed pages that are
 * absent come to the host first, which clears their marks. */
static uint64_t find_bounds_mark(uint64_t address, uint64_t size) {
  uint64_t marked = stridelab_find_mark(address, size, mark_bounds);
  if (marked == address + size || (marks_at(marked) & mark_bounds) != mark_absent) return marked;
  stridelab_tell_access(address, size, access_absent, 0);
  marked = stridelab_find_mark(address, size, mark_bounds);
  return (marks_at(marked) & mark_bounds) == mark_absent ? address + size : marked;
}

/* Reports the first byte of the access that lies just outside an array or in a freed one, if there is one. */
static void check_bounds(uint64_t address, uint64_t size, int writes) {
  const uint64_t end = address + size;
  const uint64_t marked = find_bounds_mark(address, size);
  if (marked == end) return;
  const uint8_t bounds = marks_at(marked) & mark_bounds;
  const uint64_t outside_bytes = bounds == mark_before_block ? granule_bytes / 2
                                 : bounds == mark_freed      ? granule_bytes
                                                             : bounds;
  const uint64_t outside = (marked / granule_bytes + 1) * granule_bytes - outside_bytes;
  if (outside >= end || overruns >= most_overruns_reported) return;
  ++overruns;
  const uint64_t first = outside > address ? outside : address;
  stridelab_tell_access(first, end - first, writes ? access_write_outside : access_read_outside, 0);
}

static int is_poison(const uint8_t* bytes, uint64_t size) {
  for (uint64_t i = 0; i < size; ++i) {
    if (bytes[i] != poison_byte) return 0;
  }
  return 1;
}

static int has_mark(uint64_t address, uint64_t size, uint8_t marks) {
  return stridelab_find_mark(address, size, marks) != address + size;
}

__attribute__((noinline)) static void check_read(const void* pointer, uint64_t size, enum HostAccess access) {
  const uint64_t address = (uint64_t)pointer;
  check_bounds(address, size, 0);
  /* A single load is judged by its value first, since most loads from a partly unset array are of its set
   * part. Which of a longer run's elements are unset is for the lab to work out. */
  const int may_be_unset =
      has_mark(address, size, mark_unset) && (access == access_read_all || is_poison(pointer, size));
  if (may_be_unset || has_mark(address, size, mark_reads)) stridelab_tell_access(address, size, access, 0);
}

__attribute__((noinline)) static void check_write(const void* pointer, uint64_t size) {
  const uint64_t address = (uint64_t)pointer;
  check_bounds(address, size, 1);
  if (has_mark(address, size, mark_writes)) stridelab_tell_access(address, size, access_write, 0);
  /* A narrow value may equal poison by chance, so its store has to be remembered. */
  if (size < sizeof(int) || size > granule_bytes) stridelab_mark(address, size, 0, mark_unset);
}

/* GCC uses these only for aligned accesses, which lie within one granule. */
#define ACCESS_HOOKS(size)                                                               \
  void __tsan_read##size(const void* pointer) {                                          \
    const uint8_t marks = marks_at((uint64_t)pointer) & ~mark_writes;                    \
    if (marks != 0 && (marks != mark_unset || *(const uint8_t*)pointer == poison_byte))  \
      check_read(pointer, size, access_read);                                            \
  }                                                                                      \
  void __tsan_write##size(const void* pointer) {                                         \
    const uint8_t ignored = (size) < sizeof(int) ? mark_reads : mark_reads | mark_unset; \
    if ((marks_at((uint64_t)pointer) & ~ignored) != 0) check_write(pointer, size);       \
  }

ACCESS_HOOKS(1)
ACCESS_HOOKS(2)
ACCESS_HOOKS(4)
ACCESS_HOOKS(8)
ACCESS_HOOKS(16)

void __tsan_read_range(const void* pointer, size_t size) { check_read(pointer, size, access_read); }
void __tsan_write_range(const void* pointer, size_t size) { check_write(pointer, size); }
void __tsan_vptr_update(const void* pointer) { __tsan_write8(pointer); }
void __tsan_init(void) {}

/* Copying unset bytes is no mistake, but the lab must learn where they have gone. */
static void check_copy(const void* target, const void* source, size_t size) {
  const uint64_t address = (uint64_t)source;
  check_bounds(address, size, 0);
  check_write(target, size);
  if (has_mark(address, size, mark_unset | mark_reads))
    stridelab_tell_access(address, size, access_copy, (uint64_t)target);
}

void* __real_memcpy(void* target, const void* source, size_t size);
void* __wrap_memcpy(void* target, const void* source, size_t size) {
  check_copy(target, source, size);
  return __real_memcpy(target, source, size);
}

void* __real_memmove(void* target, const void* source, size_t size);
void* __wrap_memmove(void* target, const void* source, size_t size) {
  check_copy(target, source, size);
  return __real_memmove(target, source, size);
}

void* __real_memset(void* target, int value, size_t size);
void* __wrap_memset(void* target, int value, size_t size) {
  check_write(target, size);
  return __real_memset(target, value, size);
}

int __real_memcmp(const void* first, const void* second, size_t size);
int __wrap_memcmp(const void* first, const void* second, size_t size) {
  check_read(first, size, access_read_all);
  check_read(second, size, access_read_all);
  return __real_memcmp(first, second, size);
}

size_t __real_fwrite(const void* source, size_t size, size_t count, FILE* file);
size_t __wrap_fwrite(const void* source, size_t size, size_t count, FILE* file) {
  check_read(source, size * count, access_read_all);
  return __real_fwrite(source, size, count, file);
}

/* This is std::ostream::write. */
void* __real__ZNSo5writeEPKcl(void* stream, const char* source, long size);
void* __wrap__ZNSo5writeEPKcl(void* stream, const char* source, long size) {
  if (size > 0) check_read(source, size, access_read_all);
  return __real__ZNSo5writeEPKcl(stream, source, size);
}

STAND_IN_FOR(memcpy);
STAND_IN_FOR(memmove);
STAND_IN_FOR(memset);
STAND_IN_FOR(memcmp);
STAND_IN_FOR(fwrite);
STAND_IN_FOR(_ZNSo5writeEPKcl);
