/*
 * A layer that loads the real libclstamp.so inside itself and makes one thing fail for it.
 *
 *     FAULT_CALL=N         the Nth driver call that it makes on its own account
 *     FAULT_ALLOCATION=N   its Nth allocation
 *     FAULT_ENTRIES=N      it gets a table of N entries, with unreadable memory after them
 *
 * A failure that strikes is named on standard error, after "fault: ".
 */
#ifndef CLSTAMP_UTESTS_FAULT_H
#define CLSTAMP_UTESTS_FAULT_H

#include <stdatomic.h>
#include <stdbool.h>

/* Counts down, and is true when that reaches 0. */
bool fault_strikes(atomic_long *countdown, const char *what);

/* Redirects the allocations of a loaded library, and fails the one with that number, from 1. */
void fail_allocation(void *library, long number);

#endif
