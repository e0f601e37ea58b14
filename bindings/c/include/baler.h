// Baler's loader for C and C++. cbindgen writes this file from the Rust source; do not edit it.
//
// - A function that can fail returns a BalerStatus, and baler_last_error() then says why. On failure it sets its result
//   to zero, so a handle is then null.
// - A handle is a number in a struct, passed by value. Zero is null. A null, released or mistyped handle gives
//   BALER_BAD_HANDLE. Release each handle once, in any order.
// - Strings are UTF-8 and end in a zero byte, paths on Windows too. No argument is kept after its call returns,
//   except a callback and its data.
// - A pointer argument must be valid for its type and count. Null gives BALER_BAD_ARGUMENT unless it is allowed.
// - Any thread may call any function with any handle.
// - A callback must return: it must not throw or call longjmp.

#ifndef BALER_H
#define BALER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A flag for an updater: its options have `authorize` and `authorize_data`.
#define BALER_AUTHORIZE 64

// A flag: start no threads. baler_work and baler_request_wait then do the background work.
#define BALER_NO_THREADS 1

// A flag: do not check content against its hash as it is read.
#define BALER_NO_VERIFY 2

// A flag for a loader or an updater: its options have `content_keys`.
#define BALER_CONTENT_KEYS 32

// A flag for a pool: cull its dormant objects, as `cull_above` and `cull_delay` say.
#define BALER_CULL 1024

// Seek from the start. The three have the values of SEEK_SET, SEEK_CUR and SEEK_END.
#define BALER_SEEK_SET 0

// Seek from the current position.
#define BALER_SEEK_CUR 1

// Seek from the end.
#define BALER_SEEK_END 2

// A flag for an updater: its options have `transport`.
#define BALER_TRANSPORT 512

// A flag for an updater: download a bundle that was not selected when it is first loaded.
#define BALER_FETCH_ON_DEMAND 4

// A flag for an updater: its options have the fields `game` and `target`.
#define BALER_GAME_NAMES 128

// A flag for an updater: its options have `shipped_offset` and `shipped_size`.
#define BALER_SHIPPED_AT 256

// A flag for a check: first read every installed byte, and count what is damaged as absent.
#define BALER_REPAIR 8

// A flag for a check: forget the selections of earlier ones.
#define BALER_SELECT_ONLY 16

// How a call ended. Later releases may add failures.
enum BalerStatus
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // It succeeded.
  BALER_OK = 0,
  // The work is still under way.
  BALER_PENDING = 1,
  // A handle is null, released, or of another type.
  BALER_BAD_HANDLE = 2,
  // A pointer is null, a string is not UTF-8, or a value is out of range.
  BALER_BAD_ARGUMENT = 3,
  // There is no such asset, label, folder, bundle, pool or level, no variant fits, or a site lacks a file.
  BALER_NOT_FOUND = 4,
  // The asset refers to a name that no mounted build has.
  BALER_MISSING_DEPENDENCY = 5,
  // A file is absent, or cannot be read or written.
  BALER_IO = 6,
  // A file is truncated or altered, or is not Baler's; or a level table has faults.
  BALER_DAMAGED = 7,
  // A later release of Baler wrote the file.
  BALER_TOO_NEW = 8,
  // It is past a limit, or there is no memory for it.
  BALER_TOO_LARGE = 9,
  // It was cancelled, or its loader was closed.
  BALER_CANCELLED = 10,
  // A fault in Baler itself, such as a panic, or a failure that has no code of its own.
  BALER_INTERNAL = 11,
  // No host of the site answered in time. It is worth trying later.
  BALER_UNREACHABLE = 12,
  // The release is not signed by a trusted key, or is another channel's.
  BALER_UNTRUSTED = 13,
  // The release is older than one that was installed, or has expired.
  BALER_OUTDATED = 14,
  // The disk is full.
  BALER_DISK_FULL = 15,
  // There is no release that this game can run, and no build shipped with it.
  BALER_NOT_INSTALLED = 16,
  // The build or release is encrypted, and its key was not among those given.
  BALER_NEEDS_KEY = 17,
  // The call was made from a callback that may not make it. It did nothing.
  BALER_IN_CALLBACK = 18,
  // A pool has as many active objects of the prefab as it may.
  BALER_EXHAUSTED = 19,
  // The game's `create` returned null.
  BALER_CREATE_FAILED = 20,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum BalerStatus BalerStatus;
#else
typedef int32_t BalerStatus;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a level manager is doing.
enum BalerPhase
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // No switch is under way or waiting.
  BALER_PHASE_IDLE = 0,
  // A switch starts at the next update.
  BALER_PHASE_WAITING = 1,
  // The transition covers the old level.
  BALER_PHASE_OUT = 2,
  // The new level's assets are loading.
  BALER_PHASE_LOADING = 3,
  // The transition uncovers the new level, or the old one if loading failed.
  BALER_PHASE_IN = 4,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum BalerPhase BalerPhase;
#else
typedef int32_t BalerPhase;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a channel holds for this install.
enum BalerOffer
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The release is installed, with all that is selected.
  BALER_UP_TO_DATE = 0,
  // There is something to download.
  BALER_AVAILABLE = 1,
  // The release needs a newer game. The installed one stays.
  BALER_NEEDS_NEWER_GAME = 2,
  // The release is installed but was abandoned, so the game stays on an earlier one. Only a game that opens on trial
  // or abandons releases gets this.
  BALER_ABANDONED = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum BalerOffer BalerOffer;
#else
typedef int32_t BalerOffer;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Loads assets from one or more builds. Release it with baler_close.
typedef struct BalerLoader {
  // Opaque. Zero is null.
  uint64_t id;
} BalerLoader;

