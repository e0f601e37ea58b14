#include <baler_sdl3.h>

#include "compare.hpp"

static std::string take(SDL_IOStream *file, Step step) {
    std::string bytes(step.size + 1, '.');
    Sint64 result;
    switch (step.kind % 3) {
    case 0:
        result = SDL_ReadIO(file, &bytes[0], bytes.size());
        bytes.insert(0, result == 0 ? ", status " + std::to_string(SDL_GetIOStatus(file)) : "");
        break;
    case 1: result = SDL_SeekIO(file, step.offset, SDL_IOWhence(step.whence)); break;
    default: result = SDL_GetIOSize(file);
    }
    return std::to_string(result) + " at " + std::to_string(SDL_TellIO(file)) + bytes;
}

static std::string load_and_close(SDL_IOStream *file) {
    size_t size;
    EXPECT(SDL_WriteIO(file, "x", 1) == 0 && SDL_SeekIO(file, 0, SDL_IO_SEEK_SET) == 0);
    char *data = static_cast<char *>(SDL_LoadFile_IO(file, &size, true));
    EXPECT(data);
    const std::string bytes(data, size);
    SDL_free(data);
    return bytes;
}

static void test() {
    const baler::Loader loader = open_build("out"), damaged = open_build("damaged");
    for (const char *name : FILES) {
        SDL_IOStream *theirs = SDL_IOFromFile(loose(name).c_str(), "rb"), *ours = baler_sdl_open(loader, name);
        EXPECT(theirs && ours);
        compare_steps(name, theirs, ours, take);
        expect_same(name, load_and_close(theirs), load_and_close(ours));
    }
    EXPECT(!baler_sdl_open(loader, "absent.png") && SDL_strstr(SDL_GetError(), "absent.png"));

    Uint8 byte;
    SDL_IOStream *file = baler_sdl_open(damaged, "numbers.txt");
    EXPECT(file && !SDL_ReadU8(file, &byte) && SDL_GetIOStatus(file) == SDL_IO_STATUS_ERROR);
    EXPECT(SDL_strstr(SDL_GetError(), "damaged:") && SDL_CloseIO(file));
    SDL_Quit();
}

int main() { return run(test); }
