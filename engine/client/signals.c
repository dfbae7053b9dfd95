/* Tells the lab where the program was when it faulted, or when the lab stopped it. */

#include <signal.h>
#include <stddef.h>
#include <ucontext.h>
#include <unistd.h>

#include "client/client.h"
#include "client/clock.h"
#include "client/stand_in.h"

enum { page_fault_was_write = 2, trap_flag = 0x100 };

/* QEMU's user mode, up to 7.2 at least, starts a handler with a stack that is not aligned as the ABI says. */
#define SIGNAL_HANDLER __attribute__((force_align_arg_pointer))

static char signal_stack[1 << 16]; /* So that a stack overflow can be reported. */

static int assertion_failed;

/* The assert macro's call comes here, since its abort looks like any other. */
_Noreturn void __real___assert_fail(const char* condition, const char* file, unsigned line,
                                    const char* function);
_Noreturn void __wrap___assert_fail(const char* condition, const char* file, unsigned line,
                                    const char* function) {
  assertion_failed = 1;
  __real___assert_fail(condition, file, line, function);
}

static void die_of(int number) {
  signal(number, SIG_DFL);
  raise(number);
}

SIGNAL_HANDLER static void on_fault(int number, siginfo_t* info, void* context) {
  greg_t* registers = ((ucontext_t*)context)->uc_mcontext.gregs;
  struct Message message = {
      .kind = message_signal,
      .words = {number, (uint64_t)info->si_addr, (registers[REG_ERR] & page_fault_was_write) != 0,
                registers[REG_RSP], registers[REG_RIP], assertion_failed}};
  stridelab_stop_clock(0);
  stridelab_trace_signal(&message);
  if (number == SIGXCPU) {
    stridelab_send(&message);
    while (1) pause();
  }
  const struct Order order = stridelab_exchange(&message);
  stridelab_resume_clock(0);
  if (order.kind == order_step) registers[REG_EFL] |= trap_flag;
  if (order.kind == order_die) die_of(number);
}

SIGNAL_HANDLER static void on_trap(int number, siginfo_t* info, void* context) {
  greg_t* registers = ((ucontext_t*)context)->uc_mcontext.gregs;
  if ((registers[REG_EFL] & trap_flag) == 0) {
    on_fault(number, info, context);
    return;
  }
  registers[REG_EFL] &= ~trap_flag;
  struct Message message = {.kind = message_stepped};
  stridelab_stop_clock(0);
  stridelab_exchange(&message);
  stridelab_resume_clock(0);
}

void stridelab_catch_signals(void) {
  const stack_t stack = {.ss_sp = signal_stack, .ss_size = sizeof signal_stack};
  sigaltstack(&stack, NULL);
  struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGXCPU};
  for (size_t i = 0; i < sizeof faults / sizeof *faults; ++i) sigaction(faults[i], &action, NULL);
  action.sa_sigaction = on_trap;
  sigaction(SIGTRAP, &action, NULL);
}

STAND_IN_FOR(__assert_fail);
