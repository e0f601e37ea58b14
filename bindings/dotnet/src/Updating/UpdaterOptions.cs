using System;
using System.Collections.Generic;
using Baler.Interop;

namespace Baler;

/// <summary>An updater's settings.</summary>
public sealed class UpdaterOptions
{
    /// <summary>The channel to follow. The default is "stable".</summary>
    public string? Channel { get; set; }

    /// <summary>
    /// The build that came with the game, named as for <see cref="Loader.Open(string, LoaderOptions)"/>. What it holds
    /// is not downloaded.
    /// </summary>
    public string? Shipped { get; set; }

    /// <summary>The game's <c>[game] name</c>. The default is the name in the shipped or installed build.</summary>
    public string? Game { get; set; }

    /// <summary>The <c>--target</c> that releases must be built for. Its default is found in the same way.</summary>
    public string? Target { get; set; }

    /// <summary>The number that a release's <c>--requires</c> is compared with.</summary>
    public long GameVersion { get; set; }

    /// <summary>Another copy of the site, for when the first fails.</summary>
    public string? FallbackSite { get; set; }

    /// <summary>The text of another public key that may sign releases.</summary>
    public string? SpareKey { get; set; }

    /// <summary>PEM certificates to trust for HTTPS, in place of Mozilla's authorities.</summary>
    public string? CertificateAuthorities { get; set; }

    /// <summary>How long to wait for a connection, or for more bytes on one.</summary>
    public TimeSpan Timeout { get; set; } = TimeSpan.FromSeconds(20);

    /// <summary>Whether a bundle that was not selected is downloaded when it is first loaded.</summary>
    public bool FetchOnDemand { get; set; }

    /// <summary>The most bytes to keep of bundles that no selection needs. The default is no limit.</summary>
    public long? CacheQuota { get; set; }

    /// <summary>The texts of the keys that releases may be encrypted with.</summary>
    public IList<string> ContentKeys { get; } = new List<string>();

    /// <summary>
    /// Adds credentials before each request to the first site. It runs on several background threads at once, and must
    /// not wait for the game's thread. An exception fails the request, and becomes the update's inner exception.
    /// </summary>
    public Action<SiteRequest>? Authorize { get; set; }

    internal NativeUpdaterOptions ToNative(NativeStrings strings, Authorizer? authorizer)
    {
        ApkEntry? inApk = ApkEntry.Find(Shipped);
        return new NativeUpdaterOptions
        {
            Flags = Flag.ContentKeys | Flag.GameNames | Flag.Authorize
                | (FetchOnDemand ? Flag.FetchOnDemand : 0) | (inApk != null ? Flag.ShippedAt : 0),
            // In C, zero stands for the default, so the least value is 1.
            TimeoutMs = Timeout < TimeSpan.Zero
                ? uint.MaxValue
                : (uint)Math.Min(Math.Max(Timeout.TotalMilliseconds, 1), uint.MaxValue),
            CacheQuota = CacheQuota is { } quota ? Math.Max(checked((ulong)quota), 1) : 0,
            Channel = strings.Add(Channel),
            Shipped = strings.Add(inApk?.Archive ?? Shipped),
            ShippedOffset = (ulong)(inApk?.Offset ?? 0),
            ShippedSize = (ulong)(inApk?.Size ?? 0),
            FallbackSite = strings.Add(FallbackSite),
            SpareKey = strings.Add(SpareKey),
            CertificateAuthorities = strings.Add(CertificateAuthorities),
            GameVersion = checked((ulong)GameVersion),
            ContentKeys = strings.Add(string.Join(" ", ContentKeys)),
            Authorize = authorizer == null ? IntPtr.Zero : Authorizer.Function,
            AuthorizeData = authorizer?.Key ?? IntPtr.Zero,
            Game = strings.Add(Game),
            Target = strings.Add(Target),
        };
    }
}
