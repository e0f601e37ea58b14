using System;
using System.IO;

namespace Baler;

/// <summary>A failure to load or update. The subclasses are the causes that a game can act on.</summary>
public class BalerException(string message, Exception? cause = null) : IOException(message, cause);

/// <summary>There is no such asset, label, folder or bundle, no variant fits, or a site lacks a file.</summary>
public sealed class NotFoundException(string message, Exception? cause = null) : BalerException(message, cause);

/// <summary>An asset refers to a name that no mounted build has.</summary>
public sealed class MissingDependencyException(string message, Exception? cause = null)
    : BalerException(message, cause);

/// <summary>A file is truncated or altered, or is not Baler's.</summary>
public sealed class DamagedException(string message, Exception? cause = null) : BalerException(message, cause);

/// <summary>A later release of Baler wrote the file, so the game needs updating.</summary>
public sealed class TooNewException(string message, Exception? cause = null) : BalerException(message, cause);

/// <summary>An asset is past a limit, or there is no memory for it.</summary>
public sealed class TooLargeException(string message, Exception? cause = null) : BalerException(message, cause);

/// <summary>No host of the site answered in time. It is worth trying later.</summary>
public sealed class SiteUnreachableException(string message, Exception? cause = null) : BalerException(message, cause);

/// <summary>The release is not signed by a trusted key, or belongs to another game or channel.</summary>
public sealed class UntrustedException(string message, Exception? cause = null) : BalerException(message, cause);

/// <summary>The release is older than one that was installed, or has expired.</summary>
public sealed class OutdatedException(string message, Exception? cause = null) : BalerException(message, cause);

/// <summary>The disk is full.</summary>
public sealed class DiskFullException(string message, Exception? cause = null) : BalerException(message, cause);

/// <summary>The content has not been downloaded, and did not ship with the game.</summary>
public sealed class NotInstalledException(string message, Exception? cause = null) : BalerException(message, cause);

/// <summary>The content is encrypted, and its key was not among those given.</summary>
public sealed class ContentKeyException(string message, Exception? cause = null) : BalerException(message, cause);
