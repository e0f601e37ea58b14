// Brings a folder up to date from a published site, and loads from it. Usage: update SITE FOLDER PUBLIC_KEY_TEXT
#include <baler.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "check.h"

static void print_notes(BalerInfo info) {
    const char *name, *notes;
    check(baler_info_name(info, &name));
    check(baler_info_notes(info, &notes));
    printf("version %s\n%s\n", name, notes);
}

// A game would call baler_update_poll and baler_update_progress each frame, in place of baler_update_wait.
static void update(BalerUpdater updater) {
    BalerUpdate checking;
    BalerRelease release;
    check(baler_update_check(updater, NULL, &checking));
    check(baler_update_wait(checking, &release));
    if (release.offer == BALER_AVAILABLE) {
        BalerInfo info;
        check(baler_update_info(checking, &info));
        print_notes(info);
        check(baler_info_release(info));
        printf("downloading %" PRIu64 " bytes\n", release.size);
        BalerUpdate downloading;
        check(baler_update_download(checking, &downloading));
        check(baler_update_wait(downloading, &release));
        check(baler_update_release(downloading));
    }
    const char *state = release.offer == BALER_ABANDONED ? "was abandoned" : "needs a newer game";
    printf("release %" PRIu64 " %s\n", release.sequence, release.offer == BALER_UP_TO_DATE ? "is installed" : state);
    check(baler_update_release(checking));
}

int main(int argc, char **argv) {
    if (argc != 4) {
        fprintf(stderr, "usage: update SITE FOLDER PUBLIC_KEY_TEXT\n");
        return 2;
    }
    BalerUpdater updater;
    check(baler_updater_new(argv[1], argv[2], argv[3], NULL, &updater));
    update(updater);

    BalerLoader loader;
    BalerAsset level;
    BalerBytes bytes;
    check(baler_updater_open_on_trial(updater, NULL, &loader));
    check(baler_load(loader, "levels/one.tmx", &level));
    check(baler_asset_bytes(level, &bytes));
    printf("levels/one.tmx: %zu bytes\n", bytes.size);
    // The game has come far enough to be played, so this release is one to go back to.
    check(baler_updater_confirm(updater, loader));
    check(baler_asset_release(level));
    check(baler_close(loader));
    check(baler_updater_release(updater));
    return baler_live_handles() == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
