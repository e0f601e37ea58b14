// Reads an asset as a FILE:
//
//     FILE *map = baler_fopen(loader, "maps/one.txt", "r");
//
// On Linux, include this header first or define _GNU_SOURCE. Windows cannot read a FILE through callbacks, so there the
// asset is copied to a temporary file, which goes when it is closed.
#ifndef BALER_STDIO_H
#define BALER_STDIO_H

#if !defined(BALER_FUNOPEN) && (defined(__APPLE__) || defined(__ANDROID__) || defined(__FreeBSD__) || \
                                defined(__NetBSD__) || defined(__OpenBSD__))
#define BALER_FUNOPEN
#endif
#if !defined(BALER_FUNOPEN) && !defined(_WIN32) && !defined(_GNU_SOURCE)
#ifdef _FEATURES_H
#error "fopencookie is hidden: include baler_stdio.h before other headers, or define _GNU_SOURCE"
#endif
#define _GNU_SOURCE
#endif

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "baler.h"

// Sets errno after a failure.
static inline bool baler_stdio_check_(BalerStatus status) {
    if (status != BALER_OK) {
        errno = status == BALER_NOT_FOUND ? ENOENT : status == BALER_BAD_ARGUMENT ? EINVAL : EIO;
    }
    return status == BALER_OK;
}

#ifdef _WIN32

#include <fcntl.h>
#include <io.h>
#include <share.h>
#include <sys/stat.h>

static inline int baler_stdio_temporary_(void) {
    const int flags = _O_CREAT | _O_EXCL | _O_RDWR | _O_BINARY | _O_NOINHERIT | _O_TEMPORARY | _O_SHORT_LIVED;
    int file = -1;
    // Another thread or program may take a name first.
    for (int tries = 0; file < 0 && tries < 100; tries++) {
        wchar_t *path = _wtempnam(NULL, L"baler");
        if (path) {
            _wsopen_s(&file, path, flags, _SH_DENYRW, _S_IREAD | _S_IWRITE);
        }
        free(path);
    }
    return file;
}

static inline bool baler_stdio_copy_(BalerStream stream, int file) {
    char buffer[16384];
    size_t count;
    while (baler_stdio_check_(baler_stream_read(stream, buffer, sizeof buffer, &count))) {
        if (count == 0) {
            return _lseek(file, 0, SEEK_SET) == 0;
        }
        if (_write(file, buffer, (unsigned)count) != (int)count) {
            break;
        }
    }
    return false;
}

static inline FILE *baler_stdio_wrap_(BalerStream stream, const char *mode) {
    const int copy = baler_stdio_temporary_();
    const bool is_ready =
        copy >= 0 && baler_stdio_copy_(stream, copy) && _setmode(copy, strchr(mode, 'b') ? _O_BINARY : _O_TEXT) >= 0;
    FILE *file = is_ready ? _fdopen(copy, mode) : NULL;
    if (file) {
        baler_stream_close(stream);
    } else if (copy >= 0) {
        _close(copy);
    }
    return file;
}

#else

#include <sys/types.h>

static inline ssize_t baler_stdio_read_(void *stream, char *buffer, size_t size) {
    size_t count;
    return baler_stdio_check_(baler_stream_read(*(BalerStream *)stream, buffer, size, &count)) ? (ssize_t)count : -1;
}

static inline int64_t baler_stdio_seek_(void *stream, int64_t offset, int whence) {
    uint64_t position;
    const BalerStatus status = baler_stream_seek_from(*(BalerStream *)stream, offset, whence, &position);
    return baler_stdio_check_(status) ? (int64_t)position : -1;
}

static inline int baler_stdio_close_(void *stream) {
    const BalerStatus status = baler_stream_close(*(BalerStream *)stream);
    free(stream);
    return baler_stdio_check_(status) ? 0 : EOF;
}

#ifdef BALER_FUNOPEN

static inline int baler_funopen_read_(void *stream, char *buffer, int size) {
    return (int)baler_stdio_read_(stream, buffer, (size_t)size);
}

static inline off_t baler_funopen_seek_(void *stream, off_t offset, int whence) {
    return (off_t)baler_stdio_seek_(stream, offset, whence);
}

static inline FILE *baler_stdio_open_(BalerStream *stream) {
    return funopen(stream, baler_funopen_read_, NULL, baler_funopen_seek_, baler_stdio_close_);
}

#else

#ifdef __GLIBC__
typedef off64_t BalerCookieOffset;
#else
typedef off_t BalerCookieOffset;
#endif

static inline int baler_cookie_seek_(void *stream, BalerCookieOffset *offset, int whence) {
    *offset = baler_stdio_seek_(stream, *offset, whence);
    return *offset < 0 ? -1 : 0;
}

static inline FILE *baler_stdio_open_(BalerStream *stream) {
    const cookie_io_functions_t functions = {baler_stdio_read_, NULL, baler_cookie_seek_, baler_stdio_close_};
    return fopencookie(stream, "r", functions);
}

#endif  // BALER_FUNOPEN

static inline FILE *baler_stdio_wrap_(BalerStream stream, const char *mode) {
    BalerStream *cookie = (BalerStream *)malloc(sizeof *cookie);
    FILE *file = NULL;
    (void)mode;  // Text and binary are alike here.
    if (cookie) {
        *cookie = stream;
        file = baler_stdio_open_(cookie);
    }
    if (!file) {
        free(cookie);
    }
    return file;
}

#endif  // _WIN32

// Takes the place of fopen(name, mode). After a failure it returns null and sets errno. A mode that writes gives
// EROFS.
static inline FILE *baler_fopen(BalerLoader loader, const char *name, const char *mode) {
    BalerStream stream;
    if (!mode || mode[0] != 'r' || strchr(mode, '+')) {
        errno = EROFS;
        return NULL;
    }
    if (!baler_stdio_check_(baler_stream_open(loader, name, &stream))) {
        return NULL;
    }
    FILE *file = baler_stdio_wrap_(stream, mode);
    if (!file) {
        baler_stream_close(stream);
    }
    return file;
}

#endif  // BALER_STDIO_H
