// Has raylib read its images, fonts, sounds, models and shaders from a build:
//
//     baler_raylib_use(loader);
//     Texture2D hero = LoadTexture("gfx/hero.png");
#ifndef BALER_RAYLIB_H
#define BALER_RAYLIB_H

#include <limits.h>
#include <raylib.h>
#include <stdio.h>

#include "baler.h"

// raylib gives its callbacks no data of their own.
static BalerLoader baler_raylib_loader_;

// Like raylib, it gives null for an empty file. It leaves a zero byte after the content.
static inline unsigned char *baler_raylib_allocate_(uint64_t size) {
    return size > 0 && size < INT_MAX ? (unsigned char *)MemAlloc((unsigned)size + 1) : NULL;
}

static inline unsigned char *baler_raylib_from_build_(const char *name, size_t *count) {
    BalerStream stream;
    uint64_t size = 0;
    unsigned char *data = NULL;
    BalerStatus status = baler_stream_open(baler_raylib_loader_, name, &stream);
    if (status == BALER_OK) {
        baler_stream_size(stream, &size);
        data = baler_raylib_allocate_(size);
        status = baler_stream_read(stream, data, data ? (size_t)size : 0, count);
        baler_stream_close(stream);
    }
    if (status != BALER_OK) {
        TraceLog(LOG_WARNING, "BALER: %s", baler_last_error());
    }
    return data;
}

static inline unsigned char *baler_raylib_from_disk_(const char *name, size_t *count) {
    FILE *file = fopen(name, "rb");
    if (!file) {
        return NULL;
    }
    const long size = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : 0;
    unsigned char *data = baler_raylib_allocate_((uint64_t)size);
    rewind(file);
    *count = data ? fread(data, 1, (size_t)size, file) : 0;
    fclose(file);
    return data;
}

static inline unsigned char *baler_raylib_data_(const char *name, int *size) {
    bool is_asset;
    size_t count = 0;
    baler_contains(baler_raylib_loader_, name, &is_asset);
    unsigned char *data = is_asset ? baler_raylib_from_build_(name, &count) : baler_raylib_from_disk_(name, &count);
    *size = (int)count;
    if (count == 0) {
        TraceLog(LOG_WARNING, "FILEIO: [%s] Failed to read file", name);
        MemFree(data);
        return NULL;
    }
    return data;
}

static inline char *baler_raylib_text_(const char *name) {
    int size;
    char *text = (char *)baler_raylib_data_(name, &size);
#if defined(_WIN32) || defined(BALER_CRLF_TEXT)
    for (int from = 0, to = 0; text && from <= size; from++) {
        if (text[from] != '\r' || text[from + 1] != '\n') {
            text[to++] = text[from];
        }
    }
#endif
    return text;
}

// Sets raylib's callbacks for LoadFileData and LoadFileText. A name that no mounted build has, such as a saved game's,
// is read from the disk. A null loader takes the callbacks away.
static inline void baler_raylib_use(BalerLoader loader) {
    baler_raylib_loader_ = loader;
    SetLoadFileDataCallback(loader.id ? baler_raylib_data_ : NULL);
    SetLoadFileTextCallback(loader.id ? baler_raylib_text_ : NULL);
}

#endif  // BALER_RAYLIB_H
