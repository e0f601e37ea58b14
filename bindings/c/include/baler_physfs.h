// An archiver for PhysFS 3, which mounts a build as PHYSFS_mount does a zip. After PHYSFS_init:
//
//     baler_physfs_mount("out", NULL, 1);
#ifndef BALER_PHYSFS_H
#define BALER_PHYSFS_H

#include <physfs.h>
#include <stdlib.h>
#include <string.h>

#include "baler.h"

// PhysFS shows an archiver only files, never a folder or a loader. So a loader is mounted as an empty file of this
// type. PHYSFS_mountMemory would not do, since PhysFS 3.0.2 never frees what it mounts.
typedef struct BalerPhysfsArchive {
    PHYSFS_Io io;
    BalerLoader loader;
    bool owns_loader;
    // The call that mounts it, and PhysFS if that has opened it.
    int users;
} BalerPhysfsArchive;

// Its name follows it in memory, for `duplicate`.
typedef struct BalerPhysfsFile {
    PHYSFS_Io io;
    BalerLoader loader;
    BalerStream stream;
} BalerPhysfsFile;

static inline int baler_physfs_fail_(PHYSFS_ErrorCode code) {
    PHYSFS_setErrorCode(code);
    return 0;
}

static inline int baler_physfs_check_(BalerStatus status) {
    switch (status) {
    case BALER_OK: return 1;
    case BALER_BAD_ARGUMENT:
    case BALER_BAD_HANDLE: return baler_physfs_fail_(PHYSFS_ERR_INVALID_ARGUMENT);
    case BALER_NOT_FOUND: return baler_physfs_fail_(PHYSFS_ERR_NOT_FOUND);
    case BALER_DAMAGED: return baler_physfs_fail_(PHYSFS_ERR_CORRUPT);
    case BALER_TOO_NEW: return baler_physfs_fail_(PHYSFS_ERR_UNSUPPORTED);
    case BALER_NEEDS_KEY: return baler_physfs_fail_(PHYSFS_ERR_BAD_PASSWORD);
    default: return baler_physfs_fail_(PHYSFS_ERR_IO);
    }
}

static inline BalerStream baler_physfs_stream_(PHYSFS_Io *io) { return ((BalerPhysfsFile *)io)->stream; }

static inline PHYSFS_sint64 baler_physfs_read_(PHYSFS_Io *io, void *buffer, PHYSFS_uint64 size) {
    size_t count;
    const BalerStatus status = baler_stream_read(baler_physfs_stream_(io), buffer, (size_t)size, &count);
    return baler_physfs_check_(status) ? (PHYSFS_sint64)count : -1;
}

static inline PHYSFS_sint64 baler_physfs_write_(PHYSFS_Io *io, const void *buffer, PHYSFS_uint64 size) {
    (void)io, (void)buffer, (void)size;
    PHYSFS_setErrorCode(PHYSFS_ERR_READ_ONLY);
    return -1;
}

static inline int baler_physfs_seek_(PHYSFS_Io *io, PHYSFS_uint64 offset) {
    uint64_t position;
    return baler_physfs_check_(
        baler_stream_seek_from(baler_physfs_stream_(io), (int64_t)offset, BALER_SEEK_SET, &position));
}

static inline PHYSFS_sint64 baler_physfs_tell_(PHYSFS_Io *io) {
    uint64_t position;
    return baler_physfs_check_(baler_stream_tell(baler_physfs_stream_(io), &position)) ? (PHYSFS_sint64)position : -1;
}

static inline PHYSFS_sint64 baler_physfs_length_(PHYSFS_Io *io) {
    uint64_t size;
    return baler_physfs_check_(baler_stream_size(baler_physfs_stream_(io), &size)) ? (PHYSFS_sint64)size : -1;
}

static inline int baler_physfs_flush_(PHYSFS_Io *io) {
    (void)io;
    return 1;
}

static inline void baler_physfs_destroy_(PHYSFS_Io *io) {
    baler_stream_close(baler_physfs_stream_(io));
    free(io);
}

static inline PHYSFS_Io *baler_physfs_file_(BalerLoader loader, const char *name);

static inline PHYSFS_Io *baler_physfs_duplicate_(PHYSFS_Io *io) {
    const BalerPhysfsFile *file = (BalerPhysfsFile *)io;
    return baler_physfs_file_(file->loader, (const char *)(file + 1));
}