// A loaded asset, which keeps itself and all that it needs in memory. Release it with baler_asset_release.
typedef struct BalerAsset {
  // Opaque. Zero is null.
  uint64_t id;
} BalerAsset;

// Several loaded assets. Release them with baler_group_release.
typedef struct BalerGroup {
  // Opaque. Zero is null.
  uint64_t id;
} BalerGroup;

// An asset's content.
typedef struct BalerBytes {
  // The first byte, at no particular alignment. No zero byte follows the last.
  const uint8_t *data;
  // How many there are.
  size_t size;
} BalerBytes;

// A list of strings. Release it with baler_names_release.
typedef struct BalerNames {
  // Opaque. Zero is null.
  uint64_t id;
} BalerNames;

// Gives the credentials for a request, as lines: `Name: value` adds a header, and a URL replaces the request's. Null
// fails the request. `was_refused` says that the host has answered 401 or 403, so a token should be renewed.
// It is called on several threads at once. The text is copied before that thread calls it again.
typedef const char *(*BalerAuthorize)(void *data, const char *url, bool was_refused);

// Keeps one level current, and switches to others without blocking. Release it with baler_levels_release.
typedef struct BalerLevels {
  // Opaque. Zero is null.
  uint64_t id;
} BalerLevels;

// Hears of a level, on the thread that called the manager. It may ask about that level with baler_level_ functions,
// and ask for switches. The manager's other functions give BALER_IN_CALLBACK.
typedef void (*BalerLevelCallback)(void *data, struct BalerLevels levels, const char *name);

// How the game builds its levels and takes them down. Either function may be null.
typedef struct BalerLevelHost {
  // Zero.
  uint32_t flags;
  // What each function is given. It must last until the manager is released.
  void *data;
  // Builds a level, whose assets are resident.
  BalerLevelCallback on_enter;
  // Takes a level down, while its assets and pools are still there.
  BalerLevelCallback on_exit;
} BalerLevelHost;

// Named pools of the game's objects. Release it with baler_pools_release.
typedef struct BalerPools {
  // Opaque. Zero is null.
  uint64_t id;
} BalerPools;

// A pool's limits. Zero is no limit, so start from `{0}`. All but `dormant_capacity` count each prefab by itself.
typedef struct BalerPoolOptions {
  // BALER_CULL, or zero.
  uint32_t flags;
  // A spawn gives BALER_EXHAUSTED while this many are active.
  uint32_t max_active;
  // A warm-up creates at most this many in each update.
  uint32_t warm_per_update;
  // After each despawn, the pool keeps at most this many dormant.
  uint32_t dormant_capacity;
  // With BALER_CULL: while more than this many are dormant, a pass after each `cull_delay` destroys some.
  uint32_t cull_above;
  // With BALER_CULL: the most that one pass destroys. The default is 4.
  uint32_t cull_per_pass;
  // With BALER_CULL: the seconds between passes.
  double cull_delay;
} BalerPoolOptions;

// A loader's settings. Zero is each one's default, so start from `{0}`.
typedef struct BalerOptions {
  // BALER_NO_THREADS, BALER_NO_VERIFY and BALER_CONTENT_KEYS, or zero. A later release's new fields will each have a flag.
  uint32_t flags;
  // How many workers serve background requests. The default is 2 to 4.
  uint32_t threads;
  // Released assets stay in memory while all assets together fit in this many bytes.
  uint64_t memory_budget;
  // The largest asset to load whole. The default is 2 GiB; streams have no limit.
  uint64_t max_asset_size;
  // With BALER_CONTENT_KEYS: the texts of the keys of all builds that it will open or mount, parted by spaces.
  const char *content_keys;
} BalerOptions;

// What a loader holds.
typedef struct BalerUsage {
  // How many assets are resident.
  uint64_t assets;
  // How many bundles are open.
  uint64_t bundles;
  // The size of the assets that are held or needed.
  uint64_t held_bytes;
  // The size of the assets that only the memory budget keeps.
  uint64_t cached_bytes;
} BalerUsage;

// Receives a failure on the thread whose call failed, before that call returns. The message lasts until it returns.
typedef void (*BalerLog)(void *data, BalerStatus status, const char *message);

// One build of one loader. It needs no release: it ends with baler_unmount or with its loader.
typedef struct BalerMount {
  // Opaque. Zero is null.
  uint64_t id;
} BalerMount;

// One spawn of an object. It needs no release. From the despawn on it gives BALER_BAD_HANDLE, even if the object is
// spawned again.
typedef struct BalerInstance {
  // Its manager.
  struct BalerPools pools;
  // Opaque. Zero is null.
  uint64_t id;
} BalerInstance;

// How to make and reuse the game's objects. The functions run on the thread that called the manager. All but `create`
// may be null.
//
// `on_spawn` and `on_despawn` may call baler_pool_spawn, baler_instance_despawn and baler_instance_discard, which take
// effect in order once the callback has returned. Any other call to the same manager gives BALER_IN_CALLBACK.
typedef struct BalerPrefab {
  // Zero.
  uint32_t flags;
  // What each function is given. It must last until the manager is released.
  void *data;
  // Makes a dormant object, or returns null. The manager releases `asset`, after the object has been destroyed.
  void *(*create)(void *data, struct BalerAsset asset);
  // Resets a fresh or reused object and shows it. `args` lasts until it returns.
  void (*on_spawn)(void *data, void *object, struct BalerInstance instance, const void *args);
  // Hides and parks an object. `instance` is already stale.
  void (*on_despawn)(void *data, void *object, struct BalerInstance instance);
  // Frees a dormant object.
  void (*destroy)(void *data, void *object);
} BalerPrefab;

