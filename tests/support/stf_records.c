#include "support/stf_records.h"

#include <err.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

/* A name, then "type:field" for each field; "[:n" makes the next n arrays with a 16-bit count. */
// NOLINTBEGIN(bugprone-suspicious-missing-comma): long layouts take two lines
static const char *const layouts[KIND_LIMIT] = {
    [ADD_TIME] = "add_time u32:time",
    [ADD_LONG_TIME] = "add_time u64:time",
    [ALL_COMMUNICATION] =
        "all_communication u16:time u16:communicator u8:type [:3 u64:start_time u64:delta u32:scl",
    [ALL_TO_ALL] = "all_to_all_communication u16:time u16:communicator u8:type [:5 u64:start_time "
                   "u64:delta u32:send_size u32:receive_size u32:scl",
    [ALL_TO_ONE] = "all_to_one_communication u16:time u32:receiver_gtp u32:recvd u16:communicator "
                   "u8:type [:4 u64:start_time u64:delta u32:send_size u32:scl",
    [ANCHOR_FILE_DECLARATION] =
        "anchor_file_declaration u32:anchor_file u32:data_file u32:categories u16:willies",
    [CLASS_DEFINITION] = "class_definition u32:id u32:name u32:nameself u32:parent",
    [CLOCK_RESOLUTION] = "clock_resolution f64:resolution u32:eventbits",
    [OPERATION_DEFINITION] = "collective_operation_definition u8:id [:1 char:name u8:type",
    [COMMUNICATOR_DEFINITION] = "communicator_definition u16:id [:1 char:name [:3 u32:first_id_gtp "
                                "u32:last_id_gtp i32:stride i32:left_size",
    [COUNTER_VALUE] = "counter_value u16:time u32:willy_gtp [:2 any:values u16:counters",
    [DURATION] = "duration u64:start u64:end",
    [ENTER_FUNCTION] = "enter_function u16:time u32:willy_gtp u32:function",
    [WIDE_ENTER_FUNCTION] = "enter_function u16:time u32:willy_gtp u32:function u32:scl",
    [FILE_DECLARATION] = "file_declaration u32:id u8:filetype [:1 char:suffix",
    [FUNCTION_DEFINITION] = "function_definition u32:id u32:name u32:class",
    [GROUP_DEFINITION] = "group_definition u32:id [:1 char:name [:1 u32:willies_gtp",
    [INFO] = "info u32:info_class [:1 char:info",
    [LEAVE_FUNCTION] = "leave_function u16:time u32:willy_gtp",
    [WIDE_LEAVE_FUNCTION] = "leave_function u16:time u32:willy_gtp u32:scl",
    [ONE_TO_ALL] = "one_to_all_communication u16:time u32:sender_gtp u32:sent u16:communicator "
                   "u8:type [:4 u64:start_time u64:delta u32:receive_size u32:scl",
    [ONE_TO_ONE] = "one_to_one_communication u16:time u32:sender_gtp i64:receive_time "
                   "u32:receiver_gtp u16:communicator u32:size u16:tag u32:sender_function "
                   "u32:receiver_function",
    [WIDE_ONE_TO_ONE] = "one_to_one_communication u16:time u32:sender_gtp i64:receive_time "
                        "u32:receiver_gtp u16:communicator u32:size u32:tag u32:sender_scl "
                        "u32:receiver_scl u32:sender_function u32:receiver_function",
    [PROCESS_DECLARATION] = "process_declaration [:1 u32:thread_numbers_gtp",
    [STRING] = "stf_string u32:id [:1 char:string",
    [WILLY_LIST] = "willy_list u16:id [:3 u32:first_id_gtp u32:last_id_gtp i32:stride"};
// NOLINTEND(bugprone-suspicious-missing-comma)

void put_values(stf_writer *part, const char *sizes, const uint64_t *values)
{
    for (; *sizes; sizes++)
        spool_big_endian(&part->file, *values++, (size_t)(*sizes - '0'));
}

void put_kind(stf_writer *part, record_kind kind)
{
    PUT(part, "1", part->renumbers ? 0xF0 - kind : kind);
}

void put_event_kind(stf_writer *part, record_kind kind, uint64_t stamp)
{
    uint64_t step = stamp - part->clock;
    part->clock = stamp;
    if (step > UINT16_MAX) {
        put_kind(part, step > UINT32_MAX ? ADD_LONG_TIME : ADD_TIME);
        PUT(part, step > UINT32_MAX ? "8" : "4", step - (step & UINT16_MAX));
    }
    put_kind(part, kind);
    PUT(part, "2", step & UINT16_MAX);
}

void put_text(stf_writer *part, const char *text)
{
    PUT(part, "2", strlen(text));
    spool_write(&part->file, text, strlen(text));
}

