using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Reflection;
using System.Runtime.InteropServices;
using Baler.Interop;

namespace Baler;

/// <summary>
/// Carries the game's <c>Authorize</c> to native threads. It is the only way from native code into C#.
/// </summary>
internal sealed class Authorizer
{
    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    delegate IntPtr Callback(IntPtr key, IntPtr url, byte wasRefused);

    static readonly Callback RootedCallback = Answer;
    // Native code holds a number, not a GCHandle, so a thread that outlives its updater finds nothing and fails safely.
    static readonly List<WeakReference> All = [];
    static readonly Queue<(IntPtr Text, long Time)> Answers = new();

    readonly Action<SiteRequest> authorize;
    volatile Exception? failure;

    // A request's thread outlives a cancel, and would call into the domain after it has gone.
    static Authorizer() => AppDomain.CurrentDomain.DomainUnload += (_, _) => Native.baler_revoke_authorize(Function);

    public Authorizer(Action<SiteRequest> authorize)
    {
        // .NET Standard has no event for the unloading of such a context.
        if (typeof(Assembly).GetProperty("IsCollectible")?.GetValue(typeof(Authorizer).Assembly) is true)
            throw new NotSupportedException("Authorize needs Baler.dll outside any collectible AssemblyLoadContext.");
        this.authorize = authorize;
        lock (All)
        {
            Key = (IntPtr)All.Count;
            All.Add(new WeakReference(this));
        }
    }

    public static IntPtr Function => Marshal.GetFunctionPointerForDelegate(RootedCallback);

    public IntPtr Key { get; }

    /// <summary>What the game's function threw, if its last call failed.</summary>
    public Exception? Failure => failure;

    [MonoPInvokeCallback(typeof(Callback))]
    static IntPtr Answer(IntPtr key, IntPtr url, byte wasRefused)
    {
        Authorizer? authorizer;
        lock (All)
            authorizer = (Authorizer?)All[(int)key].Target;
        if (authorizer == null)
            return IntPtr.Zero;
        try
        {
            var request = new SiteRequest(Utf8.Decode(url), wasRefused != 0);
            authorizer.authorize(request);
            authorizer.failure = null;
            return Keep(request.ToLines());
        }
        catch (Exception thrown)
        {
            // An exception that reached native frames would end the process.
            authorizer.failure = thrown;
            return IntPtr.Zero;
        }
    }

    // The caller copies an answer right after the return, and does not say when it has. Thread-local storage would not
    // do, as IL2CPP detaches the thread at the return. So an answer is freed once it is old and far down the queue.
    static IntPtr Keep(string answer)
    {
        const int LeastCount = 256, LeastSeconds = 60;
        IntPtr text = Utf8.Allocate(answer);
        long now = Stopwatch.GetTimestamp();
        lock (Answers)
        {
            while (Answers.Count > LeastCount && now - Answers.Peek().Time > LeastSeconds * Stopwatch.Frequency)
                Marshal.FreeHGlobal(Answers.Dequeue().Text);
            Answers.Enqueue((text, now));
        }
        return text;
    }

    /// <summary>
    /// Mono and IL2CPP know this attribute by its name, and compile the callback's entry ahead of time.
    /// </summary>
    [AttributeUsage(AttributeTargets.Method)]
    sealed class MonoPInvokeCallbackAttribute(Type type) : Attribute
    {
        public Type Type => type;
    }
}