// The counts of one prefab in one pool.
typedef struct BalerPoolStats {
  // Spawned now.
  size_t active;
  // Waiting to be spawned.
  size_t dormant;
  // The most that were active at once, which is a good count to warm up to.
  size_t peak_active;
  // How many have been created.
  size_t created;
  // How many spawns took a dormant object.
  size_t reused;
  // How many have been destroyed.
  size_t destroyed;
} BalerPoolStats;

// The signed facts of a release. Its strings last until baler_info_release, and are "" where it has none.
typedef struct BalerInfo {
  // Opaque. Zero is null.
  uint64_t id;
} BalerInfo;

// A load in the background, which holds what it loads. Release it with baler_request_release.
typedef struct BalerRequest {
  // Opaque. Zero is null.
  uint64_t id;
} BalerRequest;

// How far some work has come, in bytes.
typedef struct BalerProgress {
  // The part that is done.
  uint64_t done;
  // All of it, which is zero if there is nothing to do.
  uint64_t total;
} BalerProgress;

// Gives the files of a build. Its functions are called on several threads at once, also for one file, and may block.
typedef struct BalerSource {
  // Zero.
  uint32_t flags;
  // What each function is given.
  void *data;
  // Opens a file by its path in the output folder, such as "current.baler", and sets `file` and `size`. It returns
  // BALER_OK, BALER_NOT_FOUND or BALER_IO. The file's bytes must not change while it is open.
  int32_t (*open)(void *data, const char *path, void **file, uint64_t *size);
  // Reads exactly `size` bytes from `offset`, and returns whether it could.
  bool (*read)(void *data, void *file, uint64_t offset, void *buffer, size_t size);
  // Closes a file. It may be null.
  void (*close)(void *data, void *file);
  // Frees `data`. It is called once, after all other calls, even if the build could not be opened. It may be null.
  void (*release)(void *data);
} BalerSource;

// One asset of any size, with at most 512 KiB of it in memory. Release it with baler_stream_close.
typedef struct BalerStream {
  // Opaque. Zero is null.
  uint64_t id;
} BalerStream;

// What one switch does differently from its level's row in the table. Start from `{0}`.
typedef struct BalerSwitchOptions {
  // Zero.
  uint32_t flags;
  // The name of another transition to play, or "" for none.
  const char *transition;
  // A JSON object, whose members replace or add to the row's arguments.
  const char *args;
} BalerSwitchOptions;

// One switch that was asked for. It needs no release, and gives BALER_BAD_HANDLE once 256 later ones have ended.
typedef struct BalerTicket {
  // Its manager.
  struct BalerLevels levels;
  // Opaque. Zero is null.
  uint64_t id;
} BalerTicket;

// What to draw a transition or a loading screen from. Each number is from 0 to 1.
typedef struct BalerSwitching {
  // The phase as of the latest update.
  BalerPhase phase;
  // How much of the phase is done.
  float fraction;
  // How much of the screen the transition covers.
  float cover;
  // How much of the whole switch is done. It never falls.
  float progress;
} BalerSwitching;

// Keeps one folder up to date from one channel of a site. Release it with baler_updater_release.
typedef struct BalerUpdater {
  // Opaque. Zero is null.
  uint64_t id;
} BalerUpdater;

// A GET of a file, or of a part of it. It lasts until the transport's `get` returns.
typedef struct BalerGet {
  // The site's URL, with the file's path added.
  const char *url;
  // Where the part starts.
  uint64_t offset;
  // The length of the part, or zero for the whole file. Answering with the whole file is always allowed.
  uint64_t size;
  // Further headers, each as "Name: value". They must not follow a redirect to another host.
  const char *const *headers;
  // How many headers there are.
  size_t header_count;
} BalerGet;

// The answer to a BalerGet, after any redirects. It starts as zeros. Its strings are copied before the first `read`.
typedef struct BalerResponse {
  // An HTTP status, such as 200 for the whole file, 206 for a part, or 404.
  uint16_t status;
  // The Content-Range header. Null says that a part starts where it was asked to.
  const char *content_range;
  // The Retry-After header, or null.
  const char *retry_after;
  // What `read` and `close` are given.
  void *body;
} BalerResponse;

// Carries an updater's requests in place of its HTTP client. The updater retries, and checks all that arrives. The
// functions are called on several threads at once, and may block.
typedef struct BalerTransport {
  // Zero.
  uint32_t flags;
  // What each function is given.
  void *data;
  // Makes a request and fills in the response. It returns false if no answer came.
  bool (*get)(void *data, const struct BalerGet *request, struct BalerResponse *response);
  // Reads up to `size` bytes of a body, and returns how many: 0 at the end, and -1 after a failure.
  int64_t (*read)(void *data, void *body, void *buffer, size_t size);
  // Ends a response. It is called once for each `get` that returned true. It may be null.
  void (*close)(void *data, void *body);
  // Frees `data`. It is called once, after all other calls, even if the updater could not be made. It may be null.
  void (*release)(void *data);
} BalerTransport;

