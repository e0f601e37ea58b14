using System;
using System.Collections.Generic;
using System.IO;
using System.Runtime.InteropServices;
using Baler.Interop;

namespace Baler;

/// <summary>A loaded asset. It keeps itself and all that it refers to in memory until it is disposed.</summary>
public sealed class Asset : IDisposable
{
    readonly Handle handle;

    internal Asset(Id id) => handle = new Handle(id, nameof(Asset), Native.baler_asset_release);

    /// <summary>Its path, whichever name it was loaded by.</summary>
    public string Path
    {
        get
        {
            using var asset = handle.Borrow();
            Native.baler_asset_path(asset, out IntPtr path).Check();
            return Utf8.Decode(path);
        }
    }

    /// <summary>The usual extension of its content's format: a cooked "wood.png" gives "ktx2".</summary>
    public string Format
    {
        get
        {
            using var asset = handle.Borrow();
            Native.baler_asset_format(asset, out IntPtr format).Check();
            return Utf8.Decode(format);
        }
    }

    /// <summary>Its length in bytes.</summary>
    public long Length
    {
        get
        {
            using var bytes = BorrowBytes();
            return bytes.Length;
        }
    }

    /// <summary>Whether a new load would give something else. It keeps its bytes even so.</summary>
    public bool IsStale
    {
        get
        {
            using var asset = handle.Borrow();
            Native.baler_asset_is_stale(asset, out byte isStale).Check();
            return isStale != 0;
        }
    }

    /// <summary>The paths of the assets that it refers to directly.</summary>
    public IReadOnlyList<string> Dependencies
    {
        get
        {
            using var asset = handle.Borrow();
            Native.baler_asset_dependencies(asset, out Id names).Check();
            return Utf8.TakeNames(names);
        }
    }

    /// <summary>Gives one of its direct dependencies, to be disposed by itself. It reads nothing.</summary>
    public Asset GetDependency(string name)
    {
        using var asset = handle.Borrow();
        Native.baler_asset_dependency(asset, Utf8.Encode(name), out Id dependency).Check();
        return new Asset(dependency);
    }

    /// <summary>Copies its content.</summary>
    public byte[] ToArray()
    {
        using var bytes = BorrowBytes();
        if (bytes.Length > int.MaxValue)
            throw new TooLargeException($"`{Path}` is too large for an array; use AsStream.");
        var copy = new byte[bytes.Length];
        Marshal.Copy(bytes.Pointer, copy, 0, copy.Length);
        return copy;
    }

    /// <summary>
    /// Gives a stream over its content, without a copy. The stream stays valid after the asset is disposed.
    /// </summary>
    public Stream AsStream() => new BytesStream(BorrowBytes());

    /// <summary>Gives the address of its content, which stays valid until the result is disposed.</summary>
    public AssetBytes BorrowBytes() => new(handle.Borrow());

    /// <summary>Lets go of the asset, which is freed once nothing else holds or needs it.</summary>
    public void Dispose() => handle.Dispose();
}
