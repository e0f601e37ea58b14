// Reads every asset of a build, as ReadAll.cs does, and prints the seconds, the bytes and a sum of some of them.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "../../c/examples/check.h"

static unsigned long long size, sum;

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void stream_one(BalerLoader loader, const char *name) {
    static uint8_t buffer[65536];
    BalerStream stream;
    size_t count;
    check(baler_stream_open(loader, name, &stream));
    for (; check(baler_stream_read(stream, buffer, sizeof buffer, &count)), count > 0; size += count) sum += buffer[0];
    check(baler_stream_close(stream));
}

static void load_one(BalerLoader loader, const char *name) {
    BalerAsset asset;
    BalerBytes bytes;
    check(baler_load(loader, name, &asset));
    check(baler_asset_bytes(asset, &bytes));
    for (size_t at = 0; at < bytes.size; at += 4096) sum += bytes.data[at];
    size += bytes.size;
    check(baler_asset_release(asset));
}

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    double start = seconds();
    BalerLoader loader;
    BalerNames names;
    size_t count;
    check(baler_open(argv[2], NULL, &loader));
    check(baler_list(loader, "", &names));
    check(baler_names_count(names, &count));
    for (size_t index = 0; index < count; index++) {
        const char *name;
        check(baler_names_get(names, index, &name));
        (strcmp(argv[1], "stream") == 0 ? stream_one : load_one)(loader, name);
    }
    check(baler_names_release(names));
    check(baler_close(loader));
    printf("%f %llu %llu\n", seconds() - start, size, sum);
}