// An updater's settings. Zero or null is each one's default, so start from `{0}`.
typedef struct BalerUpdaterOptions {
  // BALER_FETCH_ON_DEMAND, BALER_CONTENT_KEYS, BALER_AUTHORIZE, BALER_GAME_NAMES, BALER_SHIPPED_AT and
  // BALER_TRANSPORT, or zero. A later release's new fields will each have a flag.
  uint32_t flags;
  // How long to wait for a connection, or for more bytes on one. The default is 20 seconds.
  uint32_t timeout_ms;
  // The channel to follow. The default is "stable".
  const char *channel;
  // The path of the build that came with the game. What it holds is not downloaded.
  const char *shipped;
  // Another copy of the site, for when the first fails.
  const char *fallback_site;
  // Another public key that may sign releases.
  const char *spare_key;
  // PEM certificates to trust for HTTPS, in place of Mozilla's authorities.
  const char *certificate_authorities;
  // The number that a release's `--requires` is compared with.
  uint64_t game_version;
  // The most bytes to keep of bundles that no selection needs. The default is no limit.
  uint64_t cache_quota;
  // With BALER_CONTENT_KEYS: the texts of the keys that releases may be encrypted with, parted by spaces.
  const char *content_keys;
  // With BALER_AUTHORIZE: it is asked before each request to the first site.
  BalerAuthorize authorize;
  // What `authorize` is given. It must last until the updater, its updates and its loaders are all released. The
  // last of those releases waits for the calls of `authorize` that are under way, and no call follows it.
  void *authorize_data;
  // With BALER_GAME_NAMES: the game's `[game] name`, so that another game's release is refused. The default is the
  // name in the build that shipped, or else in the installed release.
  const char *game;
  // With BALER_GAME_NAMES: the `--target` that releases must be built for. Its default is found in the same way.
  const char *target;
  // With BALER_SHIPPED_AT: where the single-file build starts in the file `shipped`, as for baler_open_at.
  uint64_t shipped_offset;
  // With BALER_SHIPPED_AT: its length.
  uint64_t shipped_size;
  // With BALER_TRANSPORT: what carries the requests to a site that is a URL. The struct is copied.
  const struct BalerTransport *transport;
} BalerUpdaterOptions;

// What to download. An install remembers each selection, and keeps them all up to date.
typedef struct BalerSelection {
  // BALER_REPAIR and BALER_SELECT_ONLY, or zero.
  uint32_t flags;
  // The labels whose assets are wanted, or null for every asset.
  const char *const *labels;
  // How many labels there are.
  size_t label_count;
  // Preferences as for baler_set_variants. Without any, all variants are downloaded.
  const char *const *variants;
  // How many preferences there are.
  size_t variant_count;
} BalerSelection;

// A check or a download, on a thread of its own. Release it with baler_update_release.
typedef struct BalerUpdate {
  // Opaque. Zero is null.
  uint64_t id;
} BalerUpdate;

// What a check or a download found.
typedef struct BalerRelease {
  // How the release stands to this install.
  BalerOffer offer;
  // Its number in the channel.
  uint64_t sequence;
  // The least game version that can run it.
  uint64_t game_version;
  // The bytes to download, if it is available.
  uint64_t size;
  // The game version that the channel's newest release needs, if this game is too old for it, and else zero. What
  // the installed release lacks may still be available then.
  uint64_t newer_game_version;
} BalerRelease;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Loads the asset with this path, address or variant name, and all that it needs, on the calling thread.
BalerStatus baler_load(struct BalerLoader loader, const char *name, struct BalerAsset *out);

// Loads all of `names` or none. The group has them in the same order.
BalerStatus baler_load_all(struct BalerLoader loader, const char *const *names, size_t count, struct BalerGroup *out);

// Loads the assets that carry a label.
BalerStatus baler_load_label(struct BalerLoader loader, const char *label, struct BalerGroup *out);

// Loads the assets in a folder and all folders below it.
BalerStatus baler_load_folder(struct BalerLoader loader, const char *folder, struct BalerGroup *out);

// Loads the assets of the bundle with this name.
BalerStatus baler_load_bundle(struct BalerLoader loader, const char *name, struct BalerGroup *out);

// Its content, which lasts until the asset is released.
BalerStatus baler_asset_bytes(struct BalerAsset asset, struct BalerBytes *out);

// Its path, whichever name it was loaded by. The string lasts until the asset is released.
BalerStatus baler_asset_path(struct BalerAsset asset, const char **out);

// The usual extension of its content's format: a cooked "wood.png" gives "ktx2". It lasts until the asset is released.
BalerStatus baler_asset_format(struct BalerAsset asset, const char **out);

// The paths of the assets that it refers to directly.
BalerStatus baler_asset_dependencies(struct BalerAsset asset, struct BalerNames *out);

// A new handle on the direct dependency with this path, address or variant name. It reads nothing.
BalerStatus baler_asset_dependency(struct BalerAsset asset, const char *name, struct BalerAsset *out);

// Whether it, or something that it needs, has since been changed, removed or hidden. It keeps its bytes even so.
BalerStatus baler_asset_is_stale(struct BalerAsset asset, bool *out);

// Lets go of the asset, which is freed once nothing else holds or needs it.
BalerStatus baler_asset_release(struct BalerAsset asset);

// How many assets the group has.
BalerStatus baler_group_count(struct BalerGroup group, size_t *out);

// A new handle on one member, to be released by itself.
BalerStatus baler_group_get(struct BalerGroup group, size_t index, struct BalerAsset *out);

// Lets go of all its assets.
BalerStatus baler_group_release(struct BalerGroup group);

// Makes every updater that has `function` fail its requests from now on, and waits for the calls that are under way.
// It is for a runtime that is about to unload that function's code.
BalerStatus baler_revoke_authorize(BalerAuthorize function);

// Makes a manager with no current level, from the JSON asset `table`. It joins the tables of all mounts, and follows
// their changes. It keeps the loader working until it is released. `host` may be null.
BalerStatus baler_levels_open(struct BalerLoader loader,
                              const char *table,
                              const struct BalerLevelHost *host,
                              struct BalerLevels *out);

// The names of the table's levels in order, as of the latest update or request for a switch.
BalerStatus baler_levels_list(struct BalerLevels levels, struct BalerNames *out);

// Goes on with the switches, and never waits for a level. Call it once a frame, with the game's clock in seconds. It
// fails when a switch ends in failure, or a changed table has faults. The old level or table then stays, and later
// switches go on.
BalerStatus baler_levels_update(struct BalerLevels levels, double now);

