using System;
using System.IO;

namespace Baler.Unity;

/// <summary>The engine's calls that <see cref="BundleCache{TBundle}"/> needs. A load that fails gives null.</summary>
public interface IBundleEngine<TBundle> where TBundle : class
{
    /// <summary>Loads a bundle on this thread.</summary>
    TBundle? Load(BundleSource source);

    /// <summary>Starts to load a bundle in the background.</summary>
    IBundleLoad<TBundle> StartLoad(BundleSource source);

    /// <summary>Unloads a bundle and its assets at once, so that it can be loaded again right away.</summary>
    void Unload(TBundle bundle);
}

/// <summary>A bundle that the engine is loading in the background.</summary>
public interface IBundleLoad<TBundle> where TBundle : class
{
    /// <summary>Calls an action on the game's thread when the load has ended, or at once if it has.</summary>
    void WhenDone(Action action);

    /// <summary>Blocks until the load has ended, and gives the bundle.</summary>
    TBundle? Finish();
}

/// <summary>Where a bundle's bytes are: in a file if there is one, and otherwise in a stream.</summary>
public sealed class BundleSource
{
    internal BundleSource(Loader loader, string path)
    {
        File = WholeFile(loader, path);
        Stream = File == null ? loader.OpenStream(path) : null;
    }

    /// <summary>The installed file, or null.</summary>
    public string? File { get; }

    /// <summary>The stream, or null. It is disposed after the bundle has been unloaded.</summary>
    public Stream? Stream { get; }

    /// <summary>Null for a file of the wrong length too, so that the engine never sees one.</summary>
    internal static string? WholeFile(Loader loader, string path) =>
        loader.FileOf(path) is { } file && new FileInfo(file).Length == loader.SizeOf(path) ? file : null;
}
