namespace Baler;

/// <summary>What a loader holds.</summary>
public readonly struct MemoryUsage
{
    /// <summary>How many assets are resident.</summary>
    public long Assets { get; }

    /// <summary>How many bundles are open.</summary>
    public long Bundles { get; }

    /// <summary>The size of the assets that are held or needed.</summary>
    public long HeldBytes { get; }

    /// <summary>The size of the assets that only the memory budget keeps.</summary>
    public long CachedBytes { get; }
}
