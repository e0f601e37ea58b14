using Baler.Interop;

namespace Baler;

// Going back to the last release that worked.
public sealed partial class Updater
{
    /// <summary>
    /// How many starts in a row had failed before this one. If it is not 0, update before loading anything.
    /// </summary>
    public int FailedStarts
    {
        get
        {
            using var updater = handle.Borrow();
            Native.baler_updater_failed_starts(updater, out uint count).Check();
            return (int)count;
        }
    }

    /// <summary>The installed release if it was abandoned, and otherwise null.</summary>
    public Release? Abandoned
    {
        get
        {
            using var updater = handle.Borrow();
            Native.baler_updater_abandoned(updater, out Id info).Check();
            return info.Value == 0 ? null : new Release(info);
        }
    }

    /// <summary>
    /// As <see cref="Open(LoaderOptions)"/>, but this start counts as failed until <see cref="Confirm"/>. After two
    /// failed starts in a row on a new release, the game goes back to the last one that worked.
    /// </summary>
    public Loader OpenOnTrial(LoaderOptions? options = null) => Open(Native.baler_updater_open_on_trial, options);

    /// <summary>Says that the loader's release works. It is kept to go back to, until another is confirmed.</summary>
    public void Confirm(Loader loader) => Call(Native.baler_updater_confirm, loader);

    /// <summary>
    /// Says that the loader's release does not work, so that an earlier one opens from now on. It returns false, and
    /// changes nothing, if there is none to go back to.
    /// </summary>
    public bool Abandon(Loader loader, string reason)
    {
        byte wentBack = 0;
        Call((updater, open) => Native.baler_updater_abandon(updater, open, Utf8.Encode(reason), out wentBack), loader);
        return wentBack != 0;
    }

    /// <summary>Lets the game start on the abandoned release again.</summary>
    public void Retry() => handle.Call(Native.baler_updater_retry);
}
