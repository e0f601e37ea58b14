using System;
using System.Collections.Generic;

namespace Baler.Unity;

/// <summary>
/// Counts references to an engine's own bundles, each of which is one Baler asset. It belongs to the thread that made
/// it.
/// </summary>
/// <remarks>
/// A lease counts once on every bundle that its own bundle reaches, so cycles need no special care. A bundle is
/// unloaded when its count is zero and the engine is not loading it, since the engine cannot abort a load or load a
/// bundle twice.
/// </remarks>
public sealed class BundleCache<TBundle>(Loader loader, IBundleEngine<TBundle> engine) : IDisposable
    where TBundle : class
{
    readonly int thread = Environment.CurrentManagedThreadId;
    readonly Dictionary<string, Entry> entries = [];
    readonly HashSet<BundleLease<TBundle>> leases = [];
    // Held while the engine has any bundle, so that all of them come from one release.
    Loader? pin;
    bool isDisposed;

    /// <summary>The paths of the bundles that are loaded or loading.</summary>
    public IReadOnlyCollection<string> Resident => entries.Keys;

    /// <summary>
    /// Loads the bundle with this path or address, after its dependencies. It finishes loads in flight.
    /// </summary>
    public BundleLease<TBundle> Load(string name) => Acquire(name, inBackground: false);

    /// <summary>
    /// Starts to load a bundle and its dependencies. It throws at once if one of them cannot be opened.
    /// </summary>
    public BundleLease<TBundle> StartLoad(string name) => Acquire(name, inBackground: true);

    /// <summary>Ends every lease, waits for the loads in flight, and unloads all bundles.</summary>
    public void Dispose()
    {
        CheckThread();
        isDisposed = true;
        foreach (BundleLease<TBundle> lease in new List<BundleLease<TBundle>>(leases))
            lease.Dispose();
        foreach (Entry entry in new List<Entry>(entries.Values))
            Finish(entry);
    }

    internal void Release(BundleLease<TBundle> lease)
    {
        CheckThread();
        if (!leases.Remove(lease))
            return;
        for (int index = lease.Entries.Count - 1; index >= 0; index--)
        {
            lease.Entries[index].Leases.Remove(lease);
            UnloadIfUnused(lease.Entries[index]);
        }
    }

    BundleLease<TBundle> Acquire(string name, bool inBackground)
    {
        CheckThread();
        if (isDisposed)
            throw new ObjectDisposedException("AssetBundleLoader");
        List<string> closure = DependenciesFirst(loader.PathOf(name));
        var lease = new BundleLease<TBundle>(this);
        leases.Add(lease);
        try
        {
            // Every count comes before any load, since a blocking load may let the engine run other code.
            foreach (string path in closure)
                lease.Add(EntryOf(path));
            foreach (Entry entry in lease.Entries)
            {
                if (entry.Source == null)
                    Start(entry, inBackground);
                else if (!inBackground)
                    Finish(entry);
                lease.ThrowIfFailed();
            }
            return lease;
        }
        catch
        {
            lease.Dispose();
            throw;
        }
    }

    Entry EntryOf(string path)
    {
        pin ??= loader.Pin();
        if (!entries.TryGetValue(path, out Entry? entry))
            entries[path] = entry = new Entry(path);
        return entry;
    }

    void Start(Entry entry, bool inBackground)
    {
        entry.Source = new BundleSource(loader, entry.Path);
        if (inBackground)
            (entry.Load = engine.StartLoad(entry.Source)).WhenDone(() => Finish(entry));
        else
            Settle(entry, engine.Load(entry.Source));
    }

    // A blocking load and the engine's event may both come here for one load. The first one settles it.
    void Finish(Entry entry)
    {
        TBundle? bundle = entry.Load?.Finish();
        if (entry.Load == null)
            return;
        entry.Load = null;
        Settle(entry, bundle);
    }

    void Settle(Entry entry, TBundle? bundle)
    {
        entry.Bundle = bundle;
        foreach (BundleLease<TBundle> lease in new List<BundleLease<TBundle>>(entry.Leases))
        {
            if (bundle != null)
                lease.CountLoaded();
            else
                lease.Fail(Refusal(entry.Path));
        }
        UnloadIfUnused(entry);
    }

    void UnloadIfUnused(Entry entry)
    {
        if (entry.Leases.Count > 0 || entry.Load != null || entry.IsUnloaded)
            return;
        entry.IsUnloaded = true;
        entries.Remove(entry.Path);
        if (entry.Bundle != null)
            engine.Unload(entry.Bundle);
        entry.Source?.Stream?.Dispose();
        if (entries.Count == 0)
        {
            pin?.Dispose();
            pin = null;
        }
    }

    /// <summary>The bundles that one reaches, each after those that it needs, with itself last.</summary>
    List<string> DependenciesFirst(string root)
    {
        var order = new List<string>();
        var seen = new HashSet<string> { root };
        var walk = new Stack<(string Path, IEnumerator<string> Dependencies)>();
        walk.Push((root, loader.DependenciesOf(root).GetEnumerator()));
        while (walk.Count > 0)
        {
            IEnumerator<string> next = walk.Peek().Dependencies;
            if (!next.MoveNext())
                order.Add(walk.Pop().Path);
            else if (seen.Add(next.Current))
                walk.Push((next.Current, loader.DependenciesOf(next.Current).GetEnumerator()));
        }
        return order;
    }

    void CheckThread()
    {
        if (Environment.CurrentManagedThreadId != thread)
            throw new InvalidOperationException("Bundles can only be loaded and released on the game's main thread.");
    }

    static BalerException Refusal(string path) => new(
        $"Unity could not load the bundle `{path}`, and its log says why. The bundle may be damaged, built for " +
        "another platform, or loaded already by other code.");

    internal sealed class Entry(string path)
    {
        public string Path => path;

        public HashSet<BundleLease<TBundle>> Leases { get; } = [];

        public BundleSource? Source { get; set; }

        public IBundleLoad<TBundle>? Load { get; set; }

        public TBundle? Bundle { get; set; }

        public bool IsUnloaded { get; set; }
    }
}
