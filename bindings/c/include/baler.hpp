// Owners for Baler's C handles, for C++11 and later. They throw nothing, and pass for the handle in any call:
//
//     baler::Asset level;
//     if (baler_load(loader, "levels/one.tmx", level.out()) != BALER_OK) std::puts(baler_last_error());
#ifndef BALER_HPP
#define BALER_HPP

#include "baler.h"

namespace baler {

// Releases its handle when it goes. It moves, and does not copy.
template <typename Handle, BalerStatus (*Release)(Handle)>
class Owner {
public:
    Owner() noexcept = default;
    explicit Owner(Handle handle) noexcept : handle_(handle) {}
    Owner(Owner &&other) noexcept : handle_(other.release()) {}
    Owner(const Owner &) = delete;
    Owner &operator=(const Owner &) = delete;
    ~Owner() { reset(); }

    Owner &operator=(Owner &&other) noexcept {
        reset(other.release());
        return *this;
    }

    operator Handle() const noexcept { return handle_; }
    explicit operator bool() const noexcept { return handle_.id != 0; }

    // Releases what it has, and gives the place for a function's result.
    Handle *out() noexcept {
        reset();
        return &handle_;
    }

    // Gives up the handle without releasing it.
    Handle release() noexcept {
        const Handle handle = handle_;
        handle_ = Handle{};
        return handle;
    }

    void reset(Handle handle = Handle{}) noexcept {
        if (handle_.id != 0) {
            Release(handle_);
        }
        handle_ = handle;
    }

private:
    Handle handle_{};
};

using Asset = Owner<BalerAsset, baler_asset_release>;
using Group = Owner<BalerGroup, baler_group_release>;
using Info = Owner<BalerInfo, baler_info_release>;
using Levels = Owner<BalerLevels, baler_levels_release>;
using Loader = Owner<BalerLoader, baler_close>;
using Names = Owner<BalerNames, baler_names_release>;
using Pools = Owner<BalerPools, baler_pools_release>;
using Request = Owner<BalerRequest, baler_request_release>;
using Stream = Owner<BalerStream, baler_stream_close>;
using Update = Owner<BalerUpdate, baler_update_release>;
using Updater = Owner<BalerUpdater, baler_updater_release>;

}  // namespace baler

#endif  // BALER_HPP
