/* Any bytes give rows within their ranges, or an error. */
#include "demos/common/csv.h"
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    csv in;
    csv_open(&in, (const char *)bytes, size, "id,type?,x,name?");
    int64_t rows = csv_count_rows(&in);
    while (csv_next(&in)) {
        int64_t id = csv_integer(&in, 0, -5, INT64_MAX);
        int type = csv_empty(&in, 1) ? 0 : csv_choice(&in, 1, "car|truck");
        double x = csv_real(&in, 2, -1e9, 1e9);
        size_t name = csv_has(&in, 3) ? strlen(csv_text(&in, 3)) : 0;
        if (--rows < 0 || id < -5 || type > 1 || !(x >= -1e9 && x <= 1e9) || name > CSV_MAX_CELL)
            abort();
    }
    if (rows > 0 && !in.error[0]) abort();
    return 0;
}
