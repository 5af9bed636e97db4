/* Unaligned numbers in either byte order. */
#ifndef TRF_BASE_BYTES_H
#define TRF_BASE_BYTES_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

/* Defines, for example, trf_load_be32(bytes) and trf_store_be32(bytes, value), which returns the
 * end of what it wrote. */
#define TRF_DEFINE_ACCESS(order, bits)                                                   \
    static inline uint##bits##_t trf_load_##order##bits(const uint8_t *bytes)            \
    {                                                                                    \
        uint##bits##_t value;                                                            \
        memcpy(&value, bytes, sizeof value);                                             \
        return order##bits##toh(value);                                                  \
    }                                                                                    \
    static inline uint8_t *trf_store_##order##bits(uint8_t *bytes, uint##bits##_t value) \
    {                                                                                    \
        value = hto##order##bits(value);                                                 \
        memcpy(bytes, &value, sizeof value);                                             \
        return bytes + sizeof value;                                                     \
    }

TRF_DEFINE_ACCESS(le, 16)
TRF_DEFINE_ACCESS(le, 32)
TRF_DEFINE_ACCESS(le, 64)
TRF_DEFINE_ACCESS(be, 16)
TRF_DEFINE_ACCESS(be, 32)
TRF_DEFINE_ACCESS(be, 64)

static inline double trf_double_from_bits(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t trf_bits_of_double(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

#endif