static inline PHYSFS_Io *baler_physfs_file_(BalerLoader loader, const char *name) {
    const PHYSFS_Io io = {0, NULL, baler_physfs_read_, baler_physfs_write_, baler_physfs_seek_, baler_physfs_tell_,
                          baler_physfs_length_, baler_physfs_duplicate_, baler_physfs_flush_, baler_physfs_destroy_};
    const size_t name_size = strlen(name) + 1;
    BalerPhysfsFile *file = (BalerPhysfsFile *)malloc(sizeof *file + name_size);
    if (!baler_physfs_check_(file ? baler_stream_open(loader, name, &file->stream) : BALER_TOO_LARGE)) {
        free(file);
        return NULL;
    }
    file->io = io;
    file->loader = loader;
    memcpy(file + 1, name, name_size);
    return (PHYSFS_Io *)file;
}

static inline BalerLoader baler_physfs_loader_(void *archive) { return ((BalerPhysfsArchive *)archive)->loader; }

static inline bool baler_physfs_is_exact_(BalerLoader loader, const char *name) {
    BalerNames names;
    const char *path;
    if (baler_path_of(loader, name, &names) != BALER_OK) {
        return false;
    }
    const bool is_exact = baler_names_get(names, 0, &path) == BALER_OK && strcmp(path, name) == 0;
    baler_names_release(names);
    return is_exact;
}

// A file's exact path wins, then a folder, and then an address or another spelling of a file. PhysFS asks every mount
// for every name, so an absent name must not be a failure in Baler's log.
static inline int baler_physfs_stat_(void *archive, const char *name, PHYSFS_Stat *stat) {
    const BalerLoader loader = baler_physfs_loader_(archive);
    bool is_asset, is_folder = false;
    uint64_t size = 0;
    stat->modtime = stat->createtime = stat->accesstime = -1;
    stat->readonly = 1;
    stat->filetype = PHYSFS_FILETYPE_OTHER;
    if (!baler_physfs_check_(baler_contains(loader, name, &is_asset))) {
        return 0;
    }
    if (!is_asset || !baler_physfs_is_exact_(loader, name)) {
        baler_is_folder(loader, name, &is_folder);
    }
    if (!is_folder && !baler_physfs_check_(is_asset ? baler_size_of(loader, name, &size) : BALER_NOT_FOUND)) {
        return 0;
    }
    stat->filetype = is_folder ? PHYSFS_FILETYPE_DIRECTORY : PHYSFS_FILETYPE_REGULAR;
    stat->filesize = (PHYSFS_sint64)size;
    return 1;
}

static inline PHYSFS_Io *baler_physfs_open_read_(void *archive, const char *name) {
    PHYSFS_Stat stat;
    if (!baler_physfs_stat_(archive, name, &stat)) {
        return NULL;
    }
    if (stat.filetype != PHYSFS_FILETYPE_REGULAR) {
        PHYSFS_setErrorCode(PHYSFS_ERR_NOT_A_FILE);
        return NULL;
    }
    return baler_physfs_file_(baler_physfs_loader_(archive), name);
}

static inline PHYSFS_EnumerateCallbackResult baler_physfs_enumerate_(void *archive, const char *folder,
                                                                     PHYSFS_EnumerateCallback callback,
                                                                     const char *asked_for, void *data) {
    PHYSFS_EnumerateCallbackResult result = PHYSFS_ENUM_OK;
    BalerNames names;
    size_t count;
    if (!baler_physfs_check_(baler_children(baler_physfs_loader_(archive), folder, &names))) {
        return PHYSFS_ENUM_ERROR;
    }
    baler_names_count(names, &count);
    for (size_t index = 0; index < count && result == PHYSFS_ENUM_OK; index++) {
        const char *name;
        baler_names_get(names, index, &name);
        result = callback(data, asked_for, name);
    }
    baler_names_release(names);
    if (result == PHYSFS_ENUM_ERROR) {
        PHYSFS_setErrorCode(PHYSFS_ERR_APP_CALLBACK);
    }
    return result;
}

static inline int baler_physfs_change_(void *archive, const char *name) {
    (void)archive, (void)name;
    return baler_physfs_fail_(PHYSFS_ERR_READ_ONLY);
}

static inline PHYSFS_Io *baler_physfs_open_write_(void *archive, const char *name) {
    baler_physfs_change_(archive, name);
    return NULL;
}

