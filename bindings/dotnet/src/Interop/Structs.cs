// The types of baler.h, which a test compares with these.
using System;

#pragma warning disable CS0649 // The native library assigns these fields.

namespace Baler.Interop;

/// <summary>Any handle. It has 64 bits on 32-bit systems too, and C takes it as a struct.</summary>
internal struct Id
{
    public ulong Value;
}

internal enum Status
{
    Ok,
    Pending,
    BadHandle,
    BadArgument,
    NotFound,
    MissingDependency,
    Io,
    Damaged,
    TooNew,
    TooLarge,
    Cancelled,
    Internal,
    Unreachable,
    Untrusted,
    Outdated,
    DiskFull,
    NotInstalled,
    NeedsKey,
}

[Flags]
internal enum Flag : uint
{
    NoThreads = 1,
    NoVerify = 2,
    FetchOnDemand = 4,
    Repair = 8,
    SelectOnly = 16,
    ContentKeys = 32,
    Authorize = 64,
    GameNames = 128,
    ShippedAt = 256,
}

internal struct NativeBytes
{
    public IntPtr Data;
    public nuint Size;
}

internal struct NativeOptions
{
    public Flag Flags;
    public uint Threads;
    public ulong MemoryBudget;
    public ulong MaxAssetSize;
    public IntPtr ContentKeys;
}

internal struct NativeUpdaterOptions
{
    public Flag Flags;
    public uint TimeoutMs;
    public IntPtr Channel;
    public IntPtr Shipped;
    public IntPtr FallbackSite;
    public IntPtr SpareKey;
    public IntPtr CertificateAuthorities;
    public ulong GameVersion;
    public ulong CacheQuota;
    public IntPtr ContentKeys;
    public IntPtr Authorize;
    public IntPtr AuthorizeData;
    public IntPtr Game;
    public IntPtr Target;
    public ulong ShippedOffset;
    public ulong ShippedSize;
    public IntPtr Transport;
}

internal struct NativeSelection
{
    public Flag Flags;
    public IntPtr Labels;
    public nuint LabelCount;
    public IntPtr Variants;
    public nuint VariantCount;
}

internal struct NativeRelease
{
    public Offer Offer;
    public ulong Sequence;
    public ulong GameVersion;
    public ulong Size;
    public ulong NewerGameVersion;
}
