// Mounts a zip, reads each file that stdin names, and prints the seconds that it took. Zero bytes part the names.
#include <physfs.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void check(int holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "%s: %s\n", what, PHYSFS_getErrorByCode(PHYSFS_getLastErrorCode()));
        exit(EXIT_FAILURE);
    }
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

int main(int count, char **arguments) {
    char *name = NULL, *bytes = NULL;
    size_t name_capacity = 0;
    PHYSFS_sint64 capacity = 0;
    volatile char sum = 0;
    check(count == 2 && PHYSFS_init(arguments[0]), "starting");
    // Else PhysFS looks at each folder of each path, which a game with a zip of its own has no need of.
    PHYSFS_permitSymbolicLinks(1);

    const double start = now();
    check(PHYSFS_mount(arguments[1], NULL, 1), arguments[1]);
    while (getdelim(&name, &name_capacity, 0, stdin) > 0) {
        PHYSFS_File *file = PHYSFS_openRead(name);
        check(file != NULL, name);
        const PHYSFS_sint64 size = PHYSFS_fileLength(file);
        if (size > capacity) {
            free(bytes);
            capacity = size;
            bytes = malloc(capacity);
            check(bytes != NULL, name);
        }
        check(PHYSFS_readBytes(file, bytes, size) == size && PHYSFS_close(file), name);
        for (PHYSFS_sint64 at = 0; at < size; at += 4096) {
            sum ^= bytes[at];
        }
    }
    printf("%.9f", now() - start);
    free(bytes);
    free(name);
    return !PHYSFS_deinit();
}
