/* Any file is refused and changes nothing, or loads into a simulation that can go on. Checksums are
 * put right first, so that the fuzzer reaches what lies behind them. */
#include "test/sim.h"
#include "test/pond.h"

enum { HEAD = 83 }; /* the bytes before the first checksum in the kept file */

static void seal(unsigned char *bytes, size_t size) {
    uint32_t crc = ~0u;
    for (size_t i = 0; i < size; i++) {
        crc ^= bytes[i];
        for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? 0xedb88320u : 0);
    }
    for (size_t i = 0; i < 4; i++) bytes[size + i] = (unsigned char)(~crc >> 8 * i);
}

static void write_sealed(const char *path, const uint8_t *data, size_t size) {
    static unsigned char bytes[1 << 14];
    size = size < sizeof bytes ? size : sizeof bytes;
    memcpy(bytes, data, size);
    if (size >= HEAD + 8) seal(bytes, HEAD), seal(bytes, size - 4);
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(bytes, 1, size, file) < size || fclose(file)) abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = test_path("fuzzed.abm");
    double rate[2];
    abm_value values[] = {{"rate", ABM_F64, 2, rate}, {"title", ABM_U8, 0, NULL}};
    pond p = make_pond(test_open((abm_desc){.threads = 1}), 2, 1);
    abm_u64 before = abm_hash(p.sim);
    write_sealed(path, data, size);
    abm_peek(p.sim, path, values, 2);
    if (abm_load(p.sim, path) != ABM_OK && abm_hash(p.sim) != before) abort();
    abm_call_all(p.water, &ripple, NULL);
    abm_call_all(p.frogs, &hop, NULL);
    abm_manage_all(p.sim, NULL);
    abm_close(p.sim);
    return 0;
}