// The version's address marks the file, since it is the same in every source file that includes this header.
static inline void *baler_physfs_mark_(void) { return (void *)(uintptr_t)baler_version(); }

static inline void *baler_physfs_open_archive_(PHYSFS_Io *io, const char *name, int for_writing, int *claimed) {
    (void)name;
    if (for_writing || io->opaque != baler_physfs_mark_()) {
        PHYSFS_setErrorCode(PHYSFS_ERR_UNSUPPORTED);
        return NULL;
    }
    *claimed = 1;
    ((BalerPhysfsArchive *)io)->users++;
    return io;
}

static inline void baler_physfs_close_archive_(void *opaque) {
    BalerPhysfsArchive *archive = (BalerPhysfsArchive *)opaque;
    if (--archive->users == 0) {
        if (archive->owns_loader) {
            baler_close(archive->loader);
        }
        free(archive);
    }
}

static inline PHYSFS_sint64 baler_physfs_read_nothing_(PHYSFS_Io *io, void *buffer, PHYSFS_uint64 size) {
    (void)io, (void)buffer, (void)size;
    return 0;
}

static inline int baler_physfs_seek_nowhere_(PHYSFS_Io *io, PHYSFS_uint64 offset) {
    (void)io;
    return offset == 0 || baler_physfs_fail_(PHYSFS_ERR_PAST_EOF);
}

static inline PHYSFS_sint64 baler_physfs_zero_(PHYSFS_Io *io) {
    (void)io;
    return 0;
}

static inline PHYSFS_Io *baler_physfs_same_(PHYSFS_Io *io) { return io; }

static inline void baler_physfs_keep_(PHYSFS_Io *io) { (void)io; }

// PHYSFS_deinit forgets the archiver, so each mount registers it.
static inline int baler_physfs_register_(void) {
    const PHYSFS_Archiver archiver = {0, {"BALER", "Baler build", "Baler's authors", "", 0},
                                      baler_physfs_open_archive_, baler_physfs_enumerate_, baler_physfs_open_read_,
                                      baler_physfs_open_write_, baler_physfs_open_write_, baler_physfs_change_,
                                      baler_physfs_change_, baler_physfs_stat_, baler_physfs_close_archive_};
    return PHYSFS_registerArchiver(&archiver) || PHYSFS_getLastErrorCode() == PHYSFS_ERR_DUPLICATE;
}

static inline int baler_physfs_mount_(BalerLoader loader, bool is_owned, const char *name, const char *mount_point,
                                      int append) {
    const PHYSFS_Io io = {0, baler_physfs_mark_(), baler_physfs_read_nothing_, baler_physfs_write_,
                          baler_physfs_seek_nowhere_, baler_physfs_zero_, baler_physfs_zero_, baler_physfs_same_,
                          baler_physfs_flush_, baler_physfs_keep_};
    const BalerPhysfsArchive value = {io, loader, is_owned, 1};
    BalerPhysfsArchive *archive = (BalerPhysfsArchive *)malloc(sizeof *archive);
    if (!archive) {
        if (is_owned) {
            baler_close(loader);
        }
        return baler_physfs_fail_(PHYSFS_ERR_OUT_OF_MEMORY);
    }
    *archive = value;
    const int is_mounted = baler_physfs_register_() && PHYSFS_mountIo(&archive->io, name, mount_point, append);
    baler_physfs_close_archive_(archive);
    return is_mounted;
}

// Mounts all that a loader has, such as one that an updater opened, and follows its later mounts and switches.
// `name` is what PHYSFS_unmount takes and PHYSFS_getRealDir gives. The game closes the loader after unmounting it.
static inline int baler_physfs_mount_loader(BalerLoader loader, const char *name, const char *mount_point, int append) {
    BalerMount base;
    return baler_physfs_check_(baler_base_mount(loader, &base)) &&
           baler_physfs_mount_(loader, false, name, mount_point, append);
}

// Takes the place of PHYSFS_mount, for an output folder or a single-file build. PHYSFS_unmount(path) closes it.
static inline int baler_physfs_mount(const char *path, const char *mount_point, int append) {
    BalerLoader loader;
    return baler_physfs_check_(baler_open(path, NULL, &loader)) &&
           baler_physfs_mount_(loader, true, path, mount_point, append);
}

#endif  // BALER_PHYSFS_H
