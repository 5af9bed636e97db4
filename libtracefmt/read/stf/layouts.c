/* Binds the layouts that an index declares to the kinds and fields that we use. */
#include "read/stf/records.h"

enum { LAYOUT_RECORD = 0, ARRAYS_ENTRY = 0xFE, MAX_NAME_BYTES = 255 };

#define F(field) (UINT64_C(1) << STF_F_##field)
#define RANGES (F(FIRST) | F(LAST) | F(STRIDE))
#define COLLECTIVE (F(TIME) | F(COMMUNICATOR) | F(TYPE) | F(START_TIME) | F(DELTA))

static const struct {
    const char *name;
    uint64_t fields;
} kinds[STF_KIND_COUNT] = {
    [STF_ADD_TIME] = {"add_time", F(TIME)},
    [STF_STRING] = {"stf_string", F(ID) | F(STRING)},
    [STF_FILE] = {"file_declaration", F(ID) | F(FILE_TYPE) | F(SUFFIX)},
    [STF_FILE_CONTENT] = {"anchor_file_declaration",
                          F(DATA_FILE) | F(CATEGORIES) | F(PROCESS_LIST)},
    [STF_PROCESS_LIST] = {"willy_list", F(ID) | RANGES},
    [STF_CLOCK] = {"clock_resolution", F(RESOLUTION) | F(EVENT_BITS)},
    [STF_PROCESSES] = {"process_declaration", F(THREADS)},
    [STF_GROUP] = {"group_definition", F(ID) | F(NAME) | F(MEMBERS)},
    [STF_COMMUNICATOR] = {"communicator_definition", F(ID) | F(NAME) | RANGES | F(LEFT_SIZE)},
    [STF_CLASS] = {"class_definition", F(ID) | F(NAME)},
    [STF_FUNCTION] = {"function_definition", F(ID) | F(NAME) | F(CLASS)},
    [STF_OPERATION] = {"collective_operation_definition", F(ID) | F(NAME)},
    [STF_INFO] = {"info", F(INFO)},
    [STF_ENTER] = {"enter_function", F(TIME) | F(PROCESS) | F(FUNCTION)},
    [STF_LEAVE] = {"leave_function", F(TIME) | F(PROCESS)},
    [STF_MESSAGE] = {"one_to_one_communication", F(TIME) | F(SENDER) | F(RECEIVER) |
                                                     F(RECEIVE_TIME) | F(COMMUNICATOR) | F(SIZE) |
                                                     F(TAG)},
    [STF_BARRIER] = {"all_communication", COLLECTIVE},
    [STF_ONE_TO_ALL] = {"one_to_all_communication",
                        COLLECTIVE | F(SENDER) | F(SENT) | F(RECEIVE_SIZE)},
    [STF_ALL_TO_ONE] = {"all_to_one_communication",
                        COLLECTIVE | F(RECEIVER) | F(RECEIVED) | F(SEND_SIZE)},
    [STF_ALL_TO_ALL] = {"all_to_all_communication", COLLECTIVE | F(SEND_SIZE) | F(RECEIVE_SIZE)},
};

static const char *const field_names[STF_FIELD_COUNT] = {
    [STF_F_TIME] = "time",
    [STF_F_SENDER] = "sender_gtp",
    [STF_F_RECEIVER] = "receiver_gtp",
    [STF_F_RECEIVE_TIME] = "receive_time",
    [STF_F_COMMUNICATOR] = "communicator",
    [STF_F_SIZE] = "size",
    [STF_F_TAG] = "tag",
    [STF_F_PROCESS] = "willy_gtp",
    [STF_F_FUNCTION] = "function",
    [STF_F_TYPE] = "type",
    [STF_F_START_TIME] = "start_time",
    [STF_F_DELTA] = "delta",
    [STF_F_SENT] = "sent",
    [STF_F_RECEIVED] = "recvd",
    [STF_F_SEND_SIZE] = "send_size",
    [STF_F_RECEIVE_SIZE] = "receive_size",
    [STF_F_ID] = "id",
    [STF_F_NAME] = "name",
    [STF_F_STRING] = "string",
    [STF_F_FILE_TYPE] = "filetype",
    [STF_F_SUFFIX] = "suffix",
    [STF_F_DATA_FILE] = "data_file",
    [STF_F_CATEGORIES] = "categories",
    [STF_F_PROCESS_LIST] = "willies",
    [STF_F_FIRST] = "first_id_gtp",
    [STF_F_LAST] = "last_id_gtp",
    [STF_F_STRIDE] = "stride",
    [STF_F_LEFT_SIZE] = "left_size",
    [STF_F_RESOLUTION] = "resolution",
    [STF_F_EVENT_BITS] = "eventbits",
    [STF_F_THREADS] = "thread_numbers_gtp",
    [STF_F_MEMBERS] = "willies_gtp",
    [STF_F_CLASS] = "class",
    [STF_F_INFO] = "info",
};

