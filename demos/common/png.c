/* A canvas as a PNG file with a palette. */
#include "demos/common/picture.h"
#include <stdlib.h>
#include <string.h>

#define CRC_POLYNOMIAL 0xEDB88320u

static void store32(uint8_t *to, uint32_t value) {
    for (int i = 0; i < 4; i++) to[i] = (uint8_t)(value >> (24 - 8 * i));
}

static uint32_t add_to_crc(uint32_t crc, const uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        crc ^= bytes[i];
        for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? CRC_POLYNOMIAL : 0);
    }
    return crc;
}

static void put_chunk(FILE *out, const char *type, const void *data, size_t size) {
    uint8_t head[8], crc[4];
    store32(head, (uint32_t)size);
    memcpy(head + 4, type, 4);
    store32(crc, ~add_to_crc(add_to_crc(0xFFFFFFFFu, head + 4, 4), data, size));
    fwrite(head, 1, sizeof head, out);
    fwrite(data, 1, size, out);
    fwrite(crc, 1, sizeof crc, out);
}

int picture_write_png(const canvas *c, FILE *out) {
    size_t width = (size_t)c->width;
    size_t height = (size_t)c->height;
    size_t size;

    /* Each row starts with a 0, which means no filter. */
    uint8_t *rows = calloc(height, width + 1);
    uint8_t *packed;
    for (size_t y = 0; rows && y < height; y++)
        memcpy(rows + y * (width + 1) + 1, c->pixels + y * width, width);

    int ok = rows && picture_deflate(rows, height * (width + 1), width + 1, &packed, &size);
    free(rows);
    if (!ok) return 0;

    uint8_t header[13] = {[8] = 8, [9] = 3}; /* 8 bits a pixel, from a palette */
    store32(header, (uint32_t)width);
    store32(header + 4, (uint32_t)height);
    fputs("\x89PNG\r\n\x1A\n", out);
    put_chunk(out, "IHDR", header, sizeof header);
    put_chunk(out, "PLTE", c->palette, sizeof c->palette);
    put_chunk(out, "IDAT", packed, size);
    put_chunk(out, "IEND", "", 0);
    free(packed);
    return 1;
}
