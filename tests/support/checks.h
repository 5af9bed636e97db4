/* What the library's property tests share. */
#ifndef TESTS_SUPPORT_CHECKS_H
#define TESTS_SUPPORT_CHECKS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "model/trace.h"

/* A setup and a teardown: the test runs in an empty folder of its own. */
int enter_scratch_folder(void **state);
int leave_scratch_folder(void **state);
void remove_tree(const char *path);

/* A trace with one thread for each rank, and no inputs. */
trf_trace *trace_of_ranks(int32_t ranks);

bool has_notice(const trf_trace *trace, const char *words);

#endif
