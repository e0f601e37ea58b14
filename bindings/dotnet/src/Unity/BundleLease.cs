using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;

namespace Baler.Unity;

/// <summary>
/// Keeps a bundle and its dependencies loaded until it is disposed. A lease that failed holds nothing.
/// </summary>
public sealed class BundleLease<TBundle> : IDisposable where TBundle : class
{
    readonly BundleCache<TBundle> cache;
    Action? onEnd;
    int missing;
    Exception? failure;
    bool isDisposed;

    internal BundleLease(BundleCache<TBundle> cache) => this.cache = cache;

    /// <summary>
    /// The bundle. It throws while the load is pending, after it failed, and after the lease has ended.
    /// </summary>
    public TBundle Bundle
    {
        get
        {
            ThrowIfFailed();
            if (isDisposed)
                throw new ObjectDisposedException(Entries[Entries.Count - 1].Path, "The bundle has been released.");
            return missing == 0
                ? Entries[Entries.Count - 1].Bundle!
                : throw new InvalidOperationException("The bundle is still loading.");
        }
    }

    internal List<BundleCache<TBundle>.Entry> Entries { get; } = [];

    /// <summary>
    /// Ends when all its bundles are loaded. The token ends only the wait, so dispose the lease in any case.
    /// </summary>
    public async Task WaitAsync(CancellationToken cancellationToken = default)
    {
        if (missing > 0 && !isDisposed)
        {
            // The game's code must not run while the cache is half way through a change.
            var ended = new TaskCompletionSource<object?>(TaskCreationOptions.RunContinuationsAsynchronously);
            void End() => ended.TrySetResult(null);
            onEnd += End;
            using (cancellationToken.Register(End))
                await ended.Task;
        }
        cancellationToken.ThrowIfCancellationRequested();
        ThrowIfFailed();
        if (isDisposed)
            throw new OperationCanceledException("The bundle was released while it was loading.");
    }

    /// <summary>Releases its bundles, also while they are loading.</summary>
    public void Dispose()
    {
        if (isDisposed)
            return;
        cache.Release(this);
        isDisposed = true;
        onEnd?.Invoke();
    }

    internal void Add(BundleCache<TBundle>.Entry entry)
    {
        Entries.Add(entry);
        entry.Leases.Add(this);
        missing += entry.Bundle == null ? 1 : 0;
    }

    internal void CountLoaded()
    {
        if (--missing == 0)
            onEnd?.Invoke();
    }

    internal void Fail(Exception cause)
    {
        failure = cause;
        Dispose();
    }

    internal void ThrowIfFailed()
    {
        if (failure != null)
            throw failure;
    }
}
