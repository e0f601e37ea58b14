using Baler.Interop;

namespace Baler;

/// <summary>A check or a download, which runs on native threads.</summary>
internal sealed class UpdateJob(Id id, Authorizer? authorizer) : IJob
{
    public Handle Handle { get; } = new(id, nameof(Update), Native.baler_update_release);

    public Authorizer? Authorizer => authorizer;

    public bool IsDone
    {
        get
        {
            using var job = Handle.Borrow();
            return Native.baler_update_poll(job, out _) != Status.Pending;
        }
    }

    public ByteProgress Progress
    {
        get
        {
            using var job = Handle.Borrow();
            Native.baler_update_progress(job, out ByteProgress progress).Check();
            return progress;
        }
    }

    public void Cancel() => Handle.Call(Native.baler_update_cancel);

    /// <summary>Gives what a job that has ended found. If it failed, this releases it and throws.</summary>
    public NativeRelease Finish()
    {
        try
        {
            using var job = Handle.Borrow();
            Native.baler_update_poll(job, out NativeRelease found).Check(Authorizer?.Failure);
            return found;
        }
        catch
        {
            Handle.Dispose();
            throw;
        }
    }
}
