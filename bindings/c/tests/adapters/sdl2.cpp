#include <baler_sdl2.h>

#include "compare.hpp"

static std::string take(SDL_RWops *file, Step step) {
    std::string bytes(step.size * 3, '.');
    Sint64 result;
    switch (step.kind % 5) {
    case 0: result = SDL_RWread(file, &bytes[0], 1, step.size); break;
    case 1: result = SDL_RWread(file, &bytes[0], step.size, 3); break;
    case 2: result = SDL_RWseek(file, step.offset, step.whence); break;
    case 3: result = SDL_RWsize(file); break;
    default: result = SDL_RWwrite(file, "x", 1, 1);
    }
    return std::to_string(result) + " at " + std::to_string(SDL_RWtell(file)) + bytes;
}

static void test() {
    const baler::Loader loader = open_build("out"), damaged = open_build("damaged");
    for (const char *name : FILES) {
        SDL_RWops *theirs = SDL_RWFromFile(loose(name).c_str(), "rb"), *ours = baler_sdl_open(loader, name);
        EXPECT(theirs && ours);
        compare_steps(name, theirs, ours, take);
        EXPECT(SDL_RWclose(theirs) == 0 && SDL_RWclose(ours) == 0);
    }
    EXPECT(!baler_sdl_open(loader, "absent.png") && SDL_strstr(SDL_GetError(), "absent.png"));

    char byte;
    SDL_RWops *file = baler_sdl_open(damaged, "numbers.txt");
    EXPECT(file && SDL_RWread(file, &byte, 1, 1) == 0 && SDL_strstr(SDL_GetError(), "damaged:"));
    SDL_RWclose(file);
    SDL_Quit();
}

int main() { return run(test); }
