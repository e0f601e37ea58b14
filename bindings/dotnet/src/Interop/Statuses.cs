using System;

namespace Baler.Interop;

/// <summary>Turns statuses into exceptions.</summary>
internal static class Statuses
{
    /// <summary>Call it right after the native call: the message belongs to the thread's last failure.</summary>
    public static void Check(this Status status, Exception? cause = null)
    {
        if (status != Status.Ok)
            throw ToException(status, Utf8.Decode(Native.baler_last_error()), cause);
    }

    static Exception ToException(Status status, string message, Exception? cause) => status switch
    {
        Status.Pending or Status.BadHandle => new InvalidOperationException(message, cause),
        Status.BadArgument => new ArgumentException(message, cause),
        Status.Cancelled => new OperationCanceledException(message, cause),
        Status.NotFound => new NotFoundException(message, cause),
        Status.MissingDependency => new MissingDependencyException(message, cause),
        Status.Damaged => new DamagedException(message, cause),
        Status.TooNew => new TooNewException(message, cause),
        Status.TooLarge => new TooLargeException(message, cause),
        Status.Unreachable => new SiteUnreachableException(message, cause),
        Status.Untrusted => new UntrustedException(message, cause),
        Status.Outdated => new OutdatedException(message, cause),
        Status.DiskFull => new DiskFullException(message, cause),
        Status.NotInstalled => new NotInstalledException(message, cause),
        Status.NeedsKey => new ContentKeyException(message, cause),
        _ => new BalerException(message, cause),
    };
}
