/* Tells whether a file of an archive is whole, before libotf2 sees it. The library does not notice
 * a short read: it decodes what its buffer held before, again and again. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/bytes.h"
#include "read/otf2/archive.h"

/* A chunk starts with a mark, the byte order, and the numbers of its first and last event. */
enum { HEADER_BYTES = 18, CHUNK_MARK = 3, BIG_ENDIAN_MARK = 0x23, LAST_EVENT_AT = 10 };

otf2_path trf_otf2_path(const otf2_archive *archive, const otf2_location *location,
                        const char *extension)
{
    otf2_path path;
    snprintf(path.text, sizeof path.text, "%s/%ju.%s", archive->stem, (uintmax_t)location->id,
             extension);
    return path;
}

static bool has_end_mark(int fd, uint64_t size)
{
    uint8_t tail[4];
    if (size < HEADER_BYTES ||
        trf_read_fully(fd, tail, sizeof tail, size - sizeof tail) != sizeof tail)
        return false;
    size_t end = sizeof tail;
    while (end > 2 && (tail[end - 1] == '\n' || tail[end - 1] == '\r')) /* left by an editor */
        end--;
    return tail[end - 2] == 2 && tail[end - 1] == 1;
}

static bool read_last_event(int fd, uint64_t chunk_start, uint64_t *number)
{
    uint8_t header[HEADER_BYTES];
    if (trf_read_fully(fd, header, sizeof header, chunk_start) != sizeof header ||
        header[0] != CHUNK_MARK)
        return false;
    *number = header[1] == BIG_ENDIAN_MARK ? trf_load_be64(header + LAST_EVENT_AT)
                                           : trf_load_le64(header + LAST_EVENT_AT);
    return true;
}

static void count_records(int fd, uint64_t chunk_bytes, otf2_part *part)
{
    if (part->state == OTF2_PART_WHOLE &&
        !read_last_event(fd, (part->size - 3) / chunk_bytes * chunk_bytes, &part->records))
        part->state = OTF2_PART_CUT;
    /* A copy that stopped may also leave chunks of zeros. */
    for (uint64_t chunks = part->size / chunk_bytes; part->state == OTF2_PART_CUT && chunks--;)
        if (read_last_event(fd, chunks * chunk_bytes, &part->records))
            break;
    part->records = TRF_MIN(part->records, part->size);
}

otf2_part trf_otf2_inspect(const char *path, uint64_t chunk_bytes)
{
    otf2_part part = {.state = OTF2_PART_UNREADABLE};
    struct stat file;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0 || fstat(fd, &file)) {
        part.error = errno;
    } else if (!S_ISREG(file.st_mode)) {
        part.error = S_ISDIR(file.st_mode) ? EISDIR : ESPIPE;
    } else {
        part = (otf2_part){
            .size = (uint64_t)file.st_size, .device = file.st_dev, .inode = file.st_ino};
        part.state = has_end_mark(fd, part.size) ? OTF2_PART_WHOLE : OTF2_PART_CUT;
        if (chunk_bytes)
            count_records(fd, chunk_bytes, &part);
    }
    if (fd >= 0)
        close(fd);
    return part;
}

const char *trf_otf2_fault_of(const otf2_part *part)
{
    return part->state == OTF2_PART_UNREADABLE ? strerror(part->error)
           : part->state == OTF2_PART_WHOLE    ? "is corrupt"
           : part->size                        ? "is cut short"
                                               : "is empty";
}
