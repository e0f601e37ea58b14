using System;
using System.IO;
using System.Runtime.InteropServices;
using System.Threading;
using Baler.Interop;

namespace Baler;

/// <summary>
/// An asset's content in native memory, which must not be written to. It has no finalizer, since the garbage collector
/// cannot see a pointer that is still in use. If it is never disposed, the asset stays in memory.
/// </summary>
public sealed class AssetBytes : IDisposable
{
    readonly Handle.Borrowed asset;
    readonly NativeBytes bytes;
    int isDisposed;

    internal AssetBytes(Handle.Borrowed asset)
    {
        this.asset = asset;
        Native.baler_asset_bytes(asset, out bytes).Check();
    }

    /// <summary>The first byte, at no particular alignment.</summary>
    public IntPtr Pointer => isDisposed == 0 ? bytes.Data : throw new ObjectDisposedException(nameof(AssetBytes));

    /// <summary>How many bytes there are.</summary>
    public long Length => (long)bytes.Size;

    /// <summary>Ends the use of the pointer.</summary>
    public void Dispose()
    {
        if (Interlocked.Exchange(ref isDisposed, 1) == 0)
            asset.Dispose();
    }
}

/// <summary>Reads through a SafeBuffer, so neither Dispose nor a finalizer can free the bytes under a read.</summary>
internal sealed class BytesStream : UnmanagedMemoryStream
{
    readonly Content content;

    public BytesStream(AssetBytes bytes)
    {
        content = new Content(bytes);
        Initialize(content, 0, bytes.Length, FileAccess.Read);
    }

    protected override void Dispose(bool disposing)
    {
        base.Dispose(disposing);
        content.Dispose();
    }

    sealed class Content : SafeBuffer
    {
        readonly AssetBytes bytes;

        public Content(AssetBytes bytes) : base(true)
        {
            this.bytes = bytes;
            SetHandle(bytes.Pointer);
            Initialize((ulong)bytes.Length);
        }

        protected override bool ReleaseHandle()
        {
            bytes.Dispose();
            return true;
        }
    }
}
