// It is compiled with BALER_CRLF_TEXT, so that text mode is as on Windows.
#include <baler_raylib.h>

#include "compare.hpp"

static std::string data(const std::string &name) {
    int size = -1;
    unsigned char *bytes = LoadFileData(name.c_str(), &size);
    const std::string result = std::to_string(size) + (bytes ? std::string(bytes, bytes + size) : "null");
    UnloadFileData(bytes);
    return result;
}

static std::string text(const std::string &name) {
    char *letters = LoadFileText(name.c_str());
    const std::string result = letters ? letters : "null";
    UnloadFileText(letters);
    return result;
}

static void expect_alike(std::string (*read)(const std::string &), const std::string &path, BalerLoader loader,
                         const std::string &name) {
    baler_raylib_use(BalerLoader{});
    const std::string theirs = read(path);
    baler_raylib_use(loader);
    expect_same(name, theirs, read(name));
}

static void test() {
    const baler::Loader loader = open_build("out"), damaged = open_build("damaged");
    SetTraceLogLevel(LOG_NONE);
    for (const char *name : FILES) {
        expect_alike(data, loose(name), loader, name);
    }
    for (const char *name : {"empty.txt", "numbers.txt", "absent.txt"}) {
        expect_alike(text, loose(name), loader, name);
    }
    expect_alike(text, "lf.txt", loader, "text/crlf.txt");
    // raylib makes such names for a model's textures.
    expect_alike(data, loose("one.txt"), loader, "./text/../one.txt");
    // No build has this file.
    expect_alike(data, "lf.txt", loader, "lf.txt");
    expect_alike(data, "absent.txt", damaged, "numbers.txt");
}

int main() { return run(test); }
