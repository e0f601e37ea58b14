using Baler.Interop;

namespace Baler;

/// <summary>Facts about the native library.</summary>
public static class Library
{
    /// <summary>Its version, such as "0.1.0".</summary>
    public static string Version => Utf8.Decode(Native.baler_version());

    /// <summary>How many native objects are not yet released. Use it to look for a missing Dispose.</summary>
    public static long LiveHandles => (long)Native.baler_live_handles();
}
