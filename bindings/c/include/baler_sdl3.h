// Reads an asset as an SDL_IOStream of SDL 3:
//
//     SDL_Surface *hero = IMG_Load_IO(baler_sdl_open(loader, "gfx/hero.png"), true);
#ifndef BALER_SDL3_H
#define BALER_SDL3_H

#include <SDL3/SDL.h>

#include "baler.h"

static inline bool baler_sdl_check_(BalerStatus status) {
    return status == BALER_OK || SDL_SetError("%s", baler_last_error());
}

static inline Sint64 SDLCALL baler_sdl_size_(void *stream) {
    uint64_t size;
    return baler_sdl_check_(baler_stream_size(*(BalerStream *)stream, &size)) ? (Sint64)size : -1;
}

static inline Sint64 SDLCALL baler_sdl_seek_(void *stream, Sint64 offset, SDL_IOWhence whence) {
    uint64_t position;
    const BalerStatus status = baler_stream_seek_from(*(BalerStream *)stream, offset, (int32_t)whence, &position);
    return baler_sdl_check_(status) ? (Sint64)position : -1;
}

static inline size_t SDLCALL baler_sdl_read_(void *stream, void *buffer, size_t size, SDL_IOStatus *status) {
    size_t count;
    if (!baler_sdl_check_(baler_stream_read(*(BalerStream *)stream, buffer, size, &count))) {
        *status = SDL_IO_STATUS_ERROR;
    } else if (count < size) {
        *status = SDL_IO_STATUS_EOF;
    }
    return count;
}

static inline bool SDLCALL baler_sdl_close_(void *stream) {
    const BalerStatus status = baler_stream_close(*(BalerStream *)stream);
    SDL_free(stream);
    return baler_sdl_check_(status);
}

// Takes the place of SDL_IOFromFile(name, "rb"). After a failure it returns null, and SDL_GetError() says why.
static inline SDL_IOStream *baler_sdl_open(BalerLoader loader, const char *name) {
    BalerStream *stream = (BalerStream *)SDL_malloc(sizeof *stream);
    if (!stream || !baler_sdl_check_(baler_stream_open(loader, name, stream))) {
        SDL_free(stream);
        return NULL;
    }
    SDL_IOStreamInterface functions;
    SDL_INIT_INTERFACE(&functions);
    functions.size = baler_sdl_size_;
    functions.seek = baler_sdl_seek_;
    functions.read = baler_sdl_read_;
    functions.close = baler_sdl_close_;
    SDL_IOStream *file = SDL_OpenIO(&functions, stream);
    if (!file) {
        baler_sdl_close_(stream);
    }
    return file;
}

#endif  // BALER_SDL3_H
