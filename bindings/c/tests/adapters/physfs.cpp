// The loose files are mounted at `theirs`, and a build at `ours`.
#include <baler_physfs.h>

#include "compare.hpp"

static std::string take(PHYSFS_File *file, Step step) {
    std::string bytes(step.size, '.');
    PHYSFS_sint64 result;
    switch (step.kind % 5) {
    case 0: result = PHYSFS_readBytes(file, &bytes[0], step.size); break;
    case 1: result = PHYSFS_seek(file, PHYSFS_uint64(step.offset)); break;
    case 2: result = PHYSFS_fileLength(file); break;
    case 3: result = PHYSFS_setBuffer(file, step.size); break;
    default: result = PHYSFS_writeBytes(file, "x", 1);
    }
    const char *end = PHYSFS_eof(file) ? ", end" : "";
    return std::to_string(result) + " at " + std::to_string(PHYSFS_tell(file)) + end + bytes;
}

static std::string content(const std::string &path) {
    PHYSFS_File *file = PHYSFS_openRead(path.c_str());
    if (!file) {
        return PHYSFS_getErrorByCode(PHYSFS_getLastErrorCode());
    }
    std::string bytes(size_t(PHYSFS_fileLength(file)), '.');
    const bool is_read = PHYSFS_readBytes(file, &bytes[0], bytes.size()) == PHYSFS_sint64(bytes.size());
    const PHYSFS_ErrorCode code = PHYSFS_getLastErrorCode();
    PHYSFS_close(file);
    return is_read ? bytes : PHYSFS_getErrorByCode(code);
}

// Describes a file, or a folder with all that is below it.
static std::string tree(const std::string &path) {
    PHYSFS_Stat stat;
    if (!PHYSFS_stat(path.c_str(), &stat)) {
        return PHYSFS_getErrorByCode(PHYSFS_getLastErrorCode());
    }
    std::string all = stat.filetype == PHYSFS_FILETYPE_REGULAR ? std::to_string(stat.filesize) + content(path) : "";
    char **names = PHYSFS_enumerateFiles(path.c_str());
    for (char **name = names; *name; name++) {
        all += std::string(*name) + "(" + tree(path + "/" + *name) + ")";
    }
    PHYSFS_freeList(names);
    return all;
}

static std::string stop_enumerating(const char *folder, PHYSFS_EnumerateCallbackResult answer) {
    struct Visits {
        PHYSFS_EnumerateCallbackResult answer;
        int count;
    } visits = {answer, 0};
    const auto visit = [](void *data, const char *, const char *) {
        static_cast<Visits *>(data)->count++;
        return static_cast<Visits *>(data)->answer;
    };
    const int code = PHYSFS_enumerate(folder, visit, &visits) ? PHYSFS_ERR_OK : PHYSFS_getLastErrorCode();
    return std::to_string(visits.count) + " visits, code " + std::to_string(code);
}

static void compare_and_unmount(const char *mount) {
    for (const std::string name : {"", "/text", "/text/", "/tex", "/text/absent.txt", "/one.txt"}) {
        expect_same(name, tree("theirs" + name), tree("ours" + name));
    }
    expect_same("absent", content("theirs/absent.txt"), content("ours/absent.txt"));
    for (const auto answer : {PHYSFS_ENUM_OK, PHYSFS_ENUM_STOP, PHYSFS_ENUM_ERROR}) {
        expect_same("enumerating", stop_enumerating("theirs/text", answer), stop_enumerating("ours/text", answer));
    }
    for (const std::string name : FILES) {
        PHYSFS_File *theirs = PHYSFS_openRead(("theirs/" + name).c_str());
        PHYSFS_File *ours = PHYSFS_openRead(("ours/" + name).c_str());
        EXPECT(theirs && ours);
        compare_steps(name, theirs, ours, take);
        EXPECT(PHYSFS_close(theirs) && PHYSFS_close(ours));
    }
    // PhysFS duplicates the zip's file for each member that it opens.
    EXPECT(PHYSFS_mountHandle(PHYSFS_openRead("ours/inner.zip"), "inner.zip", "inner", 1));
    expect_same("a zip in a build", tree("theirs/text"), tree("inner/text"));
    EXPECT(PHYSFS_unmount("inner.zip") && PHYSFS_getRealDir("ours/one.txt") == std::string(mount));
    EXPECT(PHYSFS_unmount(mount) && !PHYSFS_exists("ours/one.txt"));
}

static void test() {
    EXPECT(PHYSFS_init(nullptr) && PHYSFS_mount("loose", "theirs", 1));
    for (const char *path : {"out", "single.baler"}) {
        EXPECT(baler_physfs_mount(path, "ours", 1) && baler_physfs_mount(path, "ours", 1));
        compare_and_unmount(path);
    }
    EXPECT(!baler_physfs_mount("absent", "ours", 1) && !baler_physfs_mount_loader(BalerLoader{}, "null", "ours", 1));

    // The first install of the site's release.
    baler::Updater updater;
    baler::Update check, download;
    baler::Loader loader;
    BalerRelease release;
    EXPECT(baler_updater_new("site", "install", std::getenv("PUBLIC_KEY"), nullptr, updater.out()) == BALER_OK);
    EXPECT(baler_update_check(updater, nullptr, check.out()) == BALER_OK);
    EXPECT(baler_update_wait(check, &release) == BALER_OK);
    EXPECT(baler_update_download(check, download.out()) == BALER_OK);
    EXPECT(baler_update_wait(download, &release) == BALER_OK);
    EXPECT(baler_updater_open(updater, nullptr, loader.out()) == BALER_OK);
    EXPECT(baler_physfs_mount_loader(loader, "installed", "ours", 1));
    compare_and_unmount("installed");

    // A mount that lacks a name leaves it to the next.
    EXPECT(baler_physfs_mount("damaged", "theirs", 0) && content("theirs/one.txt") == "1");
    EXPECT(content("theirs/numbers.txt") == PHYSFS_getErrorByCode(PHYSFS_ERR_CORRUPT));
    EXPECT(PHYSFS_deinit());
}

int main() { return run(test); }
