/* What passes between a program's process and the lab. The client knows nothing of CUDA: it sends each call's
 * name and raw arguments, and does as it is told until the call returns. The lab reads and writes whatever
 * the arguments point to. Each message is one packet, on a socket or in the mailbox. */
#pragma once

#include <stdint.h>

/* An executable may outlast the lab that built it, so it names its protocol. Change this with any message. */
#define STRIDELAB_PROTOCOL "protocol 4"
#define STRIDELAB_PROTOCOL_SECTION ".stridelab.protocol"
/* The lab's first argument when a program has started it. The executable and the program's argv follow. */
#define STRIDELAB_STARTED_PROGRAM "--started-program"

enum {
  client_channel_fd = 100,
  client_memory_fd = 101,
  client_register_words = 6,
  client_stack_words = 17, /* As many as cublasGemmStridedBatchedEx needs. */
  client_name_bytes = 64,
  client_most_frames = 64,
  client_text_bytes = 32768,
  client_heap_slots = 65536,
  client_freed_slots = 32,
};

enum MessageKind {
  /* words: the text area, the heap table and the load address. The answer says whether to start the clock. */
  message_hello = 1,
  message_call,    /* words: the argument registers, then the top of the stack. */
  message_done,    /* An order has been carried out. words[0] is its errno, or 0. */
  message_signal,  /* words: signal, address, whether it was written, stack pointer, instruction, and
                      whether an assert has failed. */
  message_access,  /* words: an address, a size, a HostAccess, and what that says. */
  message_stepped, /* One instruction has run since order_step. */
  message_clock,   /* Host code reads a clock, for the first time since its last call. */
};

/* What host code is about to do to marked memory. */
enum HostAccess {
  access_read,     /* One load. */
  access_read_all, /* A library function reads every element of an array. */
  access_write,
  access_copy,          /* The next word is where the bytes are copied to. */
  access_read_outside,  /* The next words are the address and size of the heap block, or zeros. */
  access_write_outside, /* Likewise. */
  access_free_again,
  access_absent, /* It touches managed memory that has mark_absent. */
};

/* The marks that a granule of the program's memory can have. */
enum Mark {
  mark_bounds = 0x1f,       /* A number: how many bytes at the granule's end lie past an array, or else... */
  mark_before_block = 0x11, /* ...this value, for the granule before a heap block, or... */
  mark_freed = 0x12,        /* ...this one, within a block that has been freed, or... */
  mark_absent = 0x13,       /* ...this one, for managed memory that is on the card or is still untouched. */
  mark_unset = 0x20,        /* The lab is told of a load that finds poison. */
  mark_reads = 0x40,        /* It is told of every load. */
  mark_writes = 0x80,       /* It is told of every store. */
};

enum { granule_bytes = 16, poison_byte = 0xCD };

struct Frame {
  uint64_t pc; /* Within the instruction that is running, not after it. */
  uint64_t frame_pointer;
  uint64_t base; /* DWARF's canonical frame address, which optimised code has too. */
};

struct Message {
  uint32_t kind;
  uint32_t thread; /* Numbered from 0, in order of first call. */
  uint64_t words[client_register_words + client_stack_words];
  uint64_t host_nanoseconds; /* How long host code has run since the last call, unless that is negligible. */
  char name[client_name_bytes];
  uint64_t frame_count;
  struct Frame frames[client_most_frames]; /* Innermost first. Only those in use are sent. */
};

enum OrderKind {
  order_return = 1, /* Ends the exchange, with words[0]. After a signal, the instruction is tried again. */
  order_step,       /* As order_return after a signal, but message_stepped follows. */
  order_die,        /* Lets the signal take its course. */
  order_map,        /* words: an address and a length, to share with the lab. */
  order_protect,    /* words: an address, a length and a protection. */
  order_print,      /* words: a length and a descriptor (1 or 2), for the second half of the text area. */
  order_mark,       /* words: an address, a length, the marks to set and those to clear. */
  order_mark_end,   /* words: the end of an array, and how many bytes after it to mark as out of bounds. */
  order_receive,    /* words: an address and a length, to fill from the mailbox's parcel. */
  order_mark_lazy,  /* words: the address and length of managed memory that is still untouched. */
  order_call,       /* words: a function of the program's, and three arguments. */
};

struct Order {
  uint64_t kind;
  uint64_t words[4];
  uint64_t waited_nanoseconds; /* How far to advance the program's clock first. */
};

/* An entry in a hash table of the sizes of heap blocks, with which the lab can detect a copy that overruns
 * host memory. A block whose entry is already taken is left out. */
struct HeapSlot {
  uint64_t address;
  uint64_t size;
};

struct HeapTable {
  struct HeapSlot freed[client_freed_slots]; /* The latest blocks to be freed, which are not yet reused. */
  struct HeapSlot live[client_heap_slots];
};

static inline uint64_t heap_slot_of(uint64_t address) { return address / 16 % client_heap_slots; }
