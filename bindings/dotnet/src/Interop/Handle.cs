using System;
using System.Runtime.InteropServices;

namespace Baler.Interop;

/// <summary>
/// Owns a native handle. The id lies beside SafeHandle's pointer, which is too small on 32-bit systems.
/// </summary>
internal sealed class Handle(Id id, string owner, Func<Id, Status> release) : SafeHandle(IntPtr.Zero, true)
{
    volatile bool isDisposed;

    public override bool IsInvalid => id.Value == 0;

    public bool IsDisposed => isDisposed;

    /// <summary>
    /// Keeps the object alive until the result is disposed, whatever other threads or the finalizer do.
    /// </summary>
    public Borrowed Borrow()
    {
        // SafeHandle itself stays usable after Dispose for as long as it is borrowed.
        if (isDisposed)
            throw new ObjectDisposedException(owner);
        bool added = false;
        DangerousAddRef(ref added);
        return new Borrowed(this, id);
    }

    /// <summary>Calls a function that takes only the handle.</summary>
    public void Call(Func<Id, Status> function)
    {
        using var borrowed = Borrow();
        function(borrowed).Check();
    }

    protected override void Dispose(bool disposing)
    {
        isDisposed = true;
        base.Dispose(disposing);
    }

    protected override bool ReleaseHandle() => release(id) == Status.Ok;

    internal readonly struct Borrowed(Handle handle, Id id) : IDisposable
    {
        readonly Id id = id;

        public static implicit operator Id(Borrowed borrowed) => borrowed.id;

        public void Dispose() => handle.DangerousRelease();
    }
}
