using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;

namespace Baler.Interop;

/// <summary>Native work that runs in the background. Once it is cancelled, it soon ends.</summary>
internal interface IJob
{
    bool IsDone { get; }

    ByteProgress Progress { get; }

    void Cancel();
}

/// <summary>
/// Turns native jobs into tasks. One managed thread polls them all, and ends when there are none. No native
/// thread completes a task, so unloading the scripting domain only stops this thread.
/// </summary>
internal static class Poller
{
    const int LongestPauseMs = 16;

    static readonly List<Func<bool>> Arrivals = [];
    static bool isRunning;

    /// <summary>Ends with what <paramref name="finish"/> gives or throws, once the job has ended.</summary>
    public static Task<T> Watch<T>(IJob job, Func<T> finish, IProgress<ByteProgress>? progress, CancellationToken token)
    {
        var watch = new Watched<T>(job, finish, progress, token);
        if (!watch.Poll())
            Add(watch.Poll);
        return watch.Task;
    }

    static void Add(Func<bool> poll)
    {
        lock (Arrivals)
        {
            Arrivals.Add(poll);
            Monitor.Pulse(Arrivals);
            if (!isRunning)
                new Thread(Run) { IsBackground = true, Name = "Baler poller" }.Start();
            isRunning = true;
        }
    }

    static void Run()
    {
        var polls = new List<Func<bool>>();
        int pauseMs = 1;
        while (true)
        {
            lock (Arrivals)
            {
                if (Arrivals.Count == 0)
                    Monitor.Wait(Arrivals, polls.Count == 0 ? 1000 : pauseMs);
                // Short loads are seen soon, and a long download wakes the processor once a frame.
                pauseMs = Arrivals.Count > 0 ? 1 : Math.Min(pauseMs + 1, LongestPauseMs);
                polls.AddRange(Arrivals);
                Arrivals.Clear();
                isRunning = polls.Count > 0;
                if (!isRunning)
                    return;
            }
            polls.RemoveAll(poll => poll());
        }
    }

    sealed class Watched<T>(IJob job, Func<T> finish, IProgress<ByteProgress>? progress, CancellationToken token)
    {
        // The game's continuations must not run on the poller's thread, where they would hold up every other task.
        readonly TaskCompletionSource<T> source = new(TaskCreationOptions.RunContinuationsAsynchronously);
        ByteProgress reported;
        Exception? progressFailure;

        public Task<T> Task => source.Task;

        /// <summary>Gives true once the task has ended.</summary>
        public bool Poll()
        {
            try
            {
                if (token.IsCancellationRequested || progressFailure != null)
                    job.Cancel();
                bool isDone = job.IsDone;
                Report();
                if (!isDone)
                    return false;
                source.SetResult(finish());
            }
            catch (Exception end)
                when (end is OperationCanceledException or ObjectDisposedException && progressFailure == null)
            {
                source.TrySetCanceled(token.IsCancellationRequested ? token : default);
            }
            catch (Exception failure)
            {
                source.TrySetException(progressFailure ?? failure);
            }
            return true;
        }

        void Report()
        {
            if (progress == null || progressFailure != null)
                return;
            ByteProgress now = job.Progress;
            if (now.Done == reported.Done && now.Total == reported.Total)
                return;
            try
            {
                progress.Report(reported = now);
            }
            catch (Exception failure)
            {
                progressFailure = failure;
            }
        }
    }
}
