using System;
using System.Threading;
using System.Threading.Tasks;
using Baler.Interop;

namespace Baler;

/// <summary>A load in the background. It holds what it loads until it is disposed.</summary>
public sealed class Request : IJob, IDisposable
{
    readonly Handle handle;
    // A loader's finalizer would cancel the load.
    readonly Loader loader;

    internal Request(Id id, Loader loader)
    {
        handle = new Handle(id, nameof(Request), Native.baler_request_release);
        this.loader = loader;
    }

    /// <summary>Whether it has succeeded, failed or been cancelled. It never blocks.</summary>
    public bool IsDone
    {
        get
        {
            using var request = handle.Borrow();
            return Native.baler_request_poll(request) != Status.Pending;
        }
    }

    /// <summary>How far its reading has come. What was resident already does not count.</summary>
    public ByteProgress Progress
    {
        get
        {
            using var request = handle.Borrow();
            Native.baler_request_progress(request, out ByteProgress progress).Check();
            return progress;
        }
    }

    /// <summary>Moves it up or down the queue.</summary>
    public void SetPriority(int priority) =>
        handle.Call(request => Native.baler_request_set_priority(request, priority));

    /// <summary>Ends it, if it is still pending.</summary>
    public void Cancel() => handle.Call(Native.baler_request_cancel);

    /// <summary>Does its remaining work on this thread, and throws if the load fails.</summary>
    public void Wait()
    {
        handle.Call(Native.baler_request_wait);
        GC.KeepAlive(loader);
    }

    /// <summary>Ends when the load does, and fails if the load does. The token cancels the load.</summary>
    public Task WaitAsync(IProgress<ByteProgress>? progress = null, CancellationToken cancellationToken = default)
    {
        Request Finish()
        {
            Wait();
            return this;
        }
        return Poller.Watch(this, Finish, progress, cancellationToken);
    }

    /// <summary>
    /// Gives its first or only asset, to be disposed by itself. It throws if the load is pending or has failed.
    /// </summary>
    public Asset GetAsset()
    {
        using var request = handle.Borrow();
        Native.baler_request_asset(request, out Id asset).Check();
        return new Asset(asset);
    }

    /// <summary>
    /// Gives all its assets, to be disposed by themselves. It throws if the load is pending or has failed.
    /// </summary>
    public AssetGroup GetGroup()
    {
        using var request = handle.Borrow();
        Native.baler_request_group(request, out Id group).Check();
        return new AssetGroup(group);
    }

    /// <summary>Cancels what is left. Assets and groups that were taken from it stay valid.</summary>
    public void Dispose() => handle.Dispose();

    /// <summary>Gives the result when the load ends, and then disposes the request.</summary>
    internal Task<T> Take<T>(Func<Request, T> result, IProgress<ByteProgress>? progress, CancellationToken token)
    {
        T Finish()
        {
            using (this)
            {
                token.ThrowIfCancellationRequested();
                return result(this);
            }
        }
        return Poller.Watch(this, Finish, progress, token);
    }
}