// Stops all switches, exits the current level, and frees the manager.
BalerStatus baler_levels_release(struct BalerLevels levels);

// The current level's name, as the one name in a list. Without a current level, each baler_level_ function gives
// BALER_NOT_FOUND.
BalerStatus baler_level_name(struct BalerLevels levels, struct BalerNames *out);

// A new group of the current level's scene and then its other assets.
BalerStatus baler_level_assets(struct BalerLevels levels, struct BalerGroup *out);

// One of the current level's arguments, as the one string in a list. A JSON string comes without its quotes, and any
// other value as JSON. The list is empty if the level has no such argument.
BalerStatus baler_level_arg(struct BalerLevels levels, const char *key, struct BalerNames *out);

// Whether baler_levels_reload would bring other assets, after a hot reload or an update. A change to the level's row
// in the table counts from the next baler_levels_update.
BalerStatus baler_level_is_stale(struct BalerLevels levels, bool *out);

// As baler_pool_add, for a pool that is removed when the current level has been exited. Its objects are destroyed at the
// pool manager's next update.
BalerStatus baler_level_add_pool(struct BalerLevels levels,
                                 struct BalerPools pools,
                                 const char *pool,
                                 const struct BalerPoolOptions *options);

// The library's version, such as "0.1.0".
const char *baler_version(void);

// Opens an output folder or a single-file build. `options` may be null.
BalerStatus baler_open(const char *path, const struct BalerOptions *options, struct BalerLoader *out);

// Opens a plain folder of loose files, which needs no build step. baler_reload finds its changes. `options` may be null.
BalerStatus baler_open_loose(const char *folder,
                             const struct BalerOptions *options,
                             struct BalerLoader *out);

// Opens a single-file build that lies inside the file at `path`, as a stored entry of an APK does. It starts `offset`
// bytes into that file, and is `size` bytes long. `options` may be null.
BalerStatus baler_open_at(const char *path,
                          uint64_t offset,
                          uint64_t size,
                          const struct BalerOptions *options,
                          struct BalerLoader *out);

// Opens a copy of a single-file build that is in memory. `options` may be null.
BalerStatus baler_open_memory(const void *data,
                              size_t size,
                              const struct BalerOptions *options,
                              struct BalerLoader *out);

// Cancels the pending requests and stops the workers. Assets, groups and streams stay valid until they are released.
BalerStatus baler_close(struct BalerLoader loader);

// Under BALER_NO_THREADS, does up to `steps` steps of background work, and gives how many it did. A step reads at most
// 512 KiB.
BalerStatus baler_work(struct BalerLoader loader, size_t steps, size_t *out);

// Sets the variants that later loads prefer, best first, such as "pt-BR", "pt" and "quality=high".
BalerStatus baler_set_variants(struct BalerLoader loader, const char *const *preferences, size_t count);

// Changes the memory budget, and frees what no longer fits.
BalerStatus baler_set_memory_budget(struct BalerLoader loader, uint64_t bytes);

// From now on, records what the loader does in the file at `path`. It replaces nothing but an earlier trace.
BalerStatus baler_trace(struct BalerLoader loader, const char *path);

// Names what the game is about to do, such as a level, for its trace.
BalerStatus baler_mark(struct BalerLoader loader, const char *name);

// What is resident now. It walks all of that, so it suits a debug display.
BalerStatus baler_usage(struct BalerLoader loader, struct BalerUsage *out);

// Sets the function that hears of every failed call in the process. Null removes it. Once this has returned, the
// earlier function is not running and is never called again.
BalerStatus baler_set_log(BalerLog function, void *data);

// Adds a build, whose assets hide those with the same names at a lower priority, or mounted earlier at the same one.
// The first build has priority 0. Assets that are loaded already stay as they are.
BalerStatus baler_mount(struct BalerLoader loader, const char *path, int32_t priority, struct BalerMount *out);

// As baler_mount, for a plain folder of loose files, such as a mod.
BalerStatus baler_mount_loose(struct BalerLoader loader, const char *folder, int32_t priority, struct BalerMount *out);

// The mount of the build that the loader was opened on.
BalerStatus baler_base_mount(struct BalerLoader loader, struct BalerMount *out);

// Takes a build away from later loads.
BalerStatus baler_unmount(struct BalerLoader loader, struct BalerMount mount);

// Puts the build at `path` in a mount's place. Gives the names to load again, as baler_reload does.
BalerStatus baler_switch(struct BalerLoader loader, struct BalerMount mount, const char *path, struct BalerNames *out);

// Switches each mount whose folder holds a newer build, after a rebuild. Gives the names that were added,
// removed or changed, and all that load them. With nothing new it costs one small read for each build, and
// a listing of each folder of loose files.
BalerStatus baler_reload(struct BalerLoader loader, struct BalerNames *out);

// Whether an asset has this path, address or variant name.
BalerStatus baler_contains(struct BalerLoader loader, const char *name, bool *out);

// An asset's length in bytes, without loading it.
BalerStatus baler_size_of(struct BalerLoader loader, const char *name, uint64_t *out);

// The path of the asset that a path, address or variant name stands for, as the one name in a list.
BalerStatus baler_path_of(struct BalerLoader loader, const char *name, struct BalerNames *out);

// The ordinary file that holds an asset, as the one name in a list. Only an install of a whole game or of Unity's output
// has such files. The list is empty for any other build, and for a file that has not been downloaded.
BalerStatus baler_file_of(struct BalerLoader loader,
                          const char *name,
                          struct BalerNames *out);

// The paths of the assets that load with an asset because it refers to them directly. It reads nothing.
BalerStatus baler_dependencies(struct BalerLoader loader, const char *name, struct BalerNames *out);

