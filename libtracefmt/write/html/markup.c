#include "write/html/markup.h"

#include <stdarg.h>

static int write_bytes(void *output, const char *bytes, int size)
{
    trf_output_write(output, bytes, (size_t)size);
    return size;
}

static void check(const trf_markup *page, int result)
{
    if (result < 0)
        trf_fail(page->log, "libxml2 could not write the page");
}

bool trf_markup_open(trf_markup *page, trf_output *output)
{
    xmlOutputBufferPtr buffer = xmlOutputBufferCreateIO(write_bytes, NULL, output, NULL);
    *page = (trf_markup){output->log, buffer ? xmlNewTextWriter(buffer) : NULL};
    if (buffer && !page->writer)
        xmlOutputBufferClose(buffer);
    return page->writer || trf_fail(page->log, "out of memory");
}

void trf_markup_close(trf_markup *page)
{
    xmlFreeTextWriter(page->writer);
}

void trf_tag(trf_markup *page, const char *name, const char *class)
{
    check(page, xmlTextWriterStartElement(page->writer, BAD_CAST name));
    if (class)
        trf_attribute(page, "class", "%s", class);
}

void trf_attribute(trf_markup *page, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    check(page, xmlTextWriterWriteVFormatAttribute(page->writer, BAD_CAST name, format, arguments));
    va_end(arguments);
}

void trf_words(trf_markup *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    check(page, xmlTextWriterWriteVFormatString(page->writer, format, arguments));
    va_end(arguments);
}

void trf_end_tag(trf_markup *page)
{
    check(page, xmlTextWriterFullEndElement(page->writer));
}

void trf_verbatim(trf_markup *page, const char *markup)
{
    check(page, xmlTextWriterWriteRaw(page->writer, BAD_CAST markup));
}

void trf_begin_attribute(trf_markup *page, const char *name)
{
    check(page, xmlTextWriterStartAttribute(page->writer, BAD_CAST name));
}

void trf_base64(trf_markup *page, const uint8_t *bytes, size_t size)
{
    check(page, xmlTextWriterWriteBase64(page->writer, (const char *)bytes, 0, (int)size));
}

void trf_end_attribute(trf_markup *page)
{
    check(page, xmlTextWriterEndAttribute(page->writer));
}
