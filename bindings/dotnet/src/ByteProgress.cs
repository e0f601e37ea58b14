namespace Baler;

/// <summary>How far a load or a download has come.</summary>
public readonly struct ByteProgress(long done, long total)
{
    /// <summary>The bytes that are done.</summary>
    public long Done { get; } = done;

    /// <summary>All the bytes. It grows if something has to be downloaded again.</summary>
    public long Total { get; } = total;

    /// <summary>The share that is done, from 0 to 1. It is 0 while there is no total.</summary>
    public float Fraction => Total == 0 ? 0 : (float)((double)Done / Total);
}