// The names in a folder and all folders below it, sorted. "" lists all.
BalerStatus baler_list(struct BalerLoader loader, const char *folder, struct BalerNames *out);

// The bare names of the files and folders that lie directly in a folder, sorted. "" is the root.
BalerStatus baler_children(struct BalerLoader loader, const char *folder, struct BalerNames *out);

// Whether this is the root, or a folder with an asset in it or below it.
BalerStatus baler_is_folder(struct BalerLoader loader, const char *name, bool *out);

// Every address, sorted.
BalerStatus baler_addresses(struct BalerLoader loader, struct BalerNames *out);

// Every label, sorted.
BalerStatus baler_labels(struct BalerLoader loader, struct BalerNames *out);

// The names that carry a label, sorted.
BalerStatus baler_labelled(struct BalerLoader loader, const char *label, struct BalerNames *out);

// The names that an asset mentions for the game to load later, sorted.
BalerStatus baler_weak_dependencies(struct BalerLoader loader, const char *name, struct BalerNames *out);

// How many strings the list has.
BalerStatus baler_names_count(struct BalerNames names, size_t *out);

// One string, which lasts until the list is released.
BalerStatus baler_names_get(struct BalerNames names, size_t index, const char **out);

// Frees the list.
BalerStatus baler_names_release(struct BalerNames names);

// Makes a manager with no pools. It keeps the loader working until it is released.
BalerStatus baler_pools_new(struct BalerLoader loader, const struct BalerPrefab *prefab, struct BalerPools *out);

// Goes on with warm-ups and culling, and never blocks. Call it once a frame, with the game's clock in seconds. It fails
// with whatever has failed since the last update and had no caller, such as a warm-up or a callback's spawn.
BalerStatus baler_pools_update(struct BalerPools pools, double now);

// Whether any warm-up has work left.
BalerStatus baler_pools_is_warming(struct BalerPools pools, bool *out);

// Despawns and destroys every object, and frees the manager.
BalerStatus baler_pools_release(struct BalerPools pools);

// Adds a pool. `options` may be null.
BalerStatus baler_pool_add(struct BalerPools pools, const char *pool, const struct BalerPoolOptions *options);

// Gives one prefab its own limits in place of the pool's. `dormant_capacity` must be zero.
BalerStatus baler_pool_declare(struct BalerPools pools,
                               const char *pool,
                               const char *prefab,
                               const struct BalerPoolOptions *options);

// Despawns and destroys a pool's objects, and removes it.
BalerStatus baler_pool_remove(struct BalerPools pools, const char *pool);

// Loads the asset `prefab` in the background. Updates then create objects from it until the pool has `count`.
BalerStatus baler_pool_warm_up(struct BalerPools pools, const char *pool, const char *prefab, size_t count);

// As baler_pool_warm_up, but it does all of the work before it returns.
BalerStatus baler_pool_preload(struct BalerPools pools, const char *pool, const char *prefab, size_t count);

// Destroys a pool's longest dormant objects until `keep` are left.
BalerStatus baler_pool_trim(struct BalerPools pools, const char *pool, size_t keep);

// One prefab's counts, which are zero if the pool has not used it.
BalerStatus baler_pool_stats(struct BalerPools pools, const char *pool, const char *prefab, struct BalerPoolStats *out);

// The release's number in its channel.
BalerStatus baler_info_sequence(struct BalerInfo info, uint64_t *out);

// Its version name, from `publish --name`.
BalerStatus baler_info_name(struct BalerInfo info, const char **out);

// Its release notes, from `publish --notes`.
BalerStatus baler_info_notes(struct BalerInfo info, const char **out);

// The commit that it was built from.
BalerStatus baler_info_commit(struct BalerInfo info, const char **out);

// Its game's name, from `[game] name`.
BalerStatus baler_info_game(struct BalerInfo info, const char **out);

// The `--target` that it was built for.
BalerStatus baler_info_target(struct BalerInfo info, const char **out);

// Why it was abandoned, if it was.
BalerStatus baler_info_reason(struct BalerInfo info, const char **out);

// Frees the facts and their strings.
BalerStatus baler_info_release(struct BalerInfo info);

// As baler_load, in the background. Higher priorities are served first. Any failure of the load, even an unknown name,
// shows in the request.
BalerStatus baler_request(struct BalerLoader loader, const char *name, int32_t priority, struct BalerRequest *out);

// As baler_load_all, in the background.
BalerStatus baler_request_all(struct BalerLoader loader,
                              const char *const *names,
                              size_t count,
                              int32_t priority,
                              struct BalerRequest *out);

// As baler_load_label, in the background.
BalerStatus baler_request_label(struct BalerLoader loader,
                                const char *label,
                                int32_t priority,
                                struct BalerRequest *out);

// As baler_load_folder, in the background.
BalerStatus baler_request_folder(struct BalerLoader loader,
                                 const char *folder,
                                 int32_t priority,
                                 struct BalerRequest *out);

// As baler_load_bundle, in the background.
BalerStatus baler_request_bundle(struct BalerLoader loader,
                                 const char *name,
                                 int32_t priority,
                                 struct BalerRequest *out);

// BALER_PENDING while work is left, then BALER_OK or why the load failed. It never blocks.
BalerStatus baler_request_poll(struct BalerRequest request);

// Blocks until it ends, doing its work on this thread meanwhile, and then answers as baler_request_poll.
BalerStatus baler_request_wait(struct BalerRequest request);

// How far its reading has come. What was resident already counts in neither figure.
BalerStatus baler_request_progress(struct BalerRequest request, struct BalerProgress *out);

// A new handle on its first or only asset. Until it is ready, this answers as baler_request_poll.
BalerStatus baler_request_asset(struct BalerRequest request, struct BalerAsset *out);

