// It is compiled with BALER_CRLF_TEXT, so that text mode is as on Windows.
#include <baler_istream.hpp>
#include <fstream>

#include "compare.hpp"

static std::string take(std::istream *file, Step step) {
    const std::ios::seekdir places[] = {std::ios::beg, std::ios::cur, std::ios::end};
    std::string bytes;
    switch (step.kind % 7) {
    case 0:
        bytes.resize(step.size);
        file->read(&bytes[0], std::streamsize(step.size));
        bytes.resize(size_t(file->gcount()));
        break;
    case 1: std::getline(*file, bytes); break;
    case 2: *file >> bytes; break;
    case 3: file->seekg(step.offset, places[step.whence]); break;
    case 4: bytes = std::to_string(file->peek()); break;
    case 5: file->peek() == EOF || file->unget(); break;
    default: bytes = std::to_string(file->get());
    }
    const int state = file->rdstate();
    file->clear();
    return "state " + std::to_string(state) + " at " + std::to_string(file->tellg()) + ": " + bytes;
}

// Each line is read twice, the second time from the position that tellg gave.
static std::string lines(std::istream &&file) {
    std::string all, line, again;
    for (std::streampos start = 0; std::getline(file, line); start = file.tellg()) {
        EXPECT(std::getline(file.seekg(start), again) && again == line);
        all += line + "|";
    }
    return all;
}

static std::string whole(std::istream &&file) { return std::string(std::istreambuf_iterator<char>(file), {}); }

static void test() {
    const baler::Loader loader = open_build("out"), damaged = open_build("damaged");
    for (const char *name : FILES) {
        std::ifstream theirs(loose(name), std::ios::binary | std::ios::ate);
        baler::IStream ours(loader, name, std::ios::binary | std::ios::ate);
        EXPECT(theirs && ours && ours.is_open() && theirs.tellg() == ours.tellg());
        compare_steps<std::istream *>(name, &theirs, &ours, take);
        ours.close();
        EXPECT(ours && !ours.is_open() && ours.get() == EOF);
    }
    expect_same("text", whole(std::ifstream("lf.txt")), whole(baler::IStream(loader, "text/crlf.txt")));
    expect_same("lines", lines(std::ifstream("lf.txt")), lines(baler::IStream(loader, "text/crlf.txt")));
    baler::IStream text(loader, "text/crlf.txt");
    EXPECT(text.get() == 'x' && text.peek() == '\n' && text.unget() && text.get() == 'x' && text.get() == '\n');

    baler::IStream absent(loader, "absent.txt"), file(damaged, "numbers.txt");
    EXPECT(absent.rdstate() == std::ios::failbit && !absent.is_open());
    EXPECT(file && file.get() == EOF && file.bad());
}

int main() { return run(test); }
