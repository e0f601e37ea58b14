// Runs the same calls on a library's own files and on an adapter's. `.ci/adapters` makes the folders that it names.
#ifndef COMPARE_HPP
#define COMPARE_HPP

#include <baler.hpp>
#include <cstdio>
#include <cstdlib>
#include <string>

#define EXPECT(condition) expect(static_cast<bool>(condition), #condition, __LINE__)

inline void expect(bool holds, const char *condition, int line) {
    if (!holds) {
        std::fprintf(stderr, "line %d: expected %s (Baler's last error: %s)\n", line, condition, baler_last_error());
        std::exit(EXIT_FAILURE);
    }
}

const char *const FILES[] = {
    "empty.txt", "one.txt", "text/crlf.txt", "text/deep/größe.txt", "numbers.txt", "noise.ogg"};

inline std::string loose(const std::string &name) { return "loose/" + name; }

inline baler::Loader open_build(const char *path) {
    baler::Loader loader;
    EXPECT(baler_open(path, nullptr, loader.out()) == BALER_OK);
    return loader;
}

inline void expect_same(const std::string &what, const std::string &theirs, const std::string &ours) {
    if (theirs != ours) {
        std::fprintf(stderr, "%s: the library gives `%.200s`, and the adapter `%.200s`\n", what.c_str(), theirs.c_str(),
                     ours.c_str());
        std::exit(EXIT_FAILURE);
    }
}

// One call's arguments. `kind` chooses the call.
struct Step {
    unsigned kind;
    size_t size;
    long offset;
    int whence;
};

// Takes both files through the same seeded steps. `take` makes a step's call, and describes all that came of it.
template <typename File, typename Take>
void compare_steps(const std::string &name, File theirs, File ours, Take take) {
    uint64_t state = 1;
    const auto below = [&state](uint64_t limit) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        return static_cast<long>((state >> 33) % limit);
    };
    const long scales[] = {2, 10, 300, 20000, 700000};
    for (int number = 0; number < 600; number++) {
        const long reach = scales[below(5)];
        const size_t size = size_t(below(scales[below(4)]));
        const Step step = {unsigned(below(840)), size, below(2 * reach) - reach, int(below(3))};
        expect_same(name + ", step " + std::to_string(number), take(theirs, step), take(ours, step));
    }
}

// Runs a test, and checks that it has released every handle.
inline int run(void (*test)()) {
    test();
    EXPECT(baler_live_handles() == 0);
    return EXIT_SUCCESS;
}

#endif  // COMPARE_HPP