// A new group of all its assets. Until it is ready, this answers as baler_request_poll.
BalerStatus baler_request_group(struct BalerRequest request, struct BalerGroup *out);

// Moves it up or down the queue.
BalerStatus baler_request_set_priority(struct BalerRequest request, int32_t priority);

// Ends it with BALER_CANCELLED, if it is still pending.
BalerStatus baler_request_cancel(struct BalerRequest request);

// Cancels what is left, and lets go of what it loaded. Assets and groups taken from it stay valid.
BalerStatus baler_request_release(struct BalerRequest request);

// Opens the build that `source` gives. `single_file` is the path to ask it for if that is a single-file build, and null
// for an output folder. `options` may be null.
BalerStatus baler_open_source(const struct BalerSource *source,
                              const char *single_file,
                              const struct BalerOptions *options,
                              struct BalerLoader *out);

// As baler_mount, for the build that `source` gives. `single_file` is as for baler_open_source.
BalerStatus baler_mount_source(struct BalerLoader loader,
                               const struct BalerSource *source,
                               const char *single_file,
                               int32_t priority,
                               struct BalerMount *out);

// Spawns a dormant object of the asset `prefab`, or else a new one. It blocks if the asset is not resident. `on_spawn`
// gets `args`, which may be null. A spawn from a callback happens later, so it copies `args_size` bytes of them.
BalerStatus baler_pool_spawn(struct BalerPools pools,
                             const char *pool,
                             const char *prefab,
                             const void *args,
                             size_t args_size,
                             struct BalerInstance *out);

// As baler_pool_spawn, but it never blocks: it starts to load the asset and gives BALER_PENDING.
BalerStatus baler_pool_try_spawn(struct BalerPools pools,
                                 const char *pool,
                                 const char *prefab,
                                 const void *args,
                                 struct BalerInstance *out);

// Writes up to `capacity` of a pool's instances, oldest first, and gives how many the pool has. The game may spawn and
// despawn while it goes through them.
BalerStatus baler_pool_instances(struct BalerPools pools,
                                 const char *pool,
                                 struct BalerInstance *instances,
                                 size_t capacity,
                                 size_t *out);

// Despawns a pool's objects, oldest first.
BalerStatus baler_pool_despawn_all(struct BalerPools pools, const char *pool);

// What `create` returned for this instance's object.
BalerStatus baler_instance_object(struct BalerInstance instance, void **out);

// Makes its object dormant, for a later spawn to reuse.
BalerStatus baler_instance_despawn(struct BalerInstance instance);

// Despawns its object and destroys it.
BalerStatus baler_instance_discard(struct BalerInstance instance);

// Why this thread's last call that did not give BALER_OK failed. It is never null, and lasts until the next such call.
const char *baler_last_error(void);

// Opens an asset for reading in parts, without its dependencies.
BalerStatus baler_stream_open(struct BalerLoader loader, const char *name, struct BalerStream *out);

// Reads `size` bytes, or fewer at the end, and gives how many. A failure leaves the position where it was.
BalerStatus baler_stream_read(struct BalerStream stream, void *buffer, size_t size, size_t *out);

// Moves to `position` bytes from the start. A read past the end gives no bytes.
BalerStatus baler_stream_seek(struct BalerStream stream, uint64_t position);

// Moves by `offset` bytes from the place that `whence` names, and gives the new position. A position before the start
// gives BALER_BAD_ARGUMENT, and the stream stays where it was.
BalerStatus baler_stream_seek_from(struct BalerStream stream, int64_t offset, int32_t whence, uint64_t *out);

// Its position, in bytes from the start.
BalerStatus baler_stream_tell(struct BalerStream stream, uint64_t *out);

// The asset's length in bytes.
BalerStatus baler_stream_size(struct BalerStream stream, uint64_t *out);

// Closes it.
BalerStatus baler_stream_close(struct BalerStream stream);

// Queues a switch to the level with this name. `options` may be null, here and in the next three functions.
BalerStatus baler_levels_load(struct BalerLevels levels,
                              const char *name,
                              const struct BalerSwitchOptions *options,
                              struct BalerTicket *out);

// Queues a switch to the level after the one that is current when it starts, or to the first level.
BalerStatus baler_levels_load_next(struct BalerLevels levels,
                                   const struct BalerSwitchOptions *options,
                                   struct BalerTicket *out);

// Queues a switch to the level before the one that is current when it starts.
BalerStatus baler_levels_load_previous(struct BalerLevels levels,
                                       const struct BalerSwitchOptions *options,
                                       struct BalerTicket *out);

// Queues a switch out of the current level and into it again, with the arguments that it was given.
BalerStatus baler_levels_reload(struct BalerLevels levels,
                                const struct BalerSwitchOptions *options,
                                struct BalerTicket *out);

// Queues leaving the current level for none.
BalerStatus baler_levels_unload(struct BalerLevels levels, struct BalerTicket *out);

// Loads a level's assets ahead at a low priority, and holds them until the request is released.
BalerStatus baler_levels_preload(struct BalerLevels levels, const char *name, struct BalerRequest *out);

// How far the switch that is under way has come.
BalerStatus baler_levels_switching(struct BalerLevels levels, struct BalerSwitching *out);

// The name of the transition that is playing, as the one name in a list. The list is empty if none is.
BalerStatus baler_levels_transition(struct BalerLevels levels, struct BalerNames *out);

// BALER_PENDING until the switch and its transition are over, and then BALER_OK, BALER_CANCELLED or why it failed.
BalerStatus baler_ticket_poll(struct BalerTicket ticket);

// Cancels a switch that has not started, and gives whether it did.
BalerStatus baler_ticket_cancel(struct BalerTicket ticket, bool *out);

