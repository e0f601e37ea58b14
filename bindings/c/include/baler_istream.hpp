// Reads an asset as a std::istream, for C++11 and later:
//
//     baler::IStream map(loader, "maps/one.txt");
//     for (std::string line; std::getline(map, line);) parse(line);
#ifndef BALER_ISTREAM_HPP
#define BALER_ISTREAM_HPP

#include <algorithm>
#include <istream>
#include <string>

#include "baler.hpp"

namespace baler {

// Takes the place of std::ifstream. A failed open sets failbit and a failed read sets badbit, and baler_last_error()
// then says why.
class IStream : public std::istream {
public:
    IStream(BalerLoader loader, const std::string &name, openmode mode = in) : std::istream(nullptr), buffer_(*this) {
        rdbuf(&buffer_);
#if defined(_WIN32) || defined(BALER_CRLF_TEXT)
        buffer_.drops_cr = !(mode & binary);
#endif
        if (baler_stream_open(loader, name.c_str(), buffer_.stream.out()) != BALER_OK) {
            setstate(failbit);
        } else if (mode & ate) {
            seekg(0, end);
        }
    }

    bool is_open() const { return static_cast<bool>(buffer_.stream); }

    void close() {
        if (buffer_.pubseekpos(0) == pos_type(-1)) {
            setstate(failbit);
        }
        buffer_.stream.reset();
    }

private:
    // The get area is always a run of the asset's own bytes, so positions are exact in text mode too: it ends before
    // the CR of each CRLF, and the next one starts after it.
    class Buffer : public std::streambuf {
    public:
        explicit Buffer(std::istream &owner) : owner_(owner) { restart(0); }

        Stream stream;
        bool drops_cr = false;

    protected:
        int_type underflow() override {
            // A CR at the end of the block is read again, with the byte that follows it.
            const bool is_spent = gptr() == end_ || (drops_cr && gptr() + 1 == end_ && *gptr() == '\r');
            if (is_spent && !fill(position())) {
                return traits_type::eof();
            }
            char *first = gptr() + (drops_cr && end_ - gptr() > 1 && gptr()[0] == '\r' && gptr()[1] == '\n');
            setg(first, first, drops_cr ? std::find(first + 1, end_, '\r') : end_);
            return traits_type::to_int_type(*first);
        }

        int_type pbackfail(int_type wanted) override {
            if (gptr() == eback()) {
                const bool is_in_crlf = drops_cr && gptr() != block_ && gptr()[-1] == '\r';
                const uint64_t distance = is_in_crlf && gptr() != end_ && *gptr() == '\n' ? 2 : 1;
                if (position() < distance || !fill(position() - distance)) {
                    return traits_type::eof();
                }
                setg(block_, block_ + 1, block_ + 1);
            }
            gbump(-1);
            if (wanted != traits_type::eof()) {
                *gptr() = traits_type::to_char_type(wanted);
            }
            return traits_type::to_int_type(*gptr());
        }

        std::streamsize showmanyc() override {
            uint64_t size = 0;
            const bool is_known = stream && !drops_cr && baler_stream_size(stream, &size) == BALER_OK;
            return is_known && size > position() ? static_cast<std::streamsize>(size - position()) : 0;
        }

        pos_type seekoff(off_type offset, seekdir from, openmode) override {
            const int32_t whence = from == beg ? BALER_SEEK_SET : from == cur ? BALER_SEEK_CUR : BALER_SEEK_END;
            uint64_t target = position();
            if (!stream) {
                return pos_type(-1);
            }
            // tellg keeps the block.
            if (offset != 0 || from != cur) {
                if (baler_stream_seek(stream, target) != BALER_OK ||
                    baler_stream_seek_from(stream, offset, whence, &target) != BALER_OK) {
                    return pos_type(-1);
                }
                restart(target);
            }
            return pos_type(static_cast<off_type>(target));
        }

        pos_type seekpos(pos_type target, openmode mode) override { return seekoff(target, beg, mode); }

    private:
        uint64_t position() const { return start_ + static_cast<uint64_t>(gptr() - block_); }

        void restart(uint64_t start) {
            start_ = start;
            end_ = block_;
            setg(block_, block_, block_);
        }

        bool fill(uint64_t start) {
            size_t count = 0;
            restart(start);
            if (stream && (baler_stream_seek(stream, start) != BALER_OK ||
                           baler_stream_read(stream, block_, sizeof block_, &count) != BALER_OK)) {
                // A buffer's only other way to tell an error from the end is to throw, which many games turn off.
                owner_.setstate(badbit);
            }
            end_ += count;
            return count > 0;
        }

        std::istream &owner_;
        char block_[8192] = {};
        char *end_ = block_;
        uint64_t start_ = 0;
    };

    Buffer buffer_;
};

}  // namespace baler

#endif  // BALER_ISTREAM_HPP
