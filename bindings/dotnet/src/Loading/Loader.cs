using System;
using Baler.Interop;

namespace Baler;

/// <summary>
/// Loads assets from one or more builds. Any thread may use it. A name is a path, an address or a variant name.
/// </summary>
public sealed partial class Loader : IDisposable
{
    internal delegate Status Opener(in NativeOptions options, out Id loader);

    // A loader that fetches on demand needs its updater's callback, also after the updater is gone.
    readonly Authorizer? authorizer;

    Loader(Handle handle, Authorizer? authorizer)
    {
        Handle = handle;
        this.authorizer = authorizer;
    }

    internal Handle Handle { get; }

    /// <summary>What is resident now. It walks all of that, so it suits a debug display.</summary>
    public MemoryUsage Usage
    {
        get
        {
            using var loader = Handle.Borrow();
            Native.baler_usage(loader, out MemoryUsage usage).Check();
            return usage;
        }
    }

    /// <summary>
    /// Opens an output folder or a single-file build. A file inside an APK is named as Unity names it:
    /// <c>jar:file:///data/app/base.apk!/assets/assets.baler</c>.
    /// </summary>
    public static Loader Open(string path, LoaderOptions? options = null)
    {
        if (ApkEntry.Find(path) is { } entry)
            return Open(entry.Archive, entry.Offset, entry.Size, options);
        return Open(
            (in NativeOptions native, out Id id) => Native.baler_open(Utf8.Encode(path), native, out id), options);
    }

    /// <summary>Opens a single-file build that lies inside another file.</summary>
    public static Loader Open(string path, long offset, long size, LoaderOptions? options = null)
    {
        Status OpenAt(in NativeOptions native, out Id id) =>
            Native.baler_open_at(Utf8.Encode(path), checked((ulong)offset), checked((ulong)size), native, out id);
        return Open(OpenAt, options);
    }

    /// <summary>Opens a copy of a single-file build that is in memory.</summary>
    public static unsafe Loader Open(byte[] build, LoaderOptions? options = null)
    {
        Status OpenMemory(in NativeOptions native, out Id id)
        {
            fixed (byte* data = build ?? throw new ArgumentNullException(nameof(build)))
                return Native.baler_open_memory(data, (nuint)build.Length, native, out id);
        }
        return Open(OpenMemory, options);
    }

    /// <summary>Opens a plain folder, which needs no build step. <see cref="Reload"/> finds its changes.</summary>
    public static Loader OpenLoose(string folder, LoaderOptions? options = null) => Open(
        (in NativeOptions native, out Id id) => Native.baler_open_loose(Utf8.Encode(folder), native, out id), options);

    internal static Loader Open(Opener open, LoaderOptions? options, Authorizer? authorizer = null)
    {
        using var strings = new NativeStrings();
        open((options ?? new LoaderOptions()).ToNative(strings), out Id id).Check();
        return new Loader(new Handle(id, nameof(Loader), Native.baler_close), authorizer);
    }

    /// <summary>
    /// In a loader without threads, does some steps of background work, and returns how many it did. A step reads at
    /// most 512 KiB.
    /// </summary>
    public int Work(int steps = 1)
    {
        using var loader = Handle.Borrow();
        Native.baler_work(loader, checked((nuint)steps), out nuint done).Check();
        return (int)done;
    }

    /// <summary>
    /// Sets the variants that later loads prefer, best first, such as "pt-BR", "pt" and "quality=high".
    /// </summary>
    public void SetVariants(params string[] preferences)
    {
        using var strings = new NativeStrings();
        IntPtr list = strings.AddList(preferences, out nuint count);
        Handle.Call(loader => Native.baler_set_variants(loader, list, count));
    }

    /// <summary>Changes the memory budget, and frees what no longer fits.</summary>
    public void SetMemoryBudget(long bytes) =>
        Handle.Call(loader => Native.baler_set_memory_budget(loader, checked((ulong)bytes)));

    /// <summary>From now on, records what the loader does in a file, for <c>baler build --trace</c>.</summary>
    public void Trace(string path) => Handle.Call(loader => Native.baler_trace(loader, Utf8.Encode(path)));

    /// <summary>Names what the game is about to do, such as a level, for its trace.</summary>
    public void Mark(string name) => Handle.Call(loader => Native.baler_mark(loader, Utf8.Encode(name)));

    /// <summary>Cancels the pending loads. Assets, groups and streams stay valid until they are disposed.</summary>
    public void Dispose() => Handle.Dispose();

    delegate Status ByName(Id loader, byte[] name, out Id result);

    Id Call(ByName function, string name)
    {
        using var loader = Handle.Borrow();
        function(loader, Utf8.Encode(name), out Id result).Check();
        return result;
    }
}
