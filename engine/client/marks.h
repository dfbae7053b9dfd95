/* Marks on the program's own memory, which say where an access needs the lab's attention. As in
 * AddressSanitizer, there is one shadow byte for each granule of 16 bytes. The shadow is a table of regions
 * that are mapped on first use, since a grader's sandbox does not allow one vast mapping. */
#pragma once

#include <stdint.h>

#include "client/protocol.h"

enum { region_shift = 25, address_bits = 47 };

extern uint8_t* stridelab_regions[(uint64_t)1 << (address_bits - region_shift)];

/* Returns null if nothing in the address's region has ever been marked. */
static inline uint8_t* mark_of(uint64_t address) {
  uint8_t* region = stridelab_regions[address % ((uint64_t)1 << address_bits) >> region_shift];
  return region == 0 ? 0 : region + address % ((uint64_t)1 << region_shift) / granule_bytes;
}

static inline uint8_t marks_at(uint64_t address) {
  const uint8_t* mark = mark_of(address);
  return mark == 0 ? 0 : *mark;
}

/* Clears some marks and then sets others, on every granule that the range touches. */
void stridelab_mark(uint64_t address, uint64_t length, uint8_t set, uint8_t clear);
/* Sets mark_absent and mark_unset on memory that has no marks yet. Whole regions take no room for that. */
void stridelab_mark_untouched(uint64_t address, uint64_t length);
/* Marks the `length` bytes from `end` on, and the rest of their last granule, as lying past an array. */
void stridelab_mark_end(uint64_t end, uint64_t length);
/* Returns the first address of the range whose granule has one of `marks`, or else the range's end. */
uint64_t stridelab_find_mark(uint64_t address, uint64_t length, uint8_t marks);
