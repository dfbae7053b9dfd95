#include "client/marks.h"

#include <stddef.h>
#include <sys/mman.h>

enum {
  region_bytes = 1 << region_shift,
  shadow_bytes = region_bytes / granule_bytes,
  /* Memory beyond this many regions goes unchecked, so that the shadow cannot use up a capped address space.
   */
  most_regions = 256,
};

uint8_t* stridelab_regions[(uint64_t)1 << (address_bits - region_shift)];
static unsigned regions_mapped;

enum { untouched_marks = mark_absent | mark_unset };

/* The regions that are wholly untouched share this shadow. Each gets a copy when one of its marks changes. */
static uint8_t* untouched_shadow;

/* Returns null if there is no room. */
static uint8_t* new_shadow(uint8_t marks) {
  if (regions_mapped >= most_regions) return NULL;
  uint8_t* shadow =
      mmap(NULL, shadow_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (shadow == MAP_FAILED) return NULL;
  for (uint64_t i = 0; marks != 0 && i < shadow_bytes; ++i) shadow[i] = marks;
  return shadow;
}

/* Makes sure that a region has a shadow of its own, if this change to its marks needs one. Returns whether it
 * has one. */
static int prepare_region(uint64_t address, uint8_t set, uint8_t clear) {
  if (address >> address_bits != 0) return 0;
  uint8_t** region = &stridelab_regions[address >> region_shift];
  uint8_t* old = __atomic_load_n(region, __ATOMIC_ACQUIRE);
  if (old != NULL && old != untouched_shadow) return 1;
  const uint8_t marks = old == NULL ? 0 : untouched_marks;
  if (((marks & ~clear) | set) == marks) return 0;
  uint8_t* shadow = new_shadow(marks);
  const int is_first = __sync_bool_compare_and_swap(region, old, shadow);
  if (shadow != NULL && is_first) __sync_fetch_and_add(&regions_mapped, 1);
  if (shadow != NULL && !is_first) munmap(shadow, shadow_bytes);
  return *region != NULL;
}

/* Returns where the part of a range that lies in its first region ends. */
static uint64_t end_in_region(uint64_t address, uint64_t end) {
  const uint64_t region_end = (address / region_bytes + 1) * region_bytes;
  return region_end > address && region_end < end ? region_end : end;
}

static uint64_t granules_in(uint64_t address, uint64_t end) {
  return (end - 1) / granule_bytes - address / granule_bytes + 1;
}

void stridelab_mark(uint64_t address, uint64_t length, uint8_t set, uint8_t clear) {
  for (const uint64_t end = address + length; address < end; address = end_in_region(address, end)) {
    if (!prepare_region(address, set, clear)) continue;
    uint8_t* marks = mark_of(address);
    const uint64_t count = granules_in(address, end_in_region(address, end));
    for (uint64_t i = 0; i < count; ++i) {
      /* A mark that does not change is not written, so that its page needs no memory. */
      const uint8_t changed = (marks[i] & ~clear) | set;
      if (changed != marks[i]) marks[i] = changed;
    }
  }
}

/* The shadow is one small piece of the shared file, mapped again and again, so it takes next to no memory.
 * Returns null if that fails, and the regions then go unchecked. */
static uint8_t* new_untouched_shadow(void) {
  enum { piece_bytes = 1 << 16, piece_offset = 1 << 24 }; /* Past the mailbox, and before any allocation. */
  uint8_t* shadow = new_shadow(0);
  for (uint64_t at = 0; shadow != NULL && at < shadow_bytes; at += piece_bytes) {
    if (mmap(shadow + at, piece_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, client_memory_fd,
             piece_offset) == MAP_FAILED)
      return NULL;
  }
  for (uint64_t i = 0; shadow != NULL && i < piece_bytes; ++i) shadow[i] = untouched_marks;
  return shadow;
}

void stridelab_mark_untouched(uint64_t address, uint64_t length) {
  if (untouched_shadow == NULL) untouched_shadow = new_untouched_shadow();
  for (const uint64_t end = address + length; address < end; address = end_in_region(address, end)) {
    const uint64_t part = end_in_region(address, end) - address;
    if (part == region_bytes && mark_of(address) == NULL) {
      stridelab_regions[address >> region_shift] = untouched_shadow;
    } else {
      stridelab_mark(address, part, untouched_marks, 0);
    }
  }
}

void stridelab_mark_end(uint64_t end, uint64_t length) {
  const uint64_t rest = (granule_bytes - end % granule_bytes) % granule_bytes;
  stridelab_mark(end, rest, rest, mark_bounds);
  if (length > rest) stridelab_mark(end + rest, length - rest, granule_bytes, mark_bounds);
}

uint64_t stridelab_find_mark(uint64_t address, uint64_t length, uint8_t marks) {
  const uint64_t end = address + length;
  for (; address < end && address >> address_bits == 0; address = end_in_region(address, end)) {
    const uint8_t* first = mark_of(address);
    const uint64_t count = first == NULL ? 0 : granules_in(address, end_in_region(address, end));
    for (uint64_t i = 0; i < count; ++i) {
      if ((first[i] & marks) != 0) return i == 0 ? address : (address / granule_bytes + i) * granule_bytes;
    }
  }
  return end;
}
