using System;
using System.Threading;
using System.Threading.Tasks;
using Baler.Interop;

namespace Baler;

/// <summary>What a channel holds for this install.</summary>
public enum Offer
{
    /// <summary>The release is installed, with all that is selected.</summary>
    UpToDate,

    /// <summary>There is something to download.</summary>
    Available,

    /// <summary>The release needs a newer game. The installed one stays.</summary>
    NeedsNewerGame,

    /// <summary>The release is installed but was abandoned, so the game stays on an earlier one.</summary>
    Abandoned,
}

/// <summary>What a check found, and the way to download it.</summary>
public sealed class Update : IDisposable
{
    readonly UpdateJob check;
    readonly NativeRelease found;
    readonly object gate = new();
    UpdateJob? download;
    bool isPaused;

    internal Update(UpdateJob check)
    {
        this.check = check;
        found = check.Finish();
        using var job = check.Handle.Borrow();
        Native.baler_update_info(job, out Id info).Check();
        Release = new Release(info);
    }

    /// <summary>How the release stands to this install.</summary>
    public Offer Offer => found.Offer;

    /// <summary>The release's name, notes and other facts.</summary>
    public Release Release { get; }

    /// <summary>The bytes to download, if it is available.</summary>
    public long Size => (long)found.Size;

    /// <summary>The least game version that can run the release.</summary>
    public long GameVersion => (long)found.GameVersion;

    /// <summary>The game version that the channel's newest release needs, if this game is too old for that.</summary>
    public long? NewerGameVersion => found.NewerGameVersion == 0 ? null : (long)found.NewerGameVersion;

    /// <summary>
    /// Whether the download is held. A pause may last any time, and may be set before the download starts.
    /// </summary>
    public bool IsPaused
    {
        get => isPaused;
        set
        {
            lock (gate)
            {
                isPaused = value;
                download?.Handle.Call(value ? Native.baler_update_pause : Native.baler_update_resume);
            }
        }
    }

    /// <summary>
    /// Downloads and installs an available release, once. Loaders keep their release until they are switched. After a
    /// failure the install still holds a whole release, and a new check and download resume.
    /// </summary>
    public Task DownloadAsync(IProgress<ByteProgress>? progress = null, CancellationToken cancellationToken = default)
    {
        if (Offer != Offer.Available)
            throw new InvalidOperationException($"There is nothing to download, as the offer is {Offer}.");
        if (cancellationToken.IsCancellationRequested)
            return Task.FromCanceled(cancellationToken);
        UpdateJob job;
        lock (gate)
        {
            using var checking = check.Handle.Borrow();
            Native.baler_update_download(checking, out Id started).Check();
            download = job = new UpdateJob(started, check.Authorizer);
            IsPaused = isPaused;
        }
        Release Finish()
        {
            lock (gate)
                download = null;
            using (job.Handle)
                job.Finish();
            return Release;
        }
        return Poller.Watch(job, Finish, progress, cancellationToken);
    }

    /// <summary>Frees what the check found, and cancels the download if it is running.</summary>
    public void Dispose()
    {
        lock (gate)
        {
            download?.Cancel();
            check.Handle.Dispose();
        }
    }
}
