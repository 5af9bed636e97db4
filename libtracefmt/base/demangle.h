/* C++ names as their authors wrote them. */
#ifndef TRF_BASE_DEMANGLE_H
#define TRF_BASE_DEMANGLE_H

#include <stddef.h>

/* Writes the name unterminated, cut to `capacity`, and returns its length; 0 if it is not mangled.
 */
size_t trf_demangle(const char *name, char *out, size_t capacity);

#endif
