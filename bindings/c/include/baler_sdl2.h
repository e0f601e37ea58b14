// Reads an asset as an SDL_RWops of SDL 2:
//
//     SDL_Surface *hero = IMG_Load_RW(baler_sdl_open(loader, "gfx/hero.png"), 1);
#ifndef BALER_SDL2_H
#define BALER_SDL2_H

#include <SDL.h>

#include "baler.h"

typedef struct BalerSdlFile {
    SDL_RWops operations;
    BalerStream stream;
} BalerSdlFile;

static inline BalerStream baler_sdl_stream_(SDL_RWops *file) { return ((BalerSdlFile *)file)->stream; }

static inline int baler_sdl_fail_(void) { return SDL_SetError("%s", baler_last_error()); }

static inline Sint64 SDLCALL baler_sdl_size_(SDL_RWops *file) {
    uint64_t size;
    return baler_stream_size(baler_sdl_stream_(file), &size) == BALER_OK ? (Sint64)size : baler_sdl_fail_();
}

static inline Sint64 SDLCALL baler_sdl_seek_(SDL_RWops *file, Sint64 offset, int whence) {
    uint64_t position;
    const BalerStatus status = baler_stream_seek_from(baler_sdl_stream_(file), offset, whence, &position);
    return status == BALER_OK ? (Sint64)position : baler_sdl_fail_();
}

static inline size_t SDLCALL baler_sdl_read_(SDL_RWops *file, void *buffer, size_t size, size_t count) {
    size_t bytes;
    if (size == 0) {
        return 0;
    }
    if (count > SIZE_MAX / size) {
        SDL_InvalidParamError("maxnum");
        return 0;
    }
    if (baler_stream_read(baler_sdl_stream_(file), buffer, size * count, &bytes) != BALER_OK) {
        baler_sdl_fail_();
    }
    return bytes / size;
}

static inline size_t SDLCALL baler_sdl_write_(SDL_RWops *file, const void *buffer, size_t size, size_t count) {
    (void)file, (void)buffer, (void)size, (void)count;
    SDL_SetError("an asset cannot be written");
    return 0;
}

static inline int SDLCALL baler_sdl_close_(SDL_RWops *file) {
    const BalerStatus status = baler_stream_close(baler_sdl_stream_(file));
    SDL_free(file);
    return status == BALER_OK ? 0 : baler_sdl_fail_();
}

// Takes the place of SDL_RWFromFile(name, "rb"). After a failure it returns null, and SDL_GetError() says why.
static inline SDL_RWops *baler_sdl_open(BalerLoader loader, const char *name) {
    BalerSdlFile *file = (BalerSdlFile *)SDL_calloc(1, sizeof *file);
    if (!file) {
        SDL_OutOfMemory();
        return NULL;
    }
    if (baler_stream_open(loader, name, &file->stream) != BALER_OK) {
        baler_sdl_fail_();
        SDL_free(file);
        return NULL;
    }
    file->operations.size = baler_sdl_size_;
    file->operations.seek = baler_sdl_seek_;
    file->operations.read = baler_sdl_read_;
    file->operations.write = baler_sdl_write_;
    file->operations.close = baler_sdl_close_;
    return &file->operations;
}

#endif  // BALER_SDL2_H
