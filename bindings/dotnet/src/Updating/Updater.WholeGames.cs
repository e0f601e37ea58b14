using System.Collections.Generic;
using System.Threading.Tasks;
using Baler.Interop;

namespace Baler;

// For a launcher, which starts a whole game from its plain files.
public sealed partial class Updater
{
    /// <summary>
    /// After going back to a whole game's release, downloads any file that the failed one has overwritten.
    /// </summary>
    public Task RestoreAsync(Loader loader) => Task.Run(() => Call(Native.baler_updater_restore, loader));

    /// <summary>
    /// Brings the player's own files to the loader's release, and returns its folder. For a build of bundles it returns
    /// null.
    /// </summary>
    public string? GameFolder(Loader loader)
    {
        Id names = default;
        Call((updater, open) => Native.baler_updater_game_folder(updater, open, out names), loader);
        return Utf8.TakeNames(names) is { Length: > 0 } folders ? folders[0] : null;
    }

    /// <summary>Where the player's files now lie that a release or a repair has replaced since the last call.</summary>
    public IReadOnlyList<string> TakeDisplaced()
    {
        using var updater = handle.Borrow();
        Native.baler_updater_take_displaced(updater, out Id names).Check();
        return Utf8.TakeNames(names);
    }

    /// <summary>
    /// Says that a whole game is about to start. A shipped file that changes from now on holds a save.
    /// </summary>
    public void BeginPlay(Loader loader) => Call(Native.baler_updater_begin_play, loader);

    /// <summary>Says that the whole game has ended.</summary>
    public void EndPlay(Loader loader) => Call(Native.baler_updater_end_play, loader);
}
