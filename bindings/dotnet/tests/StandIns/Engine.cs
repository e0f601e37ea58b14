using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using UnityEngine;
using UnityEngine.AddressableAssets.ResourceLocators;

namespace StandIns;

/// <summary>Unity's main loop, which a test steps by hand. Nothing in it depends on time.</summary>
public sealed class Engine : SynchronizationContext, IDisposable
{
    readonly int thread = Environment.CurrentManagedThreadId;
    readonly ConcurrentQueue<Action> posted = new();

    public Engine(string project)
    {
        Project = project;
        Running = this;
        SetSynchronizationContext(this);
    }

    public static Engine Running { get; private set; }

    public string Project { get; }

    /// <summary>What Unity would log as an error, and each documented rule that was broken.</summary>
    public List<string> Errors { get; } = [];

    public List<AssetBundle> Bundles { get; } = [];

    /// <summary>The name of each bundle whose load has started, in order.</summary>
    public List<string> Loads { get; } = [];

    /// <summary>The bundles that fail to load, as one for another platform does.</summary>
    public HashSet<string> Refused { get; } = [];

    public List<AsyncOperation> Operations { get; } = [];

    /// <summary>The catalogs that Addressables has loaded.</summary>
    public List<IResourceLocator> Locators { get; } = [];

    internal List<SceneState> Scenes { get; } = [new SceneState { Path = "Boot", IsLoaded = true }];

    internal SceneState Persistent { get; } = new() { Path = "DontDestroyOnLoad", IsLoaded = true };

    internal List<GameObject> Objects { get; } = [];

    internal List<GameObject> Doomed { get; } = [];

    internal Delegate Transform { get; set; }

    /// <summary>The running engine, for a call that Unity allows only on its main thread.</summary>
    internal static Engine Main
    {
        get
        {
            Running.Require(Environment.CurrentManagedThreadId == Running.thread, "a call left the main thread");
            return Running;
        }
    }

    public override void Post(SendOrPostCallback callback, object state) => posted.Enqueue(() => callback(state));

    /// <summary>
    /// Ends the background operations that <paramref name="ends"/> chooses, and runs the continuations.
    /// </summary>
    public void Frame(Func<AsyncOperation, bool> ends = null)
    {
        foreach (AsyncOperation operation in Operations.Where(ends ?? (_ => true)).ToList())
            operation.Complete();
        while (posted.TryDequeue(out Action action))
            action();
        Doomed.ForEach(doomed => doomed.Die());
        Doomed.Clear();
    }

    public void Settle()
    {
        do
            Frame();
        while (Operations.Count > 0);
    }

    public void Dispose()
    {
        Application.Quit();
        SetSynchronizationContext(null);
    }

    internal bool Require(bool condition, string error)
    {
        if (!condition)
            Errors.Add(error);
        return condition;
    }
}

internal sealed class SceneState
{
    public string Path;
    public bool IsLoaded;
}