// How many handles of the process are not yet released. A leak checker cannot see them, since Baler keeps a table.
size_t baler_live_handles(void);

// As baler_updater_open, for the start of a game that will call baler_updater_confirm. The start counts as failed
// until it does. A new release is abandoned after two failed starts in a row, and one that has worked after five.
BalerStatus baler_updater_open_on_trial(struct BalerUpdater updater,
                                        const struct BalerOptions *options,
                                        struct BalerLoader *out);

// Says that the build in the loader's base mount works. It is kept to go back to, until another is confirmed.
BalerStatus baler_updater_confirm(struct BalerUpdater updater, struct BalerLoader loader);

// Says that the release in the loader's base mount does not work, so that an earlier one opens from now on. Gives
// false, and changes nothing, if there is none to go back to.
BalerStatus baler_updater_abandon(struct BalerUpdater updater,
                                  struct BalerLoader loader,
                                  const char *reason,
                                  bool *out);

// Gives the facts of the installed release if it was abandoned, and else a null handle. baler_info_reason says why.
BalerStatus baler_updater_abandoned(struct BalerUpdater updater, struct BalerInfo *out);

// Gives the folder that holds the files of a whole game, as the one name in a list, for the build in the loader's base
// mount. Call it before each start of the game: it brings the player's own files from the folders of other releases.
// For a build of bundles, and for the build that shipped, the list is empty.
BalerStatus baler_updater_game_folder(struct BalerUpdater updater, struct BalerLoader loader, struct BalerNames *out);

// Call it before starting a whole game's release that the game has gone back to. If a file is missing, or the release
// that failed has written into one that both share, it blocks while it downloads that.
BalerStatus baler_updater_restore(struct BalerUpdater updater, struct BalerLoader loader);

// Says that a whole game is about to start. A shipped file that changes from now until baler_updater_end_play holds a
// save, so updates and repairs keep it.
BalerStatus baler_updater_begin_play(struct BalerUpdater updater, struct BalerLoader loader);

// Says that the whole game has ended.
BalerStatus baler_updater_end_play(struct BalerUpdater updater, struct BalerLoader loader);

// Gives where the player's files now lie that a release or a repair has taken the place of, since the last call. Call
// it after baler_updater_game_folder, and tell the player.
BalerStatus baler_updater_take_displaced(struct BalerUpdater updater, struct BalerNames *out);

// Lets the game start on the abandoned release again.
BalerStatus baler_updater_retry(struct BalerUpdater updater);

// How many starts in a row had failed before this one, on the same build.
BalerStatus baler_updater_failed_starts(struct BalerUpdater updater, uint32_t *out);

// Makes an updater of `folder`, from the site at an http:// or https:// URL or in a folder. `public_key` is the text
// of the `.pub` file. `options` may be null. Nothing is contacted or written yet.
BalerStatus baler_updater_new(const char *site,
                              const char *folder,
                              const char *public_key,
                              const struct BalerUpdaterOptions *options,
                              struct BalerUpdater *out);

// Opens a loader on the installed release, the last one that was confirmed, or else on the build that shipped. It needs
// no network. `options` may be null.
BalerStatus baler_updater_open(struct BalerUpdater updater,
                               const struct BalerOptions *options,
                               struct BalerLoader *out);

// Puts the release that baler_updater_open would open now in a mount's place. Gives the names to load again.
BalerStatus baler_updater_switch(struct BalerUpdater updater,
                                 struct BalerLoader loader,
                                 struct BalerMount mount,
                                 struct BalerNames *out);

// Gives the facts of the release that baler_updater_open would open now, without the network. While that is the build
// that shipped, or nothing, it fails with BALER_NOT_INSTALLED.
BalerStatus baler_updater_installed(struct BalerUpdater updater, struct BalerInfo *out);

// Limits the bytes per second of all its checks, downloads and fetches on demand together, also of those that are
// running. Zero, the default, is no limit.
BalerStatus baler_updater_set_rate_limit(struct BalerUpdater updater, uint64_t bytes_per_second);

// Frees the updater. Its loaders and updates go on.
BalerStatus baler_updater_release(struct BalerUpdater updater);

// Starts to ask the site what is new, which installs nothing. A null `selection` stands for everything.
BalerStatus baler_update_check(struct BalerUpdater updater,
                               const struct BalerSelection *selection,
                               struct BalerUpdate *out);

// Starts to download and install what a finished check found available. Loaders keep their release until they are
// switched. After a failure the folder still holds a whole release, and a new check and download resume.
BalerStatus baler_update_download(struct BalerUpdate check, struct BalerUpdate *out);

// BALER_PENDING while work is left, then BALER_OK and what it found, or why it failed. It never blocks.
BalerStatus baler_update_poll(struct BalerUpdate update, struct BalerRelease *out);

// Blocks until it ends, and then answers as baler_update_poll.
BalerStatus baler_update_wait(struct BalerUpdate update, struct BalerRelease *out);

// Gives the facts of the release that baler_update_poll describes, such as its name and notes, or fails as that does.
BalerStatus baler_update_info(struct BalerUpdate update, struct BalerInfo *out);

// How many bytes have arrived. The total grows if something has to be fetched again.
BalerStatus baler_update_progress(struct BalerUpdate update, struct BalerProgress *out);

// Stops its downloading until baler_update_resume. A pause may last any time, and the update can still be cancelled.
BalerStatus baler_update_pause(struct BalerUpdate update);

// Goes on from where baler_update_pause stopped.
BalerStatus baler_update_resume(struct BalerUpdate update);

// Asks it to end with BALER_CANCELLED.
BalerStatus baler_update_cancel(struct BalerUpdate update);

// Cancels it, without waiting for its thread.
BalerStatus baler_update_release(struct BalerUpdate update);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* BALER_H */