static void put_word(stf_writer *index, const char *word)
{
    PUT(index, "1", strcspn(word, " "));
    spool_write(&index->file, word, strcspn(word, " "));
}

static void put_entry(stf_writer *index, const char *entry)
{
    static const struct {
        const char *name;
        uint8_t code;
    } types[] = {{"char:", 0xED}, {"u8:", 0xEE},  {"u16:", 0xEF}, {"u32:", 0xF0}, {"u64:", 0xF1},
                 {"i32:", 0xF4},  {"i64:", 0xF5}, {"any:", 0xF9}, {"f64:", 0xFB}};
    const char *name = strchr(entry, ':') + 1;
    if (*entry == '[')
        PUT(index, "111", 0xFE, 0xEF, (uint64_t)(*name - '0'));
    for (size_t i = 0; i < TRF_COUNT_OF(types); i++) {
        if (strncmp(entry, types[i].name, strlen(types[i].name)) == 0) {
            PUT(index, "1", types[i].code);
            put_word(index, name);
            put_word(index, "");
        }
    }
}

void put_layouts(stf_writer *index)
{
    spool_write(&index->file, "STF@\0\0\0\0\0\0\x14", 11);
    for (record_kind kind = ADD_TIME; kind < KIND_LIMIT; kind++) {
        if (!layouts[kind])
            continue;
        uint64_t entries = 0;
        for (const char *at = layouts[kind]; *at; at++)
            entries += *at == ' ';
        PUT(index, "1", 0);
        put_kind(index, kind);
        put_word(index, layouts[kind]);
        PUT(index, "1", entries);
        for (const char *at = layouts[kind]; (at = strchr(at, ' '));)
            put_entry(index, ++at);
    }
}

typedef struct {
    char *path;
    uint64_t size, blocks;
    uint64_t *offsets;
} packed_part;

static packed_part measure_part(const char *path, const char *suffix, uint32_t block_bytes)
{
    packed_part part;
    struct stat file;
    if (asprintf(&part.path, "%s%s", path, suffix) < 0 || stat(part.path, &file))
        err(2, "%s%s", path, suffix);
    part.size = (uint64_t)file.st_size;
    part.blocks = (part.size + block_bytes - 1) / block_bytes;
    part.offsets = must_allocate(part.blocks, sizeof *part.offsets);
    return part;
}

static void copy_block(stf_writer *out, const char *path, uint64_t offset, uint32_t block_bytes)
{
    uint8_t *block = must_allocate(block_bytes, 1);
    FILE *file = fopen(path, "rb");
    if (!file || fseeko(file, (off_t)offset, SEEK_SET) || !fread(block, 1, block_bytes, file))
        err(2, "%s", path);
    fclose(file);
    spool_write(&out->file, block, block_bytes);
    free(block);
}

static void list_part(stf_writer *out, const packed_part *part, const char *name,
                      uint32_t block_bytes)
{
    PUT(out, "4", strlen(name));
    spool_write(&out->file, name, strlen(name));
    PUT(out, "84", part->size ? (part->size - 1) % block_bytes + 1 : 0, part->blocks);
    for (uint64_t block = 0; block < 2 * part->blocks; block++)
        PUT(out, "8", block < part->blocks ? part->offsets[block] : block_bytes);
}

void pack_single_file(const char *path, char *const *suffixes, size_t count, uint32_t block_bytes)
{
    packed_part *parts = must_allocate(count + 1, sizeof *parts);
    uint64_t most_blocks = 0;
    for (size_t i = 0; i <= count; i++) {
        parts[i] = measure_part(path, i < count ? suffixes[i] : "", block_bytes);
        most_blocks = TRF_MAX(most_blocks, parts[i].blocks);
    }
    stf_writer out = {.file = spool_create(1, "%s.packed", path)};
    spool_write(&out.file, "SSTF\0\0\0\0\0\0\0\1", 12);
    uint64_t offset = 12;
    for (uint64_t block = 0; block < most_blocks; block++) {
        for (packed_part *part = parts; part <= parts + count; part++) {
            if (block < part->blocks) {
                copy_block(&out, part->path, block * block_bytes, block_bytes);
                part->offsets[block] = offset;
                offset += block_bytes;
            }
        }
    }
    for (size_t i = 0; i <= count; i++) {
        list_part(&out, &parts[i], i < count ? suffixes[i] : " ", block_bytes);
        unlink(parts[i].path);
        free(parts[i].path);
        free(parts[i].offsets);
    }
    PUT(&out, "8", offset);
    spool_flush(&out.file);
    if (rename(out.file.path, path))
        err(2, "%s", path);
    spool_close(&out.file);
    free(parts);
}
