/* Reads a Chrome JSON file, parsing slices of its list of events side by side. */
#ifndef TRF_READ_CHROME_SLICES_H
#define TRF_READ_CHROME_SLICES_H

#include "io/input.h"
#include "read/chrome/json.h"

/* The handler gets the events in the file's order, from one thread at a time. A file that is cut
 * off or goes wrong after some events is damaged. False if the job has failed. */
bool trf_parse_chrome(trf_input *input, unsigned threads, trf_chrome_handler handler);

#endif
