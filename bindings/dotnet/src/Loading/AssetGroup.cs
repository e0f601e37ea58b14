using System;
using System.Collections;
using System.Collections.Generic;
using Baler.Interop;

namespace Baler;

/// <summary>Several loaded assets. The group owns them, so disposing it disposes them all.</summary>
public sealed class AssetGroup : IReadOnlyList<Asset>, IDisposable
{
    readonly Handle handle;
    // Each is made on first use, so that loading a large label costs the game's thread one handle.
    readonly Asset?[] assets;

    internal AssetGroup(Id id)
    {
        handle = new Handle(id, nameof(AssetGroup), Native.baler_group_release);
        using var group = handle.Borrow();
        Native.baler_group_count(group, out nuint count).Check();
        assets = new Asset?[(int)count];
    }

    /// <inheritdoc/>
    public int Count => assets.Length;

    /// <inheritdoc/>
    public Asset this[int index]
    {
        get
        {
            if (index < 0 || index >= Count)
                throw new ArgumentOutOfRangeException(nameof(index));
            lock (assets)
            {
                using var group = handle.Borrow();
                if (assets[index] is { } known)
                    return known;
                Native.baler_group_get(group, (nuint)index, out Id asset).Check();
                return assets[index] = new Asset(asset);
            }
        }
    }

    /// <inheritdoc/>
    public IEnumerator<Asset> GetEnumerator()
    {
        for (int index = 0; index < Count; index++)
            yield return this[index];
    }

    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

    /// <summary>Lets go of all its assets.</summary>
    public void Dispose()
    {
        lock (assets)
        {
            foreach (Asset? asset in assets)
                asset?.Dispose();
            handle.Dispose();
        }
    }
}
