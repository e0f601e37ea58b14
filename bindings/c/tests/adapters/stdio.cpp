#include <baler_stdio.h>

#include "compare.hpp"

static std::string take(FILE *file, Step step) {
    std::string bytes(step.size + 2, '.');
    long result = 0;
    switch (step.kind % 7) {
    case 0: result = long(fread(&bytes[0], 1, step.size, file)); break;
    case 1: result = fgets(&bytes[0], int(bytes.size()), file) != nullptr; break;
    case 2: result = fseek(file, step.offset, step.whence) == 0 ? 0 : errno; break;
    case 3: result = ungetc(fgetc(file), file); break;
    case 4: bytes += std::to_string(fscanf(file, "%9ld", &result)); break;
    case 5: result = fputc('x', file); break;
    default: clearerr(file);
    }
    const std::string flags = std::string(feof(file) ? ", end" : "") + (ferror(file) ? ", error" : "");
    return std::to_string(result) + " at " + std::to_string(ftell(file)) + flags + bytes;
}

static void test() {
    const baler::Loader loader = open_build("out"), damaged = open_build("damaged");
    for (const char *name : FILES) {
        for (const char *mode : {"r", "rb"}) {
            FILE *theirs = fopen(loose(name).c_str(), mode), *ours = baler_fopen(loader, name, mode);
            EXPECT(theirs && ours);
            compare_steps(name, theirs, ours, take);
            fclose(theirs);
            EXPECT(fclose(ours) == 0);
        }
    }
    EXPECT(!baler_fopen(loader, "absent.txt", "r") && errno == ENOENT);
    for (const char *mode : {"w", "a", "rb+"}) {
        EXPECT(!baler_fopen(loader, "one.txt", mode) && errno == EROFS);
    }

    FILE *file = baler_fopen(damaged, "numbers.txt", "r");
    EXPECT(file && fgetc(file) == EOF && errno == EIO && ferror(file) && !feof(file));
    fclose(file);
}

int main() { return run(test); }
