using System;
using System.Collections.Generic;
using Baler.Interop;

namespace Baler;

/// <summary>A check or a download, which runs on native threads.</summary>
internal sealed class UpdateJob : IJob
{
    // The running jobs whose threads call into this domain. Its lock also guards `isUnloading`.
    static readonly HashSet<UpdateJob> CallingBack = [];
    static bool isUnloading;

    static UpdateJob() => AppDomain.CurrentDomain.DomainUnload += (_, _) => StopCallingBack();

    /// <summary>Starts a job with <paramref name="start"/>.</summary>
    public UpdateJob(Func<Id> start, Authorizer? authorizer)
    {
        Authorizer = authorizer;
        lock (CallingBack)
        {
            if (isUnloading)
                throw new OperationCanceledException("The scripting domain is being unloaded.");
            Handle = new Handle(start(), nameof(Update), Native.baler_update_release);
            if (authorizer != null)
                CallingBack.Add(this);
        }
    }

    public Handle Handle { get; }

    public Authorizer? Authorizer { get; }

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
        lock (CallingBack)
            CallingBack.Remove(this);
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

    // A native thread that called into an unloaded domain would crash the process, which may be Unity's editor.
    static void StopCallingBack()
    {
        lock (CallingBack)
        {
            isUnloading = true;
            foreach (UpdateJob job in CallingBack)
                job.Cancel();
            foreach (UpdateJob job in CallingBack)
            {
                using var running = job.Handle.Borrow();
                Native.baler_update_wait(running, out _);
            }
        }
    }
}