/* Only the types that real traces hold values of; any other has the size 0. */
static stf_entry entry_of_type(uint8_t type)
{
    static const uint8_t sizes[256] = {[0xED] = 1, [0xEE] = 1, [0xEF] = 2, [0xF0] = 4,
                                       [0xF1] = 8, [0xF4] = 4, [0xF5] = 8, [0xFB] = 8};
    return (stf_entry){.size = sizes[type], .is_signed = type == 0xF4 || type == 0xF5};
}

static uint8_t take_byte(stf_reader *index)
{
    if (index->has_stopped)
        return 0;
    if (trf_cursor_need(&index->cursor, 1))
        return *index->cursor.at++;
    return trf_stf_fault(index, "is cut off inside the record layouts");
}

typedef struct {
    char text[MAX_NAME_BYTES + 1];
} short_name;

static short_name take_name(stf_reader *index)
{
    short_name name = {""};
    for (size_t length = take_byte(index), i = 0; i < length; i++)
        name.text[i] = (char)take_byte(index);
    return name;
}

static stf_entry take_entry(stf_reader *index, stf_schema *schema, stf_layout *layout)
{
    uint8_t type = take_byte(index);
    bool is_count = type == ARRAYS_ENTRY;
    type = is_count ? take_byte(index) : type;
    stf_entry entry = entry_of_type(type);
    entry.is_count = is_count;
    if (is_count) {
        entry.arrays = take_byte(index);
    } else {
        short_name name = take_name(index);
        take_name(index); /* what it refers to */
        for (stf_field field = STF_F_TIME; field < STF_FIELD_COUNT; field++)
            entry.field = strcmp(name.text, field_names[field]) == 0 ? field : entry.field;
    }
    if (!entry.size && !layout->refusal)
        layout->refusal =
            trf_arena_printf(schema->log, &schema->arena,
                             "has a field of type 0x%02x, whose size is not known", type);
    return entry;
}

static void bind(stf_schema *schema, stf_layout *layout)
{
    for (stf_kind kind = STF_ADD_TIME; kind < STF_KIND_COUNT; kind++)
        layout->kind = strcmp(layout->name, kinds[kind].name) == 0 ? kind : layout->kind;
    uint64_t lacking = kinds[layout->kind].fields;
    uint32_t size = 1;
    bool has_arrays = false;
    for (const stf_entry *entry = layout->entries; entry < layout->entries + layout->entry_count;
         size += entry++->size) {
        lacking &= ~(UINT64_C(1) << entry->field);
        has_arrays |= entry->is_count;
        layout->places[entry->field] = stf_place_of(entry, size, 1);
    }
    if (lacking)
        layout->refusal = trf_arena_printf(schema->log, &schema->arena, "lacks the field \"%s\"",
                                           field_names[__builtin_ctzll(lacking)]);
    /* To skip these would give wrong times or lose messages. */
    if (strcmp(layout->name, "sub_time") == 0 || trf_ends_with(layout->name, "_raw_event"))
        layout->refusal = "has never been seen in a trace";
    layout->size = has_arrays || layout->refusal ? 0 : size;
}

bool trf_stf_read_layouts(stf_reader *index, stf_schema *schema)
{
    while (!trf_failed(schema->log) && trf_cursor_need(&index->cursor, 1) &&
           *index->cursor.at == LAYOUT_RECORD) {
        index->cursor.at++;
        uint8_t number = take_byte(index);
        short_name name = take_name(index);
        uint8_t entry_count = take_byte(index);
        if (number == LAYOUT_RECORD || schema->layouts[number])
            return trf_stf_fault(index, "record kind 0x%02x has a second layout", number);
        stf_layout *layout = trf_arena_allocate(schema->log, &schema->arena,
                                                sizeof *layout + entry_count * sizeof(stf_entry));
        if (!layout ||
            !(layout->name = trf_arena_printf(schema->log, &schema->arena, "%s", name.text)))
            return false;
        for (; layout->entry_count < entry_count; layout->entry_count++)
            layout->entries[layout->entry_count] = take_entry(index, schema, layout);
        bind(schema, layout);
        schema->layouts[number] = layout;
    }
    return !trf_failed(schema->log);
}
