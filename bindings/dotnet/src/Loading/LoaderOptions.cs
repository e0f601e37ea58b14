using System.Collections.Generic;
using Baler.Interop;

namespace Baler;

/// <summary>A loader's settings.</summary>
public sealed class LoaderOptions
{
    /// <summary>
    /// How many workers serve background loads. The default is 2 to 4. With 0, call <see cref="Loader.Work"/> each
    /// frame.
    /// </summary>
    public int? Threads { get; set; }

    /// <summary>Whether content is checked against its hash as it is read. The default is true.</summary>
    public bool Verify { get; set; } = true;

    /// <summary>Disposed assets stay in memory while all assets together fit in this many bytes.</summary>
    public long MemoryBudget { get; set; }

    /// <summary>The largest asset to load whole. The default is 2 GiB. Streams have no limit.</summary>
    public long? MaxAssetSize { get; set; }

    /// <summary>The texts of the keys of the encrypted builds that the loader will open or mount.</summary>
    public IList<string> ContentKeys { get; } = new List<string>();

    internal NativeOptions ToNative(NativeStrings strings) => new()
    {
        Flags = (Threads == 0 ? Flag.NoThreads : 0) | (Verify ? 0 : Flag.NoVerify) | Flag.ContentKeys,
        Threads = checked((uint)(Threads ?? 0)),
        MemoryBudget = checked((ulong)MemoryBudget),
        MaxAssetSize = checked((ulong)(MaxAssetSize ?? 0)),
        ContentKeys = strings.Add(string.Join(" ", ContentKeys)),
    };
}
